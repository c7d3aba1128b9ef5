#pragma once

#include "jobs/install.hpp"

namespace cudaup {

// What commands without a version mean: the user's default.

enum class Registry : std::uint8_t { if_already_there, always };

// Installs the toolkit if needed. On Windows the registry's variables follow it, for programs that no shell starts.
Provided set_default(const Words& flags, Registry registry, Context& context);
void clear_default(Context& context);
// An install with no request at all chose for this machine, so that later commands should mean the same. Says whether
// it was one.
bool adopt_as_default(const UserRequest& user, const Toolkit& toolkit, Context& context);

struct ActiveToolkit {
  std::string root;  // empty for none
  std::string why;
};

// The toolkit that this shell has, or else that which a command without a version would use here.
ActiveToolkit active_toolkit(Context& context);

}  // namespace cudaup
