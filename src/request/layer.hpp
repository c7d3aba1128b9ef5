#pragma once

#include "resolve/vocabulary.hpp"

namespace cudaup {

// Where a word can come from. Each word is taken from the first of these that has it.
enum class Rank : std::uint8_t { flags, inferred, variable, project, user_default };

struct WordSource {
  Rank rank;
  std::string name;  // for messages, such as a file's path
};

// What one source, or several merged, say of a request.
struct Layer {
  static Layer from(const Words& words, const WordSource& source);
  static Layer from_flags(const Words& words) { return from(words, {Rank::flags, "the command line"}); }

  [[nodiscard]] bool names(WordId word) const { return words.contains(word_with(word).name); }
  [[nodiscard]] bool is_from(Rank rank, WordId word) const { return names(word) && source_of(word).rank == rank; }
  [[nodiscard]] const WordSource& source_of(WordId word) const { return sources.at(word_with(word).name); }
  // Records that the word, whose value is in `request`, is given.
  void note_word(WordId word, const std::string& text, const WordSource& source);
  void forget(WordId word);

  Request request;  // with the values of the words that it names
  Words words;      // their text, for messages and files
  std::map<std::string, WordSource> sources;

  // What --for adds, whichever layer gives `components`.
  std::vector<ComponentRequest> found;
  Strings notes;  // for the plan
};

// The one place where layers meet. The highest comes first. Where two words cannot go together, the higher one stands.
Layer merge(const std::vector<Layer>& layers);

}  // namespace cudaup
