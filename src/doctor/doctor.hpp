#pragma once

#include "choose/context.hpp"
#include "choose/settings.hpp"
#include "doctor/diagnosis.hpp"
#include "request/user_request.hpp"

namespace cudaup {

struct Checkup {
  Driver driver;
  Strings compilers;
  Strings toolkits;
  std::optional<Toolkit> checked;
  std::string kernel = "not tried";
  FindingList findings;
};

// Of this machine and of one toolkit: with no version given, the one that this shell has, whichever way it came there.
Checkup check_up(const Words& flags, const Settings& settings, Context& context);

}  // namespace cudaup
