#pragma once

#include <cstdint>

#include "base/text.hpp"

namespace cudaup {

// Which of one component's files are wanted or held. The licence always comes.
struct Contents {
  enum class Shared : std::uint8_t { none, stubs, real };

  static Contents usual() { return {}; }
  static Contents everything() { return {.static_libraries = true}; }
  static Contents link_only() { return {.shared = Shared::stubs}; }
  static Contents runtime_only() { return {.headers = false}; }
  // Reads what `text` wrote.
  static Contents parse(std::string_view text);

  [[nodiscard]] bool has_stubs() const { return shared == Shared::stubs; }
  // Whether these files serve wherever `wanted` would. A real library serves for its stub.
  [[nodiscard]] bool covers(const Contents& wanted) const;
  // The least that covers both.
  [[nodiscard]] Contents merged(const Contents& other) const;
  // What an archive must yield to give these: stubs are made from the real libraries.
  [[nodiscard]] Contents before_stubs() const;
  // Such as "headers static shared".
  [[nodiscard]] std::string text() const;
  // The filter that asks for these, such as "link-only". Empty for the usual contents.
  [[nodiscard]] std::string filter_name() const;
  bool operator==(const Contents&) const = default;

  bool headers = true;  // with all else that is no library, such as programs and pkg-config files
  bool static_libraries = false;
  Shared shared = Shared::real;
  // Where not empty, only these shared libraries are kept, and those that they load. By stem, and sorted.
  Strings loaded_from;
};

}  // namespace cudaup
