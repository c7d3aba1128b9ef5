#pragma once

#include <functional>

#include "base/text.hpp"
#include "elf/format.hpp"
#include "os/file.hpp"

namespace cudaup::elf {

// An ELF program or library, as the loader sees it.
class Image {
 public:
  // Gives fewer bytes where the file ends, or where no more of it is known.
  using Reader = std::function<std::string(std::uint64_t offset, std::size_t size)>;

  // Empty for anything but 64-bit little-endian ELF. What is passed must outlive the image.
  static std::optional<Image> of(const os::File& file);
  static std::optional<Image> of(std::string_view bytes);
  static std::optional<Image> read_with(Reader reader);
  static Reader reader_of(const os::File& file);
  static Reader reader_of(std::string_view bytes);

  [[nodiscard]] const Header& header() const { return header_; }
  [[nodiscard]] const std::vector<Segment>& segments() const { return segments_; }
  [[nodiscard]] const Segment* segment_with(std::uint64_t address) const;
  // At most 64 MiB, and never past the segment's end.
  [[nodiscard]] std::string read(std::uint64_t address, std::uint64_t size) const;
  // From the dynamic section, which may lie beyond what is known.
  [[nodiscard]] std::optional<std::uint64_t> dynamic_value(std::uint64_t tag) const;
  // As `read`, at the address that the dynamic section gives. Empty where it gives none.
  [[nodiscard]] std::string table(std::uint64_t tag, std::uint64_t size) const;
  // The SONAMEs of the libraries that it needs.
  [[nodiscard]] Strings needed() const;
  [[nodiscard]] std::string soname() const;
  // The folders that it tells the loader to search.
  [[nodiscard]] Strings run_path() const;

 private:
  [[nodiscard]] Strings names_tagged(std::uint64_t tag) const;

  Reader reader_;
  Header header_;
  std::vector<Segment> segments_;
  std::vector<Dynamic> dynamic_;
};

}  // namespace cudaup::elf
