#include "base/text.hpp"
#include "fuzz/targets.hpp"
#include "unit/support.hpp"
#include "unpack/xz_block.hpp"

namespace cudaup::test {
namespace {

constexpr std::size_t most_bytes = 8 * mebibyte;

// Text, zeros, noise and echoes, as in a library full of compressed kernels.
std::string mixed_data(Chance& chance) {
  std::string data;
  for (auto parts = 8 + chance.below(10); parts > 0; --parts) {
    const auto end = data.size() + 1 + chance.below(250 * kibibyte);
    const auto kind = chance.below(7);
    const std::string word(1 + chance.below(5), static_cast<char>(chance.below(256)));
    while (data.size() < end) {
      if (kind == 0) {
        data += chance.one_in(2) ? word : word + "!";
      } else if (kind == 1 || kind == 3) {
        data.append(100, '\0');
      } else if (kind == 2 && data.size() > 100'000) {
        data += data.substr(data.size() - 1 - chance.below(100'000), 300);
      } else {
        data += static_cast<char>(chance.below(256));
      }
    }
  }
  return data;
}

std::string encode(std::string_view data, Chance& chance) {
  lzma_options_lzma options{};
  lzma_lzma_preset(&options, 6);
  options.dict_size = chance.pick(std::array{4096U, 65536U, 131072U, 131072U, 196608U});
  options.lp = chance.pick(std::array{0U, 1U});
  options.pb = chance.pick(std::array{0U, 2U, 4U});
  std::array<lzma_filter, 2> filters{{{LZMA_FILTER_LZMA2, &options}, {LZMA_VLI_UNKNOWN, nullptr}}};
  std::string xz(lzma_stream_buffer_bound(data.size()), '\0');
  std::size_t size = 0;
  const auto check = chance.pick(std::array{LZMA_CHECK_CRC32, LZMA_CHECK_CRC64, LZMA_CHECK_SHA256});
  REQUIRE(lzma_stream_buffer_encode(filters.data(), check, nullptr, as_bytes(data), data.size(),
                                    reinterpret_cast<std::uint8_t*>(xz.data()), &size, xz.size()) == LZMA_OK);
  return xz.substr(0, size);
}

}  // namespace

TEST_CASE("property: however a block is split, the bytes are the plain decoder's") {
  Chance chance(3);
  int exact_splits = 0;
  for (int i = 0; i < 16; ++i) {
    const auto data = mixed_data(chance);
    const auto xz = encode(data, chance) + (chance.one_in(3) ? std::string(4, '\0') + encode("more", chance) : "");
    const auto plain = decode_with_liblzma(xz, most_bytes);
    REQUIRE(plain.value().starts_with(data));
    const auto exact = decode_with_reader(xz, {most_bytes, 1}, 1 + chance.below(4));
    REQUIRE((exact.bytes == plain));
    exact_splits += exact.segments > 2 ? 1 : 0;
  }
  CHECK(exact_splits >= 3);
}

TEST_CASE("property: damage anywhere in a split block is noticed") {
  Chance chance(4);
  const auto whole = encode(mixed_data(chance), chance);
  for (std::size_t i = 0; i < 60; ++i) {
    auto xz = whole;
    const auto at = i < 15 ? i * 2 : i < 35 ? xz.size() - (i - 14) * 2 : chance.below(xz.size());
    xz[at] = static_cast<char>(xz[at] ^ 1);
    CAPTURE(at);
    REQUIRE_FALSE(decode_with_reader(xz, {most_bytes, 1}, 2).bytes.has_value());
  }
}

}  // namespace cudaup::test
