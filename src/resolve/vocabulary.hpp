#pragma once

#include "resolve/request.hpp"
#include "resolve/words.hpp"

namespace cudaup {

// In the order of `vocabulary()`.
enum class WordId : std::uint8_t {
  cuda,
  components,
  without,
  arch,
  host_compiler,
  allow_unsupported_compiler,
  fetch_compiler,
  standard,
  driver,
  glibc,
  pick,
  platform,
  platforms,
  target,
  static_libraries,
  no_static,
  runtime_only,
  link_only,
  source,
  library_path,
  compat,
};

// All that cudaup knows about one word of a request.
struct Word {
  enum class Kind : std::uint8_t { text, list, flag };

  // For a word that can stand in a conflict. It makes one demand, or one for each item of its list.
  struct Demands {
    int firmness = 0;  // a suggestion gives up the least firm first
    Strings (*describe)(const Request&) = nullptr;
    void (*give_up)(Request&, std::size_t demand) = nullptr;
    std::string (*spell)(const Request&) = nullptr;  // as it would be typed; empty where it demands nothing
  };

  WordId id;
  std::string name;
  Kind kind;
  std::string placeholder;
  std::string help;
  void (*parse)(std::string_view text, Request&);
  // Takes over the values that `parse` sets.
  void (*copy)(const Request& from, Request& to);
  // Whether giving this word chooses among releases, so that the machine need not.
  bool (*narrows_release)(const Request&) = nullptr;
  // Whether its value, such as `auto`, means something only on the machine that it is used on.
  bool (*asks_machine)(const Request&) = nullptr;
  Demands demands;
};

const std::vector<Word>& vocabulary();
const Word& word_with(WordId id);
// Takes any spelling that folds to its name. Null where there is no such word.
const Word* find_word(std::string_view spelling);

Error not_a_driver(std::string_view text);

}  // namespace cudaup
