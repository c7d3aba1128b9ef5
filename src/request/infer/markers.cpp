#include "request/infer/markers.hpp"

#include <utility>

namespace cudaup {
namespace {

class Marker {
 public:
  Marker(std::string_view text, const MarkerValues& values) : rest_(text), values_(values) {}

  bool holds(int depth = 0) {
    constexpr int deepest = 32;
    bool any = false;
    bool all = true;
    while (depth < deepest) {
      all &= take("(") ? holds(depth + 1) : comparison_holds();
      if (take("or")) {
        any |= std::exchange(all, true);
      } else if (!take("and")) {
        break;
      }
    }
    take(")");
    return any || all;
  }

 private:
  bool take(std::string_view word) {
    rest_ = trim(rest_);
    return take_prefix(rest_, word);
  }

  std::string take_up_to(std::size_t end) {
    const auto taken = rest_.substr(0, end);
    rest_.remove_prefix(taken.size());
    return std::string(taken);
  }

  // Empty for a variable whose value is not known.
  std::optional<std::string> operand() {
    for (const auto* mark : {"\"", "'"}) {
      if (take(mark)) {
        auto text = take_up_to(rest_.find(mark));
        take(mark);
        return text;
      }
    }
    const auto found = values_.find(take_up_to(rest_.find_first_of(" \t<>=!~()")));
    return found != values_.end() ? std::optional(found->second) : std::nullopt;
  }

  bool comparison_holds() {
    const auto left = operand();
    const bool is_negated = take("not") || take("!");
    const bool is_within = take("in");
    const auto relation = take_up_to(rest_.find_first_not_of("<>=~"));
    const auto right = operand();
    if (!left || !right || relation.find_first_of("<>~") != std::string::npos) {
      return true;
    }
    return (is_within ? right->find(*left) != std::string::npos : left == right) != is_negated;
  }

  std::string_view rest_;
  const MarkerValues& values_;
};

}  // namespace

MarkerValues marker_values_for(bool is_windows) {
  return {{"os_name", is_windows ? "nt" : "posix"},
          {"sys_platform", is_windows ? "win32" : "linux"},
          {"platform_system", is_windows ? "Windows" : "Linux"}};
}

bool marker_holds(std::string_view marker, const MarkerValues& values) {
  return Marker(marker, values).holds();
}

}  // namespace cudaup
