#include "unpack/installer_payload.hpp"

#include "catalog/installers.hpp"
#include "unpack/xz_block.hpp"

namespace cudaup {
namespace {

std::string read_start(ByteSource& source, std::size_t size, const Cancel& cancel) {
  std::string start(size, '\0');
  start.resize(source.read(0, start, cancel));
  return start;
}

std::string_view take_folder(std::string_view& path) {
  const auto slash = path.find('/');
  const auto folder = slash == std::string_view::npos ? "" : path.substr(0, slash);
  path.remove_prefix(slash + 1);
  return folder;
}

}  // namespace

std::uint64_t find_makeself_payload(ByteSource& source, const Cancel& cancel) {
  // makeself's versions count their header lines in different ways. In all of them the script is text and gzip
  // starts the line after it.
  const auto at = read_start(source, mebibyte, cancel).find("\n\x1f\x8b\x08");
  if (at == std::string::npos) {
    throw Error(Fault::integrity, "it is not a makeself installer with a gzip payload");
  }
  return at + 1;
}

std::uint64_t find_seven_zip_payload(ByteSource& source, const Cancel& cancel) {
  constexpr std::string_view signature = "7z\xbc\xaf\x27\x1c";
  constexpr std::size_t header_size = 32;
  const auto start = read_start(source, 16 * mebibyte, cancel);
  // The extractor in front holds the signature as a constant, so only one whose header passes its CRC counts.
  for (auto at = start.find(signature); at < start.size() && at + header_size <= start.size();
       at = start.find(signature, at + 1)) {
    if (lzma_crc32(as_bytes(start) + at + 12, header_size - 12, 0) == little_endian(start.substr(at + 8, 4))) {
      return at;
    }
  }
  throw Error(Fault::integrity, "it is not an installer with a 7z payload");
}

Place installer_licence() {
  return {"eula", "LICENSE"};
}

Router installer_router(bool is_run, const Strings& also) {
  return [=](std::string_view path) -> std::optional<Place> {
    take_prefix(path, "./");
    if (is_run && !take_prefix(path, "builds/")) {
      return std::nullopt;
    }
    const auto& facts = installer_facts();
    if (path == facts.licence) {
      return installer_licence();
    }
    std::string component(take_folder(path));
    if (const auto renamed = facts.folders.find(component); renamed != facts.folders.end()) {
      component = renamed->second;
    } else if (facts.flat_folders.contains(component)) {
      return Place{facts.flat_folders.at(component), std::string(path)};
    }
    const bool is_kept = contains(facts.components, component) &&
                         (contains(also, component) || !contains(facts.kept_only_on_request, component));
    // On Windows a component's folder holds sub-packages, which are merged. Each carries its own notes for the
    // installer.
    if (!is_kept || (!is_run && (take_folder(path).empty() || path.find('/') == std::string_view::npos) &&
                     !component.starts_with("nsight"))) {
      return std::nullopt;
    }
    return Place{component, std::string(path)};
  };
}

}  // namespace cudaup
