#include "request/infer/source_text.hpp"

#include <bitset>

namespace cudaup {
namespace {

constexpr auto nowhere = std::string_view::npos;

bool is_in_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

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
    return all;
  }();
  return starts.test(key_of(header));
}

std::string_view without_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

// The same length, with spaces for what follows "#" on a line, and for CMake's #[[ ]].
std::string with_comments_blanked(std::string_view text) {
  std::string code(text);
  bool is_in_string = false;
  for (std::size_t at = 0; at < code.size(); ++at) {
    is_in_string = code[at] != '\n' && is_in_string != (code[at] == '"');
    const bool starts_comment =
        code[at] == '#' || (code.compare(at, 3, "// ") == 0 && (at == 0 || code[at - 1] != ':'));
    if (!starts_comment || is_in_string) {
      continue;
    }
    const auto bracket = code.compare(at, 2, "#[") == 0 ? code.find_first_not_of('=', at + 2) : nowhere;
    const bool is_block = bracket != nowhere && code[bracket] == '[';
    const auto end = std::min(
        is_block ? code.find("]" + std::string(bracket - at - 2, '=') + "]", at) : code.find_first_of("\r\n", at),
        code.size());
    std::replace_if(
        code.begin() + static_cast<std::ptrdiff_t>(at), code.begin() + static_cast<std::ptrdiff_t>(end),
        [](char letter) { return letter != '\n'; }, ' ');
    at = end - 1;
  }
  return code;
}

// As in project(a LANGUAGES CXX CUDA) or find_package(CUDAToolkit).
bool asks_for_cuda(std::string_view command, std::string_view arguments) {
  if (command != "project" && command != "enable_language" && command != "find_package") {
    return false;
  }
  arguments = arguments.substr(0, kibibyte);
  const auto words = split(arguments.substr(0, arguments.find(')')), "( \t\r\n");
  return contains(words, "CUDA") || contains(words, "CUDAToolkit");
}

}  // namespace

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
    if (const auto* row = usage_facts().with_header(header); row != nullptr && scanner.is_code(at)) {
      uses.push_back({{row},
                      lines.line_at(at),
                      "includes " + printable(header),
                      std::string(is_quoted && !contains(header, '/') ? header : "")});
    }
  }
  return uses;
}

std::vector<Use> uses_in_build_file(std::string_view text) {
  const auto blanked = with_comments_blanked(text);
  const std::string_view code = blanked;
  std::vector<Use> uses;
  LineCounter lines(code);
  const auto is_in_token = [](char letter) {
    return is_in_word(letter) || letter == '-' || letter == ':' || letter == '.';
  };
  for (std::size_t at = 0; at < code.size(); ++at) {
    const auto token = code.substr(
        at, static_cast<std::size_t>(std::ranges::find_if_not(code.substr(at), is_in_token) - code.substr(at).begin()));
    // A generator expression puts its own colon before a target.
    auto name = token.substr(token.find("CUDA::") == nowhere ? 0 : token.find("CUDA::"));
    const auto shown = name;
    UsageFacts::Linked used;
    if (take_prefix(name, "-l:lib") || take_prefix(name, "CUDA::") || take_prefix(name, "-l")) {
      used = usage_facts().with_library(name.substr(0, name.find('.')));
    } else if (token.size() > 6 && asks_for_cuda(lower(token), code.substr(at + token.size()))) {
      uses.push_back({{usage_facts().with_program("nvcc")}, lines.line_at(at), "asks for CUDA"});
    }
    if (used.row != nullptr) {
      uses.push_back({used, lines.line_at(at), "links " + std::string(shown), "", true});
    }
    at += token.size();
  }
  return uses;
}

}  // namespace cudaup
