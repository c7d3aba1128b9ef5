#include "activate/shells.hpp"

#include <fmt/format.h>

#include "base/embedded.hpp"
#include "os/filesystem.hpp"
#include "os/machine.hpp"

namespace cudaup {
namespace {

// For a batch file. `set NAME=...` without quotes is the one form in which every character can be escaped.
std::string cmd_text(const std::string& text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '\n' || letter == '\r') {
      throw Error(Fault::input, "cmd cannot set a value that holds a line break", "use `cudaup run`, or PowerShell");
    }
    escaped += letter == '%' ? "%" : contains(std::string_view("^&|<>()\""), letter) ? "^" : "";
    escaped += letter;
  }
  return escaped;
}

// Git Bash and MSYS2 write C:\a;C:\b as /c/a:/c/b.
std::string msys_path_list(const std::string& list) {
  return join(map_to(split(list, ";"),
                     [](const std::string& folder) {
                       const auto path = replace_all(folder, "\\", "/");
                       return path.size() >= 2 && path[1] == ':' ? "/" + lower(path.substr(0, 1)) + path.substr(2)
                                                                 : path;
                     }),
              ":");
}

std::string assignment(const std::string& shell, const std::string& name, const std::optional<std::string>& value) {
  if (shell == "cmd") {
    return fmt::format("@set {}={}\r\n", name, cmd_text(value.value_or("")));
  }
  if (shell == "powershell") {
    return value ? fmt::format("$env:{} = {}\n", name, shell_literal(shell, *value))
                 : fmt::format("Remove-Item -ErrorAction Ignore Env:{}\n", name);
  }
  if (shell == "fish") {
    // fish splits any variable whose name ends in PATH at its colons.
    return value ? fmt::format("set -gx {} {};\n", name, shell_literal(shell, *value))
                 : fmt::format("set -eg {}; or true;\n", name);
  }
  return value ? fmt::format("export {}={};\n", name, shell_literal(shell, *value)) : fmt::format("unset {};\n", name);
}

}  // namespace

const Strings& shell_names() {
  static const Strings names{"bash", "zsh", "fish", "powershell", "cmd"};
  return names;
}

std::string shell_named(std::string_view spelling) {
  auto name = lower(trim(spelling));
  name = name == "pwsh" ? "powershell" : name == "sh" ? "bash" : name;
  return contains(shell_names(), name) ? name : "";
}

std::string shell_literal(const std::string& shell, const std::string& text) {
  if (shell == "fish") {
    return "'" + replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'") + "'";
  }
  if (shell != "powershell") {
    return shell_quoted(text);
  }
  // PowerShell reads a program's output in the console's code page, and takes curly quotes for plain ones.
  if (std::ranges::any_of(text, [](char c) { return static_cast<unsigned char>(c) >= 0x7f || c < ' '; })) {
    const auto bytes = map_to(text, [](char c) { return std::to_string(static_cast<unsigned char>(c)); });
    return "([Text.Encoding]::UTF8.GetString([byte[]](" + join(bytes, ",") + ")))";
  }
  return "'" + replace_all(text, "'", "''") + "'";
}

std::string shell_script(const std::string& shell, const Assignments& assignments) {
  std::string script;
  for (const auto& [name, value] : assignments) {
    const bool is_msys_path = os::is_windows() && shell != "cmd" && shell != "powershell" && name == "PATH" && value;
    script += assignment(shell, name, is_msys_path ? msys_path_list(*value) : value);
  }
  if (shell == "cmd" && std::ranges::any_of(script, [](char c) { return static_cast<unsigned char>(c) > 0x7f; })) {
    // cmd reads a batch file in the console's code page, so that is UTF-8 for these lines.
    return "@for /f \"tokens=2 delims=:.\" %%p in ('chcp') do @set CUDAUP_CODE_PAGE=%%p\r\n@chcp 65001 >nul\r\n" +
           script + "@chcp %CUDAUP_CODE_PAGE% >nul\r\n@set CUDAUP_CODE_PAGE=\r\n";
  }
  return script;
}

std::string shell_init(const std::string& shell, const Path& program, const std::vector<Path>& watched) {
  const auto literal = [&](const Path& path) { return shell_literal(shell, os::display(path)); };
  const auto files = join(map_to(watched, literal), shell == "powershell" ? ", " : " ");
  const std::string folder = "src/activate/hooks/";
  if (shell == "powershell") {
    return fmt::format("$global:CudaupProgram = {}\n$global:CudaupWatched = @({})\n{}", literal(program), files,
                       embedded(folder + "hook.ps1"));
  }
  if (shell == "fish") {
    return fmt::format("set -g _cudaup_program {}\nset -g _cudaup_watched {}\n{}", literal(program), files,
                       embedded(folder + "hook.fish"));
  }
  return fmt::format("_cudaup_program={}\n_cudaup_watched=({})\n{}{}", literal(program), files,
                     embedded(folder + "hook.sh"), embedded(folder + "hook." + shell));
}

}  // namespace cudaup
