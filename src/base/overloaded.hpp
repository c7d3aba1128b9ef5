#pragma once

namespace cudaup {

// A visitor for std::visit, made of one lambda for each case.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace cudaup
