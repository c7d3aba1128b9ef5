#pragma once

#include "base/yaml.hpp"
#include "os/file.hpp"
#include "resolve/vocabulary.hpp"

namespace cudaup {

inline const std::string project_file = "cudaup.yaml";
inline const std::string project_file_variant = "cudaup.yml";
inline const std::string version_file = ".cuda-version";
inline const std::string lock_file = "cudaup.lock";

// The nearest folder, from here up, that has any of those files.
struct Project {
  static std::optional<Project> find(const Path& start);
  // What the files in this very folder say.
  static Project in(const Path& folder);

  Path folder;
  Words words;
  Path words_file;   // cudaup.yaml, by either name, whether or not it exists
  Path cuda_source;  // the file that gave the `cuda` word
};

constexpr std::size_t largest_user_file = mebibyte;

// Empty where there is no such file. Anything but a regular file is refused, as a pipe could block for ever.
std::optional<std::string> read_project_file(const Path& path, std::size_t limit = largest_user_file);

// Failures are Fault::input and name the line.
Words parse_project_file(std::string_view text);
std::string parse_version_file(std::string_view text);
// A YAML scalar, or a list of them, as the word's text.
std::string word_text(const Word& word, const Yaml& value);

}  // namespace cudaup
