#include <fcntl.h>
#include <io.h>

#include <array>
#include <clocale>
#include <cstdio>

#include "base/cancel.hpp"
#include "os/api_windows.hpp"
#include "os/process.hpp"
#include "os/windows_command.hpp"

// Needs the types of windows.h.
#include <shellapi.h>

namespace cudaup::os {
namespace {

UINT users_code_page = 0;

void restore_console() {
  if (users_code_page != 0) {
    SetConsoleOutputCP(users_code_page);
  }
}

std::wstring environment_block(const Environment& environment) {
  std::wstring block;
  for (const auto& [name, value] : environment) {
    block += wide(name + "=" + value) + L'\0';
  }
  return block + L'\0';
}

std::string value_in(const Environment& environment, const std::string& name) {
  return environment.contains(name) ? environment.at(name) : "";
}

// As a shell would find it, but never in the current folder unless the name says so.
Path find_command(const std::string& name, const Environment& environment) {
  auto endings = split(environment.contains("PATHEXT") ? environment.at("PATHEXT") : ".com;.exe;.bat;.cmd", ";");
  std::erase_if(endings, [](const std::string& ending) {
    return !contains(Strings{".com", ".exe", ".bat", ".cmd"}, lower(ending));
  });
  if (Path(name).has_extension()) {
    endings.insert(endings.begin(), "");
  }
  const bool has_folder = name.find_first_of("/\\:") != std::string::npos;
  for (const auto& folder : has_folder ? Strings{""} : split(value_in(environment, "PATH"), ";\"")) {
    for (const auto& ending : endings) {
      std::error_code unreadable;
      if (const auto candidate = Path(folder) / (name + ending); fs::is_regular_file(candidate, unreadable)) {
        return Path(candidate).make_preferred();
      }
    }
  }
  throw Error("cannot run " + name, std::make_error_code(std::errc::no_such_file_or_directory));
}

PROCESS_INFORMATION launch(const Strings& command, const Environment& environment, STARTUPINFOW& startup) {
  auto words = command;
  auto program = find_command(command.front(), environment);
  words.front() = program.string();
  const auto ending = lower(program.extension().string());
  const bool is_batch = ending == ".bat" || ending == ".cmd";
  if (is_batch) {
    std::array<wchar_t, MAX_PATH> system{};
    GetSystemDirectoryW(system.data(), MAX_PATH);
    program = Path(system.data()) / "cmd.exe";
  }
  auto line = wide(is_batch ? batch_command_line(words) : windows_command_line(words));
  auto block = environment_block(environment);
  PROCESS_INFORMATION process{};
  if (CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE, CREATE_UNICODE_ENVIRONMENT, block.data(),
                     nullptr, &startup, &process) == 0) {
    throw last_error("run", program);
  }
  CloseHandle(process.hThread);
  return process;
}

DWORD wait_for_exit(HANDLE process) {
  DWORD code = 1;
  WaitForSingleObject(process, INFINITE);
  GetExitCodeProcess(process, &code);
  CloseHandle(process);
  return code;
}

STARTUPINFOW startup_with(HANDLE input, HANDLE output, HANDLE errors) {
  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  startup.dwFlags = STARTF_USESTDHANDLES;
  startup.hStdInput = input;
  startup.hStdOutput = output;
  startup.hStdError = errors;
  return startup;
}

BOOL WINAPI request_stop(DWORD /*event*/) {
  const bool is_first = !Cancel::root().requested();
  Cancel::root().request();
  return is_first ? TRUE : FALSE;
}

BOOL WINAPI leave_to_child(DWORD /*event*/) {
  return TRUE;
}

}  // namespace

Strings start(int /*argc*/, char** /*argv*/) {
  std::setlocale(LC_CTYPE,
                 ".UTF8");  // MSVC's std::filesystem then takes narrow strings as UTF-8.
  _setmode(_fileno(stdout), _O_BINARY);
  // Only for a console of our own output: a pipe's reader may go by the code page too.
  if (DWORD mode = 0; GetConsoleMode(GetStdHandle(STD_OUTPUT_HANDLE), &mode) != 0) {
    users_code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    std::atexit(restore_console);
  }
  int count = 0;
  wchar_t** words = CommandLineToArgvW(GetCommandLineW(), &count);
  Strings arguments;
  for (int i = 1; i < count; ++i) {
    arguments.push_back(narrow(words[i]));
  }
  LocalFree(words);
  return arguments;
}

void catch_interrupts() {
  Cancel::root();
  [[maybe_unused]] static const BOOL once = SetConsoleCtrlHandler(request_stop, TRUE);
}

void pass_interrupt_on() {}

std::optional<std::string> variable(const std::string& name) {
  std::wstring value(GetEnvironmentVariableW(wide(name).c_str(), nullptr, 0), L'\0');
  value.resize(GetEnvironmentVariableW(wide(name).c_str(), value.data(), static_cast<DWORD>(value.size())));
  return value.empty() ? std::nullopt : std::optional(narrow(value));
}

Environment environment() {
  Environment result;
  wchar_t* block = GetEnvironmentStringsW();
  for (const wchar_t* entry = block; *entry != L'\0'; entry += std::wcslen(entry) + 1) {
    const auto text = narrow(entry);
    // A name may start with "=", as those for each drive's current folder do.
    if (const auto equals = text.find('=', 1); equals != std::string::npos) {
      result.emplace(variable_key(text.substr(0, equals)), text.substr(equals + 1));
    }
  }
  FreeEnvironmentStringsW(block);
  return result;
}

std::string variable_key(const std::string& name) {
  auto key = wide(name);
  CharUpperBuffW(key.data(), static_cast<DWORD>(key.size()));
  return narrow(key);
}

char list_separator() {
  return ';';
}

void set_user_variable(const std::string& name, const std::optional<std::string>& value) {
  const auto text = wide(value.value_or(""));
  // The user's PATH usually holds %USERPROFILE% and its like, which must go on being expanded.
  const DWORD type = variable_key(name) == "PATH" || (text.starts_with(L'%')) ? REG_EXPAND_SZ : REG_SZ;
  const auto status = value ? RegSetKeyValueW(HKEY_CURRENT_USER, L"Environment", wide(name).c_str(), type, text.c_str(),
                                              static_cast<DWORD>((text.size() + 1) * sizeof(wchar_t)))
                            : RegDeleteKeyValueW(HKEY_CURRENT_USER, L"Environment", wide(name).c_str());
  if (status != ERROR_SUCCESS && (value || status != ERROR_FILE_NOT_FOUND)) {
    throw Error("cannot set " + name + " in the registry",
                std::error_code(static_cast<int>(status), std::system_category()));
  }
}

void announce_user_variables() {
  constexpr UINT milliseconds = 1000;
  SendMessageTimeoutW(HWND_BROADCAST, WM_SETTINGCHANGE, 0, reinterpret_cast<LPARAM>(L"Environment"), SMTO_ABORTIFHUNG,
                      milliseconds, nullptr);
}

Environment user_environment() {
  Environment result;
  HKEY key = nullptr;
  if (RegOpenKeyExW(HKEY_CURRENT_USER, L"Environment", 0, KEY_READ, &key) != ERROR_SUCCESS) {
    return result;
  }
  DWORD longest_name = 0;
  DWORD longest_value = 0;
  RegQueryInfoKeyW(key, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, &longest_name, &longest_value,
                   nullptr, nullptr);
  LSTATUS status = ERROR_SUCCESS;
  for (DWORD index = 0; status == ERROR_SUCCESS; ++index) {
    std::wstring name(longest_name + 1, L'\0');
    std::wstring value(longest_value / sizeof(wchar_t) + 1, L'\0');
    DWORD name_size = longest_name + 1;
    DWORD value_size = longest_value;
    DWORD type = 0;
    status = RegEnumValueW(key, index, name.data(), &name_size, nullptr, &type, reinterpret_cast<BYTE*>(value.data()),
                           &value_size);
    if (status == ERROR_SUCCESS && (type == REG_SZ || type == REG_EXPAND_SZ)) {
      result[variable_key(narrow(name.c_str()))] = narrow(value.c_str());
    }
  }
  RegCloseKey(key);
  if (status != ERROR_NO_MORE_ITEMS) {  // Going on with a part of it could overwrite the user's PATH.
    throw Error("cannot read the user's variables", std::error_code(static_cast<int>(status), std::system_category()));
  }
  return result;
}

std::uint64_t own_process_id() {
  return GetCurrentProcessId();
}

bool process_exists(std::uint64_t id) {
  HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, static_cast<DWORD>(id));
  if (process == nullptr) {
    return GetLastError() == ERROR_ACCESS_DENIED;
  }
  const bool is_running = WaitForSingleObject(process, 0) == WAIT_TIMEOUT;
  CloseHandle(process);
  return is_running;
}

Path own_program() {
  std::wstring path(32768, L'\0');
  path.resize(GetModuleFileNameW(nullptr, path.data(), static_cast<DWORD>(path.size())));
  return path;
}

std::string program_file(const std::string& name) {
  return name + ".exe";
}

Captured capture(const Strings& command, const Environment& environment, int seconds) {
  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  HANDLE ours = nullptr;
  HANDLE theirs = nullptr;
  if (CreatePipe(&ours, &theirs, &inherited, 0) == 0) {
    throw last_error("run", command.front());
  }
  const std::unique_ptr<void, decltype(&CloseHandle)> reading(ours, CloseHandle);
  std::unique_ptr<void, decltype(&CloseHandle)> writing(theirs, CloseHandle);
  SetHandleInformation(ours, HANDLE_FLAG_INHERIT, 0);
  auto startup = startup_with(nullptr, theirs, theirs);
  HANDLE child = nullptr;
  try {
    child = launch(command, environment, startup).hProcess;
  } catch (const Error& error) {
    return {127, error.summary()};
  }
  writing.reset();
  std::string output;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(seconds);
  std::array<char, 4096> buffer{};
  for (DWORD count = 0; PeekNamedPipe(ours, nullptr, 0, nullptr, &count, nullptr) != 0;) {
    if (std::chrono::steady_clock::now() > deadline || output.size() > mebibyte || Cancel::root().requested()) {
      TerminateProcess(child, 1);
      break;
    }
    if (count > 0 && ReadFile(ours, buffer.data(), static_cast<DWORD>(buffer.size()), &count, nullptr) != 0) {
      output.append(buffer.data(), count);
    } else {
      Sleep(2);
    }
  }
  return {static_cast<int>(wait_for_exit(child)), output};
}

void hand_over_to(const Strings& command, const Environment& environment) {
  restore_console();
  // The child shares the console, so Ctrl-C reaches it directly, and it decides what that means.
  SetConsoleCtrlHandler(leave_to_child, TRUE);
  auto startup =
      startup_with(GetStdHandle(STD_INPUT_HANDLE), GetStdHandle(STD_OUTPUT_HANDLE), GetStdHandle(STD_ERROR_HANDLE));
  HANDLE child = launch(command, environment, startup).hProcess;
  // If this process is killed, the child ends with it. What the child starts, such as a compiler server, may outlive
  // it.
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK;
  if (HANDLE job = CreateJobObjectW(nullptr, nullptr)) {
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    AssignProcessToJobObject(job, child);
  }
  ExitProcess(wait_for_exit(child));
}

}  // namespace cudaup::os
