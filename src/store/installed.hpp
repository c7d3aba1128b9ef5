#pragma once

#include "resolve/resolver.hpp"
#include "store/home.hpp"
#include "store/toolkit.hpp"

// Finding what is installed. Nothing here writes or needs the network.
namespace cudaup {

struct Match {
  Toolkit toolkit;
  Plan plan;            // what the request means in that toolkit
  bool is_new = false;  // this run installed it
};

// A release's own tree is named for the release. Others add the key of their plan.
std::string release_tree_name(const Selection& selection, const std::string& native_platform);
std::string keyed_tree_name(const Selection& selection);
// The release that a toolkit's name starts with.
std::optional<Version> release_in_name(std::string_view name);

// Whether a SPEC, or a toolkit's own name, means the toolkit with this name.
bool is_meant(const std::string& spec, const std::string& name);

// Ours and the adopted ones, newest first. One that cannot be read is reported and left out.
std::vector<Toolkit> installed_toolkits(const Home& home, Reporter& reporter);
std::optional<Toolkit> toolkit_named(const Home& home, const std::string& name);

// The toolkit that best satisfies the request as it stands. Only the receipts that could are read.
std::optional<Match> find_installed(const Home& home, const Request& request, bool or_adopted);
std::optional<Match> match(const Request& request, Toolkit toolkit);

}  // namespace cudaup
