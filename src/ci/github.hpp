#pragma once

#include "activate/switching.hpp"

// The GitHub runner's protocol. Whatever a value holds, it stays text.
namespace cudaup::github {

// One entry of GITHUB_ENV or GITHUB_OUTPUT.
std::string entry(const std::string& name, const std::string& value);
// A workflow command, such as ::error title=...::message.
std::string command(const std::string& name, const std::string& message, const std::string& title = {});
// For a cell of a Markdown table in the job summary.
std::string cell(const std::string& text);

struct Files {
  std::string env;
  std::string path;
};
// With no note, no earlier activation is taken back, and this one cannot be.
enum class Note : std::uint8_t { kept, none };
Files activation_files(const Activation& activation, os::Environment environment, Note note = Note::kept);

// Appends to the file that this variable names. False outside a workflow, where it is not set.
bool append(const std::string& variable, std::string_view text);

}  // namespace cudaup::github
