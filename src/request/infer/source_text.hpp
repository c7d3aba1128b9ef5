#pragma once

#include "catalog/usage.hpp"

namespace cudaup {

constexpr auto nowhere = std::string_view::npos;

constexpr std::size_t longest_call = 4 * kibibyte;

// Something of CUDA that a file uses.
struct Use {
  UsageFacts::Linked used;
  std::size_t line;
  std::string what;        // such as "includes cufft.h"
  std::string own_header;  // where it was in quotes, and so may be the project's own
  bool is_link = false;
};

// The #include lines that are outside comments and strings.
std::vector<Use> uses_in_source(std::string_view text);
// Where the name first stands as a whole, outside comments and strings.
std::size_t find_in_code(std::string_view text, std::string_view name);
// What the bracket at the start of `text` holds, as in `(a b)` or `= [a, b]`. Empty where there is none.
std::string_view bracketed(std::string_view text);
// A file may repeat a use any number of times, and the first one is enough.
void add_use(std::vector<Use>& uses, Use use);

class LineCounter {
 public:
  explicit LineCounter(std::string_view text) : text_(text) {}

  // For rising offsets.
  std::size_t line_at(std::size_t offset) {
    const auto passed = text_.substr(counted_, offset - counted_);
    counted_ = offset;
    return line_ += static_cast<std::size_t>(std::ranges::count(passed, '\n'));
  }

 private:
  std::string_view text_;
  std::size_t counted_ = 0;
  std::size_t line_ = 1;
};

}  // namespace cudaup
