#pragma once

#include <lzma.h>

#include <array>
#include <string_view>

#include "base/error.hpp"

// What the walker and the decoders share of liblzma.
namespace cudaup {

// The first byte of an LZMA2 chunk.
namespace lzma2 {
constexpr unsigned end_of_block = 0x00;
constexpr unsigned stored_with_new_dictionary = 0x01;
constexpr unsigned stored = 0x02;
constexpr unsigned compressed = 0x80;
constexpr unsigned with_new_state = 0xa0;
constexpr unsigned with_new_properties = 0xc0;
constexpr unsigned with_new_dictionary = 0xe0;
constexpr unsigned size_bits = 0x1f;
constexpr unsigned stored_header_size = 3;
}  // namespace lzma2

inline const std::uint8_t* as_bytes(std::string_view text) {
  return reinterpret_cast<const std::uint8_t*>(text.data());
}

inline Error bad_xz(const std::string& cause) {
  return Error(Fault::integrity, "its xz data is damaged", "tell whoever runs the mirror").because(cause);
}

// A parsed block header, which owns its filters' options.
class XzBlock {
 public:
  XzBlock(std::string_view header, int check) {
    block.version = 1;
    block.header_size = static_cast<std::uint32_t>(header.size());
    block.check = static_cast<lzma_check>(check);
    block.filters = filters.data();
    if (lzma_block_header_decode(&block, nullptr, as_bytes(header)) != LZMA_OK) {
      throw bad_xz("a block's header cannot be read");
    }
  }
  XzBlock(const XzBlock&) = delete;
  XzBlock& operator=(const XzBlock&) = delete;
  ~XzBlock() { lzma_filters_free(filters.data(), nullptr); }

  lzma_block block{};
  std::array<lzma_filter, LZMA_FILTERS_MAX + 1> filters{};
};

}  // namespace cudaup
