#include "catalog/contents.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace cudaup {

Contents Contents::parse(std::string_view text) {
  Contents contents{.headers = false, .shared = Shared::none};
  for (const auto& word : split(text, " ")) {
    if (word == "headers") {
      contents.headers = true;
    } else if (word == "static") {
      contents.static_libraries = true;
    } else if (word == "stubs" || word == "shared") {
      contents.shared = word == "stubs" ? Shared::stubs : Shared::real;
    } else {
      throw Error(Fault::input, quote(word) + " is not a kind of file that a component has");
    }
  }
  return contents;
}

bool Contents::covers(const Contents& wanted) const {
  const bool has_its_libraries =
      loaded_from.empty() || (!wanted.loaded_from.empty() && std::ranges::includes(loaded_from, wanted.loaded_from));
  return (headers || !wanted.headers) && (static_libraries || !wanted.static_libraries) && shared >= wanted.shared &&
         has_its_libraries;
}

Contents Contents::merged(const Contents& other) const {
  Contents both{headers || other.headers, static_libraries || other.static_libraries, std::max(shared, other.shared)};
  if (!loaded_from.empty() && !other.loaded_from.empty()) {
    std::ranges::set_union(loaded_from, other.loaded_from, std::back_inserter(both.loaded_from));
  }
  return both;
}

Contents Contents::before_stubs() const {
  return {headers, static_libraries, has_stubs() ? Shared::real : shared};
}

std::string Contents::text() const {
  Strings words{headers ? "headers" : "", static_libraries ? "static" : "", has_stubs() ? "stubs" : "",
                shared == Shared::real ? "shared" : ""};
  std::erase(words, "");
  return join(words, " ");
}

std::string Contents::filter_name() const {
  Strings names{headers ? "" : "runtime-only", has_stubs() ? "link-only" : "", static_libraries ? "static" : ""};
  std::erase(names, "");
  return join(names, ", ");
}

}  // namespace cudaup
