#pragma once

#include <memory>
#include <span>

#include "base/text.hpp"

namespace cudaup {

// One stretch of a download that passes through a ring in memory. Only its latest bytes can be read.
class Bypass {
 public:
  static constexpr std::size_t capacity = 8 * mebibyte;

  explicit Bypass(std::uint64_t begin) : begin_(begin), ring_(new char[capacity]) {}

  [[nodiscard]] std::uint64_t begin() const { return begin_; }

  void write(std::uint64_t offset, std::string_view bytes) const {
    const auto first = bytes.copy(ring_.get() + offset % capacity, capacity - offset % capacity);
    bytes.substr(first).copy(ring_.get(), capacity);
  }

  // Up to where the ring wraps.
  [[nodiscard]] std::size_t read(std::uint64_t offset, std::span<char> buffer) const {
    return std::string_view(ring_.get(), capacity).copy(buffer.data(), buffer.size(), offset % capacity);
  }

 private:
  std::uint64_t begin_;
  std::unique_ptr<char[]> ring_;  // NOLINT(modernize-avoid-c-arrays): a vector would clear it
};

}  // namespace cudaup
