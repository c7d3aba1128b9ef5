#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "base/cancel.hpp"
#include "os/errno_posix.hpp"
#include "os/process.hpp"

namespace cudaup::os {
namespace {

mode_t users_umask = 022;
std::atomic<int> caught_signal = 0;

// The null-terminated array that exec wants, over strings that it owns.
class Argv {
 public:
  explicit Argv(Strings strings) : strings_(std::move(strings)) {
    for (auto& text : strings_) {
      pointers_.push_back(text.data());
    }
    pointers_.push_back(nullptr);
  }
  explicit Argv(const Environment& environment)
      : Argv(map_to(environment, [](const auto& pair) { return pair.first + "=" + pair.second; })) {}
  char** get() { return pointers_.data(); }

 private:
  Strings strings_;
  std::vector<char*> pointers_;
};

// False where the deadline or the size limit came first.
bool read_until_closed(int handle, int seconds, std::string& output) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(seconds);
  std::array<char, 4096> buffer{};
  while (std::chrono::steady_clock::now() < deadline && output.size() < mebibyte && !Cancel::root().requested()) {
    pollfd readable{handle, POLLIN, 0};
    if (::poll(&readable, 1, static_cast<int>(Cancel::patience.count())) > 0) {
      const auto count = ::read(handle, buffer.data(), buffer.size());
      if (count <= 0) {
        return true;
      }
      output.append(buffer.data(), static_cast<std::size_t>(count));
    }
  }
  return false;
}

}  // namespace

Strings start(int argc, char** argv) {
  // A toolkit's modes are the same for everyone, so that images are reproducible and homes can be shared.
  users_umask = ::umask(022);
  // A standard stream that is closed would give its number to the first file opened, and messages would land there.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) {
      ::open("/dev/null", O_RDONLY | O_CLOEXEC);
    }
  }
  // A decoder's dictionary goes back to the system when it is freed; buffers, which are smaller, are used again.
  ::mallopt(M_MMAP_THRESHOLD, 6 * mebibyte);
  ::mallopt(M_TRIM_THRESHOLD, 8 * mebibyte);
  // Each further arena reserves 64 MiB of addresses.
  if (rlimit addresses{}; ::getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur != RLIM_INFINITY) {
    ::mallopt(M_ARENA_MAX, 1);
  }
  return {argv + std::min(argc, 1), argv + argc};
}

void catch_interrupts() {
  Cancel::root();  // Made here, since a handler may not.
  struct sigaction action {};
  // Without SA_RESTART, so that a read that waits on a pipe or a terminal ends too.
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  action.sa_handler = [](int number) {
    caught_signal = number;
    Cancel::root().request();
  };
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // One that is ignored, as under nohup, stays so.
    if (struct sigaction before{}; ::sigaction(number, nullptr, &before) == 0 && before.sa_handler != SIG_IGN) {
      ::sigaction(number, &action, nullptr);
    }
  }
}

void pass_interrupt_on() {
  if (caught_signal != 0) {
    ::raise(caught_signal);
  }
}

std::optional<std::string> variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

Environment environment() {
  Environment result;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const auto equals = text.find('='); equals != std::string_view::npos) {
      result.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return result;
}

std::string variable_key(const std::string& name) {
  return name;
}

char list_separator() {
  return ':';
}

void set_user_variable(const std::string& /*name*/, const std::optional<std::string>& /*value*/) {}

void announce_user_variables() {}

Environment user_environment() {
  return {};
}

std::uint64_t own_process_id() {
  return static_cast<std::uint64_t>(::getpid());
}

bool process_exists(std::uint64_t id) {
  return ::kill(static_cast<pid_t>(id), 0) == 0 || errno != ESRCH;
}

Path own_program() {
  return fs::read_symlink("/proc/self/exe");
}

std::string program_file(const std::string& name) {
  return name;
}

Captured capture(const Strings& command, const Environment& environment, int seconds) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw last_error("run", command.front());
  }
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  pid_t child = 0;
  const int failure =
      ::posix_spawn(&child, command.front().c_str(), &actions, nullptr, Argv(command).get(), Argv(environment).get());
  ::posix_spawn_file_actions_destroy(&actions);
  ::close(ends[1]);
  Captured result{127, failure != 0 ? std::generic_category().message(failure) : ""};
  if (failure == 0) {
    if (!read_until_closed(ends[0], seconds, result.output)) {
      ::kill(child, SIGKILL);
    }
    int state = 0;
    ::waitpid(child, &state, 0);
    result.exit_code = WIFEXITED(state) ? WEXITSTATUS(state) : 128 + WTERMSIG(state);
  }
  ::close(ends[0]);
  return result;
}

void hand_over_to(const Strings& command, const Environment& environment) {
  ::umask(users_umask);
  Argv variables(environment);
  char** const before = std::exchange(environ, variables.get());  // execvp searches the PATH in environ.
  ::execvp(command.front().c_str(), Argv(command).get());
  environ = before;
  throw last_error("run", command.front());
}

}  // namespace cudaup::os
