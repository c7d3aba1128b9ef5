#pragma once

#include "toolkit/home.hpp"
#include "toolkit/toolkit.hpp"

// Toolkits that something else installed. The home keeps only their place; they are read afresh and never changed.
namespace cudaup {

// Empty where the folder holds no toolkit whose release can be told.
std::optional<Toolkit> describe_foreign(const Path& root, const std::string& platform);

Toolkit adopt(const Home& home, Toolkit toolkit);
void forget_adopted(const Home& home, const std::string& name);
Strings adopted_names(const Home& home);
// Empty where no such toolkit was adopted, or it is no longer there.
std::optional<Toolkit> open_adopted(const Home& home, const std::string& name);

}  // namespace cudaup
