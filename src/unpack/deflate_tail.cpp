#include "unpack/deflate_tail.hpp"

#include <zlib.h>

#include <array>
#include <memory>
#include <optional>

#include "base/text.hpp"

namespace cudaup {
namespace {

std::uint64_t bits_at(std::string_view bytes, std::size_t bit) {
  return little_endian(bytes.substr(bit / 8, 8)) >> (bit % 8);
}

// Whether a block with its own codes could start here: its counts are in range, and its first code is complete.
bool may_start_block(std::string_view bytes, std::size_t bit) {
  constexpr unsigned most_codes = 29;
  constexpr unsigned header_bits = 17;
  constexpr unsigned complete = 128;
  const auto header = bits_at(bytes, bit);
  if (((header >> 1U) & 3U) != 2 || ((header >> 3U) & 31U) > most_codes || ((header >> 8U) & 31U) > most_codes) {
    return false;
  }
  const auto lengths = bits_at(bytes, bit + header_bits);
  unsigned used = 0;
  for (unsigned i = 0; i < ((header >> 13U) & 15U) + 4; ++i) {
    const auto length = (lengths >> (3 * i)) & 7U;
    used += length == 0 ? 0 : complete >> length;
  }
  return used == complete;
}

// Empty unless the stream ends with the last byte. zlib, as only it documents how to start within a byte.
std::optional<std::string> inflate_from(std::string_view bytes, std::size_t bit, std::size_t limit) {
  static constexpr std::array<Bytef, 32 * kibibyte> unknown_window{};
  z_stream stream{};
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);
  inflateSetDictionary(&stream, unknown_window.data(), unknown_window.size());
  inflatePrime(&stream, static_cast<int>(8 - bit % 8),
               static_cast<int>(static_cast<unsigned char>(bytes[bit / 8]) >> (bit % 8)));
  bytes.remove_prefix(bit / 8 + 1);
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  std::string decoded;
  int status = Z_OK;
  while (status == Z_OK && decoded.size() < limit) {
    decoded.resize(2 * stream.total_out + kibibyte);
    stream.next_out = reinterpret_cast<Bytef*>(decoded.data()) + stream.total_out;
    stream.avail_out = static_cast<uInt>(decoded.size() - stream.total_out);
    status = inflate(&stream, Z_NO_FLUSH);
  }
  decoded.resize(stream.total_out);
  if (status == Z_OK) {
    return "";
  }
  return status == Z_STREAM_END && stream.avail_in == 0 ? std::optional(std::move(decoded)) : std::nullopt;
}

}  // namespace

std::string inflate_tail(std::string_view packed_end, std::size_t limit) {
  constexpr std::size_t shortest_block = 12;
  int tries_left = 5000;  // About one place in a thousand passes for a start.
  for (std::size_t bit = 0; bit / 8 + shortest_block < packed_end.size() && tries_left > 0; ++bit) {
    if (may_start_block(packed_end, bit)) {
      --tries_left;
      if (auto decoded = inflate_from(packed_end, bit, limit)) {
        return std::move(*decoded);
      }
    }
  }
  return "";
}

}  // namespace cudaup
