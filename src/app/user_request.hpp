#pragma once

#include "app/context.hpp"
#include "app/settings.hpp"
#include "infer/inference.hpp"
#include "project/lock.hpp"
#include "project/project.hpp"

namespace cudaup {

// Where a word can come from. Each word is taken from the first of these that has it.
enum class Layer : std::uint8_t { flags, inferred, variable, project, user_default };

struct WordSource {
  Layer layer;
  std::string name;  // for messages, such as a file's path
};

// A request as the user gave it, and where each word came from. Nothing about this machine is filled in.
struct UserRequest {
  [[nodiscard]] bool names(const std::string& word) const { return words.contains(word); }
  [[nodiscard]] bool is_from(Layer layer, const std::string& word) const;
  [[nodiscard]] Words words_from(Layer layer) const;
  // Whether any word chooses among releases. Where none does, this machine does.
  [[nodiscard]] bool narrows_release() const;
  // Whether any word says which files a toolkit holds.
  [[nodiscard]] bool names_content() const;
  // Empty where there is no project.
  [[nodiscard]] Path lock_path() const { return project ? project->folder / lock_file : Path(); }

  Words words;
  std::map<std::string, WordSource> sources;
  Request request;
  std::optional<Project> project;
  std::optional<Lock> lock;
  std::optional<Inference> inference;  // from --for
  std::string named_components;        // with --for, those that the flags name
};

enum class WithLock : std::uint8_t { no, yes };

// The last layer that a command reads.
UserRequest read_request(const Words& flags, Layer last, Context& context, WithLock with_lock = WithLock::yes);
// The same for a command that may have a prefix. A prefix takes only its version from the default. One that is being
// used, and not installed, is what it is: it takes only flags, unless it must fit the lock.
UserRequest read_request(const Words& flags, const Settings& settings, Purpose purpose, Context& context);
// From the words of one source alone.
UserRequest request_from(const Words& words, const WordSource& source);

}  // namespace cudaup
