#pragma once

#include "activate/switching.hpp"

// Code for shells. Whatever a value holds, it stays text.
namespace cudaup {

const Strings& shell_names();
// "pwsh" is powershell, and "sh" is bash. Empty where the name is no shell's.
std::string shell_named(std::string_view spelling);

std::string shell_literal(const std::string& shell, const std::string& text);
std::string shell_script(const std::string& shell, const Assignments& assignments);

// The hook and the completions. `watched` are the files, besides a project's, whose change may switch the toolkit.
std::string shell_init(const std::string& shell, const Path& program, const std::vector<Path>& watched);

}  // namespace cudaup
