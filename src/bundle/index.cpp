#include "bundle/index.hpp"

#include "bundle/zstd_frames.hpp"
#include "unpack/unpack_limits.hpp"

namespace cudaup {
namespace {

constexpr std::string_view skippable_frame = "\x5c\x2a\x4d\x18";
constexpr std::size_t largest_index = 128 * mebibyte;

void check_layout(const BundleIndex& index) {
  std::uint64_t tar_size = 0;
  std::uint64_t packed_size = 0;
  for (const auto& frame : index.frames) {
    if (frame.size == 0 || frame.size > BundleIndex::largest_frame || frame.packed_size == 0 ||
        frame.packed_size > 2 * BundleIndex::largest_frame) {
      throw Error(Fault::integrity, "a frame's size is out of range");
    }
    tar_size += frame.size;
    packed_size += frame.packed_size;
  }
  if (tar_size > unpacked_limit(packed_size)) {
    throw too_large(unpacked_limit(packed_size));
  }
  if (index.frames.empty() || index.offsets.size() != index.files.size()) {
    throw Error(Fault::integrity, "it does not place every file");
  }
  if (index.receipt.selection.uses_an_environment() || std::ranges::any_of(index.files, &FileRecord::is_outside_link)) {
    throw Error(Fault::integrity, "it links to files outside it");
  }
  PathSet paths;
  paths.add(records_folder);
  paths.add("version.json");
  std::uint64_t end = 0;
  for (std::size_t i = 0; i < index.files.size(); ++i) {
    const auto offset = index.offsets[i];
    if (offset < end || offset >= tar_size || index.files[i].size > tar_size - offset) {
      throw Error(Fault::integrity, quote(index.files[i].path) + " lies outside the archive or over another file");
    }
    paths.add(index.files[i].path);
    end = offset + index.files[i].size;
  }
}

}  // namespace

Error damaged_bundle(const std::string& cause) {
  return Error(Fault::integrity, "the bundle is damaged", "fetch it again, or make it anew with `cudaup bundle`")
      .because(cause);
}

std::size_t BundleIndex::size_after(std::string_view header) {
  if (!header.starts_with(skippable_frame)) {
    throw damaged_bundle("it does not start with the index that `cudaup bundle` writes");
  }
  const auto size = little_endian(header.substr(skippable_frame.size(), header_size - skippable_frame.size()));
  if (size == 0 || size > largest_index) {
    throw damaged_bundle("its index is empty or larger than the limit of 128 MiB");
  }
  return size;
}

BundleIndex BundleIndex::read(std::string_view packed) {
  try {
    const auto text = ZstdDecoder().decode_whole(packed, largest_index);
    const auto line_end = text.find('\n');
    const Json json = parse_json(std::string_view(text).substr(0, line_end));
    const auto read_frame = [](const Json& pair) {
      return Frame{pair.at(0).get<std::uint32_t>(), pair.at(1).get<std::uint32_t>()};
    };
    BundleIndex index{Receipt::from_json(json), read_file_list(std::string_view(text).substr(line_end + 1)),
                      json.at("offsets").get<std::vector<std::uint64_t>>(), map_to(json.at("frames"), read_frame)};
    check_layout(index);
    return index;
  } catch (const std::exception&) {
    const auto error = Error::current().within("its index cannot be used");
    throw error.detail == Detail::newer_format ? error.within("cannot read the bundle")
                                               : damaged_bundle(error.summary());
  }
}

std::string BundleIndex::write() const {
  Json json = receipt.to_json();
  json["offsets"] = offsets;
  json["frames"] = map_to(frames, [](const Frame& frame) { return Json{frame.packed_size, frame.size}; });
  const auto packed = ZstdEncoder().encode(compact(json) + "\n" + write_file_list(files));
  std::string header(skippable_frame);
  for (auto size = packed.size(); header.size() < header_size; size /= 256) {
    header += static_cast<char>(size % 256);
  }
  return header + packed;
}

}  // namespace cudaup
