#pragma once

#include <memory>
#include <span>
#include <string>

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

// Single zstd frames, each with its size and a checksum. One object serves one thread.
namespace cudaup {

class ZstdEncoder {
 public:
  ZstdEncoder();
  std::string encode(std::string_view bytes);

 private:
  std::unique_ptr<ZSTD_CCtx_s, std::size_t (*)(ZSTD_CCtx_s*)> context_;
};

// Damage is Fault::integrity.
class ZstdDecoder {
 public:
  ZstdDecoder();
  // The frame must fill `output` exactly.
  void decode(std::string_view frame, std::span<char> output);
  std::string decode_whole(std::string_view frame, std::size_t limit);

 private:
  std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> context_;
};

}  // namespace cudaup
