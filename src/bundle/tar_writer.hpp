#pragma once

#include <functional>
#include <memory>

#include "unpack/file_list.hpp"

struct archive;

namespace cudaup {

// Writes tar with nothing in it that depends on who made it or when.
class TarWriter {
 public:
  // Each byte reaches `output` as soon as it is made. `modified` takes the place of the files' own times.
  TarWriter(std::optional<std::int64_t> modified, std::function<void(std::string_view)> output);
  TarWriter(const TarWriter&) = delete;
  TarWriter& operator=(const TarWriter&) = delete;
  ~TarWriter();

  void add_folder(const std::string& path);
  // Writes the header. The content follows through `write`.
  void add(const FileRecord& file);
  void write(std::string_view bytes);
  void finish();

 private:
  void add_entry(const std::string& path, unsigned type, const FileRecord& file);
  void check(std::int64_t status) const;

  std::optional<std::int64_t> modified_;
  std::function<void(std::string_view)> output_;
  std::exception_ptr failure_;
  std::unique_ptr<archive, int (*)(archive*)> handle_;
};

}  // namespace cudaup
