#include "request/infer/source_text.hpp"

#include <bitset>
#include <cctype>

#include "catalog/frameworks.hpp"

namespace cudaup {
namespace {

// Follows a C++ file's comments and literals, only as far as it is asked to.
class CodeScanner {
 public:
  explicit CodeScanner(std::string_view text) : text_(text) {}

  // For rising offsets.
  bool is_code(std::size_t offset) {
    while (next_ < offset) {
      const auto start = text_.substr(0, offset).find_first_of("/\"'", next_);
      next_ = start == nowhere ? offset : end_of_token(start);
    }
    return next_ == offset;
  }

 private:
  [[nodiscard]] std::size_t after(std::string_view closing, std::size_t from) const {
    const auto at = text_.find(closing, from);
    return at == nowhere ? text_.size() : at + closing.size();
  }

  [[nodiscard]] std::size_t end_of_token(std::size_t start) const {
    const auto rest = text_.substr(start);
    if (rest.starts_with("/*")) {
      return after("*/", start + 2);
    }
    if (rest.starts_with('"') && start > 0 && text_[start - 1] == 'R') {
      constexpr std::size_t longest_delimiter = 16;
      if (const auto open = rest.substr(0, longest_delimiter + 2).find('('); open != nowhere) {
        return after(")" + std::string(rest.substr(1, open - 1)) + "\"", start + open);
      }
    }
    if (rest.starts_with('/') && !rest.starts_with("//")) {
      return start + 1;
    }
    // A stray quote, as in 1'000 or an #error, ends with its line.
    for (std::size_t i = 1; i < rest.size(); ++i) {
      if (rest[i] == '\\') {
        i += rest.substr(i + 1).starts_with("\r\n") ? 2 : 1;
      } else if (rest[i] == '\n' || rest[i] == '\r' || (rest[i] == rest[0] && rest[0] != '/')) {
        return start + i + 1;
      }
    }
    return text_.size();
  }

  std::string_view text_;
  std::size_t next_ = 0;
};

// Most includes are not CUDA's, and their first two letters show it.
bool may_be_cudas(std::string_view header) {
  const auto key_of = [](std::string_view name) { return name.size() < 2 ? 0 : little_endian(name.substr(0, 2)); };
  static const auto starts = [&] {
    std::bitset<1U << 16U> all;
    for (const auto& row : usage_facts().components) {
      for (const auto& glob : row.headers) {
        all.set(key_of(glob));
      }
    }
    for (const auto& framework : framework_facts().frameworks) {
      for (const auto& glob : framework.cuda_headers) {
        all.set(key_of(glob));
      }
    }
    return all;
  }();
  return starts.test(key_of(header));
}

// A framework's CUDA headers include those of several libraries.
std::vector<const UsageFacts::Row*> rows_with_header(std::string_view header) {
  const auto& facts = usage_facts();
  if (const auto* row = facts.with_header(header)) {
    return {row};
  }
  std::vector<const UsageFacts::Row*> rows;
  for (const auto& framework : framework_facts().frameworks) {
    for (const auto& component : matches_any(header, framework.cuda_headers) ? framework.needs : Strings{}) {
      rows.push_back(
          find_first(facts.components, [&](const UsageFacts::Row& row) { return row.component == component; }));
    }
  }
  return rows;
}

std::string_view without_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

}  // namespace

void add_use(std::vector<Use>& uses, Use use) {
  const auto is_the_same = [&](const Use& known) {
    return known.used.row == use.used.row && known.used.is_static == use.used.is_static &&
           known.is_link == use.is_link && (known.own_header.empty() || known.own_header == use.own_header);
  };
  constexpr std::size_t most_uses = 200;
  if (uses.size() < most_uses && std::ranges::none_of(uses, is_the_same)) {
    uses.push_back(std::move(use));
  }
}

std::string_view bracketed(std::string_view text) {
  text = text.substr(0, longest_call);
  const auto open = text.find_first_not_of(" \t=\"'");
  if (open == nowhere || !contains(std::string_view("([{"), text[open])) {
    return {};
  }
  int depth = 0;
  for (auto at = open; at < text.size(); ++at) {
    depth += contains(std::string_view("([{"), text[at]) ? 1 : contains(std::string_view(")]}"), text[at]) ? -1 : 0;
    if (depth == 0) {
      return text.substr(0, at);
    }
  }
  return text;
}

std::size_t find_in_code(std::string_view text, std::string_view name) {
  const auto continues_a_name = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  // A search stops at each copy of its first letter, so it starts from a capital, which is rare.
  const auto capital = name.find_first_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  const auto rare = capital == nowhere ? 0 : capital;
  CodeScanner scanner(text);
  for (auto hit = text.find(name.substr(rare), rare); hit != nowhere; hit = text.find(name.substr(rare), hit + 1)) {
    const auto at = hit - rare;
    if (text.substr(at).starts_with(name) && !continues_a_name(at + name.size()) &&
        !(continues_a_name(at) && continues_a_name(at - 1)) && scanner.is_code(at)) {
      return at;
    }
  }
  return nowhere;
}

std::vector<Use> uses_in_source(std::string_view text) {
  constexpr std::size_t longest_directive = 200;
  std::vector<Use> uses;
  CodeScanner scanner(text);
  LineCounter lines(text);
  for (auto at = text.find('#'); at != nowhere; at = text.find('#', at + 1)) {
    auto rest = without_blanks(text.substr(at + 1, longest_directive));
    if (!take_prefix(rest, "include")) {
      continue;
    }
    rest = without_blanks(rest);
    const bool is_quoted = take_prefix(rest, "\"");
    if ((!is_quoted && !take_prefix(rest, "<")) || !may_be_cudas(rest)) {
      continue;
    }
    const auto header = rest.substr(0, rest.find_first_of(">\"\r\n"));
    const auto rows = rows_with_header(header);
    for (const auto* row : !rows.empty() && scanner.is_code(at) ? rows : std::vector<const UsageFacts::Row*>{}) {
      add_use(uses, {{row},
                     lines.line_at(at),
                     "includes " + printable(header),
                     std::string(is_quoted && !contains(header, '/') ? header : "")});
    }
  }
  return uses;
}

}  // namespace cudaup
