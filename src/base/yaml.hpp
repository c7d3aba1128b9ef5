#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace cudaup {

// A YAML value with anchors and merge keys resolved. Scalars stay text, so 12.10 is never 12.1.
struct Yaml {
  using Node = std::shared_ptr<const Yaml>;
  enum class Kind : std::uint8_t { scalar, list, map };
  struct Member {
    std::string key;
    std::size_t line;
    Node value;
  };

  // The one document; a null scalar where the text has none. Failures are Fault::input and name the line.
  static Node parse(std::string_view text);

  [[nodiscard]] Node find(std::string_view key) const;
  [[nodiscard]] bool is_null() const;

  Kind kind = Kind::scalar;
  std::string text;
  bool quoted = false;
  std::vector<Node> items;
  std::vector<Member> members;
  std::size_t line = 1;
  // The values in this one and their deepest nesting, with aliases expanded.
  std::size_t weight = 1;
  std::size_t height = 1;
};

}  // namespace cudaup
