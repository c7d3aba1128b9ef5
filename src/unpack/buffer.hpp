#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <new>
#include <span>
#include <string_view>
#include <vector>

#include "os/file.hpp"

namespace cudaup {

// Memory that is fit for unbuffered writes. It is not cleared, so pages that are never used cost nothing.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) : data_(static_cast<char*>(::operator new(size, alignment))), size_(size) {}

  [[nodiscard]] char* data() const { return data_.get(); }
  [[nodiscard]] std::span<char> all() const { return {data_.get(), size_}; }
  [[nodiscard]] std::string_view first(std::size_t count) const { return {data_.get(), count}; }
  explicit operator bool() const { return data_ != nullptr; }

 private:
  static constexpr std::align_val_t alignment{os::File::unbuffered_alignment};
  struct Free {
    void operator()(char* data) const noexcept { ::operator delete(data, alignment); }
  };

  std::unique_ptr<char, Free> data_;
  std::size_t size_ = 0;
};

// Memory that is used again, as fresh memory costs a page fault for every 4 KiB.
template <class Memory>
class Spares {
 public:
  // Empty where there is none.
  Memory take() {
    const std::lock_guard lock(mutex_);
    if (spares_.empty()) {
      return {};
    }
    Memory memory = std::move(spares_.back());
    spares_.pop_back();
    return memory;
  }

  void give_back(Memory memory) {
    const std::lock_guard lock(mutex_);
    spares_.push_back(std::move(memory));
  }

 private:
  std::mutex mutex_;
  std::vector<Memory> spares_;
};

class BufferPool {
 public:
  explicit BufferPool(std::size_t buffer_size) : buffer_size_(buffer_size) {}

  Buffer take() {
    auto spare = spares_.take();
    return spare ? std::move(spare) : Buffer(buffer_size_);
  }

  void give_back(Buffer buffer) {
    if (buffer) {
      spares_.give_back(std::move(buffer));
    }
  }

 private:
  std::size_t buffer_size_;
  Spares<Buffer> spares_;
};

// Ends an unbuffered file with the first `size` bytes of the buffer. Only whole pages can be written, so the last one
// is filled up and then cut off.
inline void write_tail(const os::File& file, std::uint64_t offset, const Buffer& buffer, std::size_t size) {
  constexpr auto page = os::File::unbuffered_alignment;
  const auto whole_pages = (size + page - 1) / page * page;
  std::fill(buffer.data() + size, buffer.data() + whole_pages, '\0');
  file.write_at(offset, buffer.first(whole_pages));
  file.resize(offset + size);
}

}  // namespace cudaup
