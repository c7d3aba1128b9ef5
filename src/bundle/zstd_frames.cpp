#include "bundle/zstd_frames.hpp"

#include <zstd.h>

#include "base/error.hpp"

namespace cudaup {

ZstdEncoder::ZstdEncoder() : context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!context_) {
    throw std::bad_alloc();
  }
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
}

std::string ZstdEncoder::encode(std::string_view bytes) {
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  const auto size = ZSTD_compress2(context_.get(), frame.data(), frame.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) {
    throw Error(Fault::other, std::string("zstd failed: ") + ZSTD_getErrorName(size));
  }
  frame.resize(size);
  return frame;
}

ZstdDecoder::ZstdDecoder() : context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (!context_) {
    throw std::bad_alloc();
  }
}

void ZstdDecoder::decode(std::string_view frame, std::span<char> output) {
  const auto size = ZSTD_decompressDCtx(context_.get(), output.data(), output.size(), frame.data(), frame.size());
  if (size != output.size()) {
    throw Error(Fault::integrity, ZSTD_isError(size) != 0 ? ZSTD_getErrorName(size) : "a frame is too short");
  }
}

std::string ZstdDecoder::decode_whole(std::string_view frame, std::size_t limit) {
  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > limit) {
    throw Error(Fault::integrity, "a frame's size is unknown or past the limit");
  }
  std::string output(size, '\0');
  decode(frame, output);
  return output;
}

}  // namespace cudaup
