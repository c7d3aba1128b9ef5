#include "bundle/tar_writer.hpp"

#include <archive.h>
#include <archive_entry.h>

#include "base/error.hpp"
#include "base/safe_path.hpp"
#include "os/machine.hpp"

namespace cudaup {

TarWriter::TarWriter(std::optional<std::int64_t> modified, std::function<void(std::string_view)> output)
    : modified_(modified), output_(std::move(output)), handle_(archive_write_new(), archive_write_free) {
  os::use_utf8_in_this_thread();
  archive_write_set_format_gnutar(handle_.get());
  archive_write_set_bytes_per_block(handle_.get(), 0);
  const auto write = [](archive*, void* self, const void* data, std::size_t size) -> la_ssize_t {
    auto& writer = *static_cast<TarWriter*>(self);
    try {
      writer.output_({static_cast<const char*>(data), size});
      return static_cast<la_ssize_t>(size);
    } catch (...) {
      writer.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  };
  check(archive_write_open(handle_.get(), this, nullptr, write, nullptr));
}

TarWriter::~TarWriter() {
  output_ = [](std::string_view /*padding of an abandoned archive*/) {};
}

void TarWriter::add_folder(const std::string& path) {
  add_entry(path, AE_IFDIR, {.executable = true});
}

void TarWriter::add(const FileRecord& file) {
  add_entry(file.path, file.link ? AE_IFLNK : AE_IFREG, file);
}

void TarWriter::add_entry(const std::string& path, unsigned type, const FileRecord& file) {
  const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(), archive_entry_free);
  archive_entry_set_pathname(entry.get(), path.c_str());
  archive_entry_set_filetype(entry.get(), type);
  archive_entry_set_perm(entry.get(), file.link ? 0777 : file.executable ? 0755 : 0644);
  archive_entry_set_size(entry.get(), static_cast<la_int64_t>(file.size));
  archive_entry_set_mtime(entry.get(), modified_.value_or(file.modified.value_or(0)), 0);
  if (file.link) {
    archive_entry_set_symlink(entry.get(), link_target(path, *file.link).c_str());
  }
  check(archive_write_header(handle_.get(), entry.get()));
}

void TarWriter::write(std::string_view bytes) {
  check(archive_write_data(handle_.get(), bytes.data(), bytes.size()));
}

void TarWriter::finish() {
  check(archive_write_close(handle_.get()));
}

void TarWriter::check(std::int64_t status) const {
  if (failure_) {
    std::rethrow_exception(failure_);
  }
  if (status < ARCHIVE_WARN) {
    throw Error(Fault::other, "cannot write tar").because(archive_error_string(handle_.get()));
  }
}

}  // namespace cudaup
