#include "request/infer/dropped_names.hpp"

#include <fmt/format.h>

namespace cudaup {
namespace {

// The number of arguments, where `text` starts with a call's bracket.
std::size_t arguments_of(std::string_view text) {
  int depth = 0;
  std::size_t commas = 0;
  for (const char letter : bracketed(text)) {
    depth += letter == '(' ? 1 : letter == ')' ? -1 : 0;
    commas += letter == ',' && depth == 1 ? 1 : 0;
  }
  return commas + 1;
}

}  // namespace

// A use that closely follows a question about CUDA's version is taken to depend on the answer.
void add_bound_of_dropped_names(std::string_view text, FileFindings& found) {
  constexpr std::size_t reach_of_a_guard = 2 * kibibyte;
  for (const auto& dropped : usage_facts().dropped_names) {
    for (const auto& name : dropped.names) {
      const auto at = find_in_code(text, name);
      if (at == nowhere ||
          (dropped.arguments != 0 && arguments_of(text.substr(at + name.size())) != dropped.arguments)) {
        continue;
      }
      auto before = text.substr(at - std::min(at, reach_of_a_guard), std::min(at, reach_of_a_guard));
      before.remove_prefix(before.rfind("#endif") + 1);
      const auto is_asked = [&](const std::string& macro) { return before.find(macro) != nowhere; };
      if (std::ranges::none_of(usage_facts().version_macros, is_asked)) {
        const auto why = fmt::format("uses {}{}, which needs CUDA {}", name,
                                     dropped.arguments != 0 ? " in its old form" : "", dropped.cuda.in_words());
        found.bounds.push_back({{dropped.cuda, why}, LineCounter(text).line_at(at)});
        return;
      }
    }
  }
}

}  // namespace cudaup
