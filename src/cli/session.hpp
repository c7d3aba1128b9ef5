#pragma once

#include "choose/context.hpp"
#include "cli/console.hpp"

namespace cudaup {

struct GlobalOptions {
  NetworkSettings network;
  bool json = false;
  bool quiet = false;
  bool verbose = false;
  Strings after_dashes;
};

// What every command is run with.
struct Session {
  // Prints whichever form was asked for.
  void report(const Json& json, std::string_view text) const {
    console.print(global.json ? std::string_view(pretty(json)) : text);
  }

  const GlobalOptions& global;
  Console& console;
  Context context;
};

}  // namespace cudaup
