#pragma once

#include "unpack/buffer.hpp"
#include "unpack/memory_budget.hpp"

namespace cudaup {

// What the archives of one install share, so that memory depends neither on the archives nor, past a point, on the
// cores.
class DecodePool {
 public:
  explicit DecodePool(std::size_t cores, std::size_t buffer_size = mebibyte)
      : buffers(buffer_size), memory(memory_for_decoding()), places_ahead(cores), cores_(cores) {}

  [[nodiscard]] std::size_t cores() const { return cores_; }

  BufferPool buffers;
  Budget memory;
  Budget places_ahead;  // for segments that are decoded before their turn

 private:
  std::size_t cores_;
};

}  // namespace cudaup
