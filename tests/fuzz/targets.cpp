#include "fuzz/targets.hpp"

#include <stdexcept>

#include "base/safe_path.hpp"
#include "base/toml.hpp"
#include "binary/cuda_imports.hpp"
#include "binary/library_search.hpp"
#include "catalog/apt_index.hpp"
#include "catalog/wheel_page.hpp"
#include "catalog/wheels.hpp"
#include "elf/stub.hpp"
#include "elf/table_search.hpp"
#include "matrix/matrix_columns.hpp"
#include "os/files.hpp"
#include "project/lock.hpp"
#include "project/project.hpp"
#include "request/infer/build_text.hpp"
#include "request/infer/git_ignore.hpp"
#include "request/infer/python_packages.hpp"
#include "resolve/request_text.hpp"
#include "resolve/vocabulary.hpp"
#include "ship/requirements.hpp"
#include "ship/shipment.hpp"
#include "unpack/deflate_tail.hpp"
#include "unpack/xz_block.hpp"
#include "unpack/xz_reader.hpp"
#include "unpack/zip_member.hpp"

namespace cudaup::test {
namespace {

void must(bool holds, const char* rule) {
  if (!holds) {
    throw std::logic_error(rule);
  }
}

class Bytes : public ByteSource {
 public:
  explicit Bytes(std::string_view bytes) : bytes_(bytes) {}
  std::size_t read_some(std::uint64_t offset, std::span<char> buffer, const Cancel& /*cancel*/) override {
    return offset < bytes_.size() ? bytes_.copy(buffer.data(), buffer.size(), offset) : 0;
  }
  std::uint64_t complete(const Cancel& /*cancel*/) override { return bytes_.size(); }

 private:
  std::string_view bytes_;
};

void fuzz_versions(std::string_view text) {
  const auto range = VersionRange::parse(text);
  must(VersionRange::parse(range.text()).text() == range.text(), "a range reads back as itself");
}

void fuzz_architectures(std::string_view text) {
  const auto targets = ArchList::parse(text).targets;
  must(targets.empty() || ArchList::parse(cmake_list(targets)).targets == targets, "a list reads back as itself");
}

void fuzz_listings(std::string_view text) {
  for (const auto& label : labels_in_listing(text)) {
    const auto path = ManifestId{"cuda", label.text()}.path();
    must(path.find('/', path.find("redistrib_")) == std::string::npos, "a label stays in its folder");
  }
  for (const auto& [name, entry] : Manifest::parse(text, "cuda").components) {
    const auto* archive = entry.archive_for("linux-x86_64", Version::parse("12.9"));
    must(archive == nullptr || archive->path.find("/../") == std::string::npos, "an archive stays in its mirror");
  }
}

void fuzz_project_files(std::string_view text) {
  const auto tolerate = [](const auto& work) {
    try {
      work();
    } catch (const Error&) {
      // The text is tried as each kind of file.
    }
  };
  tolerate([&] { parse_version_file(text); });
  tolerate([&] { parse_project_file(text); });
  tolerate([&] { Lock::parse(text, "the lock"); });
  tolerate([&] { parse_components(text); });
  tolerate([&] { parse_spec(text); });
  tolerate([&] { Compiler::parse(text); });
  MatrixColumns columns({});
  for (const auto& row : columns.with_lists_expanded(expand_matrix(*matrix_at(Yaml::parse(text), "")))) {
    compact(row_as_json(row));
    as_arguments(columns.read(row).words);
  }
}

void fuzz_xz(std::string_view xz) {
  constexpr std::size_t limit = mebibyte;
  if (const auto ours = decode_with_reader(xz, {limit, 1}, 2).bytes) {
    must(ours == decode_with_liblzma(xz, limit), "what we accept, liblzma decodes to the same bytes");
  }
}

void fuzz_zip(std::string_view zip) {
  constexpr std::size_t limit = mebibyte;
  must(inflate_tail(zip, limit).size() <= limit, "the end of a stream stays within its limit");
  Bytes source(zip);
  read_zip_header(source, 0, Cancel::root());
  std::string buffer(limit, '\0');
  for (const auto& entry : read_zip_directory(source, Cancel::root())) {
    std::atomic<std::uint64_t> consumed = 0;
    must(ZipData(source, entry, consumed, Cancel::root()).read(buffer) <= entry.size,
         "a member is no larger than it says");
  }
}

void fuzz_elf(std::string_view bytes) {
  const auto half = bytes.size() / 2;
  elf::exports_from_ends({std::string(bytes.substr(0, half)), std::string(bytes.substr(half)), bytes.size()},
                         "libx.so.1");
  const auto image = elf::Image::of(bytes);
  if (!image) {
    return;
  }
  std::ignore = std::pair(image->needed(), image->run_path());
  if (const auto exports = elf::exports_of(*image)) {
    const auto stub = elf::make_stub(*exports);
    must(elf::Image::of(stub).value().soname() == exports->soname, "a stub has its library's name");
  }
}

void fuzz_binaries(std::string_view bytes) {
  const auto binary = Binary::read(bytes).value_or(Binary{});
  for (const auto& folder : run_path_folders(binary, "/app")) {
    must(folder.has_root_directory(), "a run path's folder does not depend on the current one");
  }
  for (const auto& import : cuda_imports_of(binary, "app", [](const std::string&) { return false; })) {
    must(import.library.is_cudas() && import.library.stem.starts_with("lib"), "an import of CUDA's names its library");
    std::ignore = import.library.releases();
  }
}

void fuzz_wheels(std::string_view bytes) {
  cuda_major_of(requirements_in(bytes, platforms().front()));
  Bytes source(bytes);
  for (const auto& entry : read_zip_directory(source, Cancel::root())) {
    if (entry.size > mebibyte) {
      return;
    }
    ZipMember member(source, entry, Cancel::root());
    must(member.read(entry.size / 2, mebibyte).size() == entry.size - entry.size / 2, "a member is read to its end");
  }
  requirements_in(Shipment::read_wheel(source, "/site").metadata, platforms().front());
}

void fuzz_others_text(std::string_view text) {
  const auto lines = static_cast<std::size_t>(std::ranges::count(text, '\n') + std::ranges::count(text, '\r')) + 1;
  for (const auto& uses : {uses_in_source(text), read_build_file(text).uses, read_go_file(text).uses}) {
    must(std::ranges::all_of(uses, [&](const Use& use) { return use.line >= 1 && use.line <= lines; }),
         "a use is on a line of its file");
  }
  std::ignore =
      IgnoreRules::with(nullptr, "/top", text)->ignores("/top/src/deep/aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.cu", false);
  cuda_requirements_in(text);
  recorded_version(text, "cuda");
  read_source_file(text, true);
  manifests_of_packages(text, "linux-x86_64");
  try {
    PythonPackage::parse(text, text.size() % 2 == 0 ? PythonPackage::Manager::pip : PythonPackage::Manager::conda);
    parse_toml(text);
  } catch (const Error&) {
    // A refusal is an answer.
  }
  for (const auto& wheel : wheels_on_page(text)) {
    must(wheel.file.find_first_of("/\\") == std::string::npos, "a wheel stays in its folder");
  }
}

}  // namespace

const std::map<std::string, void (*)(std::string_view)>& fuzz_targets() {
  static const std::map<std::string, void (*)(std::string_view)> all{{"versions", fuzz_versions},
                                                                     {"architectures", fuzz_architectures},
                                                                     {"listings", fuzz_listings},
                                                                     {"project-files", fuzz_project_files},
                                                                     {"xz", fuzz_xz},
                                                                     {"zip", fuzz_zip},
                                                                     {"elf", fuzz_elf},
                                                                     {"binaries", fuzz_binaries},
                                                                     {"wheels", fuzz_wheels},
                                                                     {"others-text", fuzz_others_text}};
  return all;
}

Decoded decode_with_reader(std::string_view xz, const XzLimits& limits, std::size_t cores) {
  Bytes source(xz);
  DecodePool pool(cores, 4 * kibibyte);  // Small buffers, so that small files reach the scratch file too.
  XzReader reader(source, limits, pool, os::temporary_beside(fs::temp_directory_path() / "xz"), Cancel::root());
  Decoded result{""};
  try {
    for (auto piece = reader.next(); !piece.empty(); piece = reader.next()) {
      *result.bytes += piece;
    }
  } catch (const Error& error) {
    must(error.fault == Fault::integrity, "bad xz is a fault of integrity");
    result.bytes.reset();
  }
  result.segments = reader.blocks_and_segments().second;
  return result;
}

std::optional<std::string> decode_with_liblzma(std::string_view xz, std::size_t limit) {
  std::string out(limit + 1, '\0');
  std::uint64_t memory = UINT64_MAX;
  std::size_t in_size = 0;
  std::size_t out_size = 0;
  const auto status = lzma_stream_buffer_decode(&memory, LZMA_CONCATENATED, nullptr, as_bytes(xz), &in_size, xz.size(),
                                                reinterpret_cast<std::uint8_t*>(out.data()), &out_size, out.size());
  return status == LZMA_OK ? std::optional(out.substr(0, out_size)) : std::nullopt;
}

}  // namespace cudaup::test
