#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/text.hpp"
#include "os/file.hpp"

namespace cudaup::os {

using Environment = std::map<std::string, std::string>;

// Sets the process up, and gives its arguments in UTF-8, without the program's name.
Strings start(int argc, char** argv);
// From now on Ctrl-C requests Cancel::root(), and only a second one kills the process.
void catch_interrupts();
// Dies of the signal that was caught, if any, so that a calling shell stops too.
void pass_interrupt_on();

// Empty where the variable is unset or empty.
std::optional<std::string> variable(const std::string& name);
Environment environment();
// The name as an Environment has it: in upper case where the system ignores case.
std::string variable_key(const std::string& name);
// Between the folders in PATH.
char list_separator();
// The variables that Windows keeps for the user's future programs; there are none elsewhere. No value deletes one.
void set_user_variable(const std::string& name, const std::optional<std::string>& value);
Environment user_environment();
// Tells running programs, such as Explorer, to read them again.
void announce_user_variables();

std::uint64_t own_process_id();
bool process_exists(std::uint64_t id);
Path own_program();
// "nvcc" as a file name on this system.
std::string program_file(const std::string& name);
// Searches the absolute folders of a PATH value; a relative one would let the current folder choose the program.
std::optional<Path> find_program(const std::string& name, const std::string& search_path);

struct Captured {
  int exit_code;
  std::string output;  // stdout and stderr together
};
// `command[0]` is a path. The program is killed after `seconds`; one that cannot start exits 127.
Captured capture(const Strings& command, const Environment& environment, int seconds);
// Hands over to a program, whose exit code becomes this process's. Throws only where it cannot start.
[[noreturn]] void hand_over_to(const Strings& command, const Environment& environment);

}  // namespace cudaup::os
