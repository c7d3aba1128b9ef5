#pragma once

#include "app/user_request.hpp"

namespace cudaup {

// `--for` as a layer of words. `user` has the flags so far; `below` is what the later layers say.
void add_inferred_words(UserRequest& user, const UserRequest& below);
// Gives the parsed request what words cannot say: which components are optional, and why each is there.
void finish_inferred_request(UserRequest& user, bool is_for_a_prefix);

// Refuses a toolkit that was named outright, where what --for names would not work with its release.
void require_accepted(const UserRequest& user, const Version& release);

// Why a component is in a plan that --for had a part in.
std::string reason_for(const Component& component, const Selection& selection, const Request& request);

}  // namespace cudaup
