#pragma once

#include "choose/decide.hpp"
#include "toolkit/loaded_libraries.hpp"

namespace cudaup {

// No manifest says which symbols a library has, so only its file shows whether it serves a program that --for names.

struct Misfit {
  [[nodiscard]] std::string why() const;
  [[nodiscard]] Error refusal() const;

  CudaImport import;
  Strings symbols;  // that the library lacks; none where the library itself is lacking
  Component component;
  Version release;
};

// Each looks at the libraries that are at hand, and passes those that are still to be fetched.
std::optional<Misfit> find_misfit(const UserRequest& user, const Selection& plan, const Toolkit& tree);
std::optional<Misfit> find_misfit(const UserRequest& user, const Selection& plan, const std::vector<Acquired>& pieces);

// Calls `attempt` with the request, and then with requests for later versions for as long as it finds a misfit.
// Where the request allows no later one, that is Fault::unsatisfiable.
void repeat_until_it_fits(const UserRequest& user,
                          const std::function<std::optional<Misfit>(const UserRequest&)>& attempt);

// The first of `decide_one`'s decisions whose installed libraries have what the programs import.
Decision decision_that_fits(const UserRequest& user, const std::function<Decision(const UserRequest&)>& decide_one);

}  // namespace cudaup
