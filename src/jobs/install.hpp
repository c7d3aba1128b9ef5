#pragma once

#include "choose/decide.hpp"

namespace cudaup {

// A toolkit that is there to be used.
struct Provided : UseInstalled {
  bool is_new = false;  // this run installed it
};

// Decides, and installs if that is the decision.
Provided provide(const UserRequest& user, const Settings& settings, Purpose purpose, Context& context);
// Where a digest does not match and the manifest has changed meanwhile, it decides again. So it does where the
// libraries turn out to lack what a program imports.
Provided carry_out(Decision decision, const UserRequest& user, const Settings& settings, Purpose purpose,
                   Context& context);

// Refuses and warns of all that carrying the decision out would, short of downloading.
void rehearse(Decision& decision, const Settings& settings, Context& context);

// What `cudaup install` does even for a toolkit that was there: it clears up after a killed run, and checks the
// compiler.
void finish_install(const Provided& provided, const Settings& settings, Context& context);

// As `provide`, with locks that keep `remove` away from the toolkit and a fetched compiler while the files stay open.
std::pair<Provided, std::vector<os::File>> provide_and_hold(const UserRequest& user, const Settings& settings,
                                                            Context& context);

}  // namespace cudaup
