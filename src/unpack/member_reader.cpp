#include "unpack/member_reader.hpp"

#include <archive.h>
#include <archive_entry.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "os/machine.hpp"

namespace cudaup {
namespace {

std::string text_of(archive_entry* entry, const char* (*in_utf8)(archive_entry*), const char* (*raw)(archive_entry*)) {
  const char* text = raw(entry);
  if (text == nullptr || std::ranges::any_of(std::string_view(text), [](char c) { return c < 0x20 || c > 0x7e; })) {
    const char* converted = in_utf8(entry);
    text = converted != nullptr ? converted : text;
  }
  return text != nullptr ? text : "";
}

}  // namespace

MemberReader::MemberReader(std::function<std::string_view()> next_piece)
    : handle_(archive_read_new(), archive_read_free), next_piece_(std::move(next_piece)) {
  archive_read_support_format_tar(handle_.get());
  open();
}

MemberReader::MemberReader(MemberData& outer) : handle_(archive_read_new(), archive_read_free), buffer_(64 * kibibyte) {
  next_piece_ = [&] { return std::string_view(buffer_.data(), outer.read(buffer_)); };
  archive_read_support_filter_xz(handle_.get());
  archive_read_support_filter_zstd(handle_.get());
  archive_read_support_filter_gzip(handle_.get());
  archive_read_support_format_tar(handle_.get());
  open();
}

MemberReader::MemberReader(Format format, ByteSource& source, std::uint64_t begin, std::atomic<std::uint64_t>& consumed,
                           const Cancel& cancel)
    : handle_(archive_read_new(), archive_read_free), buffer_(64 * kibibyte) {
  next_piece_ = [&, begin] {
    cancel.check();
    const auto count = source.read_some(begin + position_, buffer_, cancel);
    position_ += count;
    consumed += count;
    return std::string_view(buffer_.data(), count);
  };
  if (format == Format::tar_gz) {
    archive_read_support_filter_gzip(handle_.get());
    archive_read_support_format_tar(handle_.get());
  } else if (format == Format::ar) {
    archive_read_support_format_ar(handle_.get());
  } else {
    seek_ = [this, size = source.complete(cancel) - begin](std::int64_t offset, int whence) {
      const auto base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? position_ : size;
      position_ = std::min(base + static_cast<std::uint64_t>(offset), size);
      return static_cast<std::int64_t>(position_);
    };
    archive_read_support_format_7zip(handle_.get());
    archive_read_set_seek_callback(handle_.get(),
                                   [](archive*, void* self, la_int64_t offset, int whence) -> la_int64_t {
                                     return static_cast<MemberReader*>(self)->seek_(offset, whence);
                                   });
    archive_read_set_skip_callback(handle_.get(), [](archive*, void* self, la_int64_t count) -> la_int64_t {
      auto& reader = *static_cast<MemberReader*>(self);
      const auto before = static_cast<la_int64_t>(reader.position_);
      return reader.seek_(count, SEEK_CUR) - before;
    });
  }
  open();
}

MemberReader::~MemberReader() = default;

void MemberReader::open() {
  os::use_utf8_in_this_thread();
  archive_read_set_callback_data(handle_.get(), this);
  archive_read_set_read_callback(handle_.get(), [](archive*, void* self, const void** data) -> la_ssize_t {
    auto& reader = *static_cast<MemberReader*>(self);
    try {
      const auto piece = reader.next_piece_();
      *data = piece.data();
      return static_cast<la_ssize_t>(piece.size());
    } catch (...) {
      reader.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  });
  check(archive_read_open1(handle_.get()));
}

void MemberReader::check(int status) const {
  if (failure_) {
    std::rethrow_exception(failure_);
  }
  if (status < ARCHIVE_OK) {
    const char* reason = archive_error_string(handle_.get());
    throw unsound_archive(reason != nullptr ? reason : "it ends early");
  }
}

std::optional<Member> MemberReader::next() {
  using enum Member::Type;
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(handle_.get(), &entry);
  check(status == ARCHIVE_WARN ? ARCHIVE_OK : status);  // It warns of names that the locale cannot spell.
  if (status == ARCHIVE_EOF) {
    return std::nullopt;
  }
  in_member_ = 0;
  unread_ = {};
  const auto same_as = text_of(entry, archive_entry_hardlink_utf8, archive_entry_hardlink);
  auto member = Member::describe(text_of(entry, archive_entry_pathname_utf8, archive_entry_pathname),
                                 same_as.empty() ? archive_entry_mode(entry) : mode_of_file | archive_entry_perm(entry),
                                 static_cast<std::uint64_t>(archive_entry_size(entry)));
  member.modified = std::max<std::int64_t>(archive_entry_mtime(entry), 0);
  member.type = same_as.empty() ? member.type : hard_link;
  member.target = member.type == link ? text_of(entry, archive_entry_symlink_utf8, archive_entry_symlink) : same_as;
  return member;
}

std::size_t MemberReader::read(std::span<char> buffer) {
  std::size_t filled = 0;
  while (filled < buffer.size()) {
    unread_ = unread_.empty() ? next_block() : unread_;
    if (unread_.empty()) {
      break;
    }
    const auto count = unread_.copy(buffer.data() + filled, buffer.size() - filled);
    unread_.remove_prefix(count);
    filled += count;
  }
  return filled;
}

std::string_view MemberReader::next_block() {
  const void* data = nullptr;
  std::size_t size = 0;
  la_int64_t offset = 0;
  while (size == 0) {
    const int status = archive_read_data_block(handle_.get(), &data, &size, &offset);
    check(status);
    if (status == ARCHIVE_EOF) {
      return {};
    }
  }
  if (static_cast<std::uint64_t>(offset) != std::exchange(in_member_, in_member_ + size)) {
    throw refused_content("it holds a sparse file");
  }
  return {static_cast<const char*>(data), size};
}

}  // namespace cudaup
