#include "ship/shipment.hpp"

#include "base/parallel.hpp"
#include "os/files.hpp"
#include "os/machine.hpp"
#include "request/infer/folder_walk.hpp"
#include "unpack/unpack_limits.hpp"
#include "unpack/zip_member.hpp"

namespace cudaup {
namespace {

constexpr std::uint64_t largest_wheel_text = 4 * mebibyte;

// As pip lays a wheel out in a Linux environment.
Path installed_place(const std::string& member, const Path& site_packages) {
  const std::map<std::string, std::string> folders{
      {"purelib", "."}, {"platlib", "."}, {"scripts", "../../../bin"}, {"data", "../../.."}};
  std::vector<std::string_view> parts;
  if (matches_glob(member, "*.data/*/*", &parts) && folders.contains(std::string(parts.at(1)))) {
    return (site_packages / folders.at(std::string(parts.at(1))) / parts.at(2)).lexically_normal();
  }
  return site_packages / member;
}

void require_within_limits(const std::vector<ZipEntry>& entries, std::uint64_t wheel_size) {
  std::uint64_t total = 0;
  for (const auto& entry : entries) {
    if (entry.name.starts_with('/') || contains(split(entry.name, "/"), "..")) {
      throw unsound_archive(quote(entry.name) + " lies outside it");
    }
    total += entry.size;
    if (total > unpacked_limit(wheel_size)) {
      throw too_large(unpacked_limit(wheel_size));
    }
  }
}

Shipment read_programs(const std::string& typed, const Path& root) {
  Shipment shipment;
  for (const auto& file : files_under(root, Skip::nothing, [](std::string_view) { return true; })) {
    const auto shown = as_typed(file, root, typed);
    if (auto binary = in_context("cannot read " + shown, [&] { return Binary::read_file(file); })) {
      shipment.files.push_back({fs::canonical(file), shown, std::move(*binary)});
    }
  }
  if (shipment.files.empty()) {
    throw Error(Fault::input,
                printable(typed) + (fs::is_directory(root) ? " holds no" : " is no wheel, and no") +
                    " 64-bit program or library for Linux or Windows",
                "name what the build made, such as build/app or dist/app-1.0-py3-none-linux_x86_64.whl");
  }
  return shipment;
}

}  // namespace

Shipment Shipment::read_wheel(ByteSource& wheel, const Path& site_packages) {
  // Each holds a library's symbols, which for a framework's take 30 MB. The largest member sets the time anyway.
  constexpr std::size_t most_threads = 2;
  auto entries = read_zip_directory(wheel, Cancel::root());
  require_within_limits(entries, wheel.complete(Cancel::root()));
  const auto is_metadata = [](const ZipEntry& entry) { return matches_glob(entry.name, "*.dist-info/METADATA"); };
  std::ranges::stable_sort(entries, std::greater(), &ZipEntry::size);
  const auto* metadata = find_first(entries, is_metadata);
  if (metadata == nullptr) {
    throw unsound_archive("it has no METADATA");
  }

  Shipment shipment{.is_wheel = true};
  std::mutex mutex;
  const auto read_member = [&](std::size_t i, const Cancel& cancel) {
    const auto& entry = entries[i];
    ZipMember member(wheel, entry, cancel);
    const auto text = &entry == metadata || entry.name.ends_with(".py") ? member.read(0, largest_wheel_text) : "";
    const auto reader = [&](std::uint64_t offset, std::size_t size) { return member.read(offset, size); };
    auto binary = in_context("cannot read " + quote(entry.name), [&] { return Binary::read(reader, entry.size); });
    const std::lock_guard lock(mutex);
    if (&entry == metadata) {
      shipment.metadata = text;
    } else if (binary) {
      shipment.files.push_back({installed_place(entry.name, site_packages), printable(entry.name), std::move(*binary)});
    } else if (text.find("add_dll_directory") != std::string::npos) {
      shipment.adds_dll_directory = true;
    }
  };
  parallel_for(entries.size(), std::min(os::core_count(), most_threads), Cancel::root(), read_member);
  std::ranges::sort(shipment.files, {}, &ShippedFile::shown);
  return shipment;
}

Shipment Shipment::read(const std::string& typed, const Path& site_packages) {
  const auto path = os::user_path(typed);
  std::error_code absent;
  const bool is_file = fs::is_regular_file(path, absent);
  if (!is_file && !fs::is_directory(path, absent)) {
    throw Error(Fault::input, "there is no file or folder " + quote(typed),
                "name a program, a library, a folder of them or a wheel");
  }
  if (!is_file || !lower(typed).ends_with(".whl")) {
    return read_programs(typed, path);
  }
  try {
    LocalFile file(path);
    return read_wheel(file, site_packages);
  } catch (Error& error) {
    if (error.fault == Fault::integrity) {
      error.fault = Fault::input;
      error.hint = "build or download the wheel again";
    }
    throw error.within("cannot read " + printable(typed));
  }
}

}  // namespace cudaup
