#include "os/windows_command.hpp"

#include "base/error.hpp"

namespace cudaup::os {
namespace {

// Backslashes are special only in front of a quote.
std::string in_double_quotes(const std::string& word, std::string_view quote_inside) {
  std::string text = "\"";
  std::size_t backslashes = 0;
  for (const char letter : word) {
    text += letter == '"' ? std::string(backslashes, '\\').append(quote_inside) : std::string(1, letter);
    backslashes = letter == '\\' ? backslashes + 1 : 0;
  }
  return text.append(backslashes, '\\') + '"';
}

}  // namespace

std::string windows_command_line(const Strings& words) {
  const auto spell = [](const std::string& word) {
    return word.empty() || word.find_first_of(" \t\n\"") != std::string::npos ? in_double_quotes(word, "\\\"") : word;
  };
  return join(map_to(words, spell), " ");
}

std::string batch_command_line(const Strings& words) {
  const auto spell = [](const std::string& word) {
    if (word.find_first_of("\r\n") != std::string::npos) {
      throw Error(Fault::input, "a batch file cannot be given an argument with a line break");
    }
    if (!word.empty() && word.find_first_of(" \t\"&|<>()^%!,;=") == std::string::npos) {
      return word;
    }
    // cmd has no escape for % on its command line. An empty slice of %cd% between two keeps them from pairing up.
    return replace_all(in_double_quotes(word, "\"\""), "%", "%%cd:~,%");
  };
  return "cmd.exe /e:on /v:off /d /s /c \"" + join(map_to(words, spell), " ") + '"';
}

}  // namespace cudaup::os
