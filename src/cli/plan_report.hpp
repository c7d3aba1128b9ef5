#pragma once

#include "choose/decide.hpp"

namespace cudaup {

Json plan_json(const Choice& choice, Context& context);
// With the toolkit's prefix and include folders.
Json toolkit_json(const UseInstalled& installed, Context& context);
std::string plan_text(const Choice& choice);

// What `install` would do, for `resolve` and `--dry-run`.
Json decision_json(const Decision& decision, Context& context);
std::string decision_text(const Decision& decision);

}  // namespace cudaup
