#pragma once

#include "base/text.hpp"

namespace cudaup {

// The objections to one candidate.
struct Verdict {
  // Worded without the candidate where that can be done, so that many releases give one reason.
  Strings refusals;
  // These rank it behind candidates that have none, and become warnings if it is chosen all the same.
  Strings doubts;
  // Warnings that do not count against it.
  Strings notes;
  // What a fuller mirror would have. Where that refused a candidate, choosing another is never silent.
  Strings gaps;
  // How badly it misses the versions that are only preferred. The candidate that misses least is chosen.
  int missed_preferences = 0;

  [[nodiscard]] bool refused() const { return !refusals.empty(); }

  // An unconfirmed fact never refuses.
  void object(bool unconfirmed, const std::string& reason) {
    if (unconfirmed) {
      doubts.push_back(reason + " (unconfirmed)");
    } else {
      refusals.push_back(reason);
    }
  }

  void add(const Verdict& other) {
    missed_preferences += other.missed_preferences;
    for (const auto list : {&Verdict::refusals, &Verdict::doubts, &Verdict::notes, &Verdict::gaps}) {
      for (const auto& text : other.*list) {
        add_once(this->*list, text);
      }
    }
  }
};

}  // namespace cudaup
