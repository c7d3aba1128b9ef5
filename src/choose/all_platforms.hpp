#pragma once

#include <functional>

#include "choose/decide.hpp"

namespace cudaup {

// Requests that cover several platforms at once, as a lock's and a mirror's do.

// Those that `platforms` and `platform` name; empty where neither does.
Strings platforms_named(const UserRequest& user);

// The user's request for one platform, less the words that cannot apply there.
UserRequest request_on(UserRequest user, const std::string& platform);

enum class Coverage : std::uint8_t { every_platform, those_that_work };
using PlanOne = std::function<Plan(const UserRequest&)>;

// Each platform's selection, all of one release.
std::vector<Selection> select_for_platforms(const UserRequest& user, const Strings& platforms, Coverage coverage,
                                            const PlanOne& plan_one, Reporter& reporter);

}  // namespace cudaup
