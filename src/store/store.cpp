#include "store/store.hpp"

#include <fmt/format.h>

#include "base/parallel.hpp"
#include "os/files.hpp"
#include "os/filesystem.hpp"
#include "os/machine.hpp"
#include "unpack/staged_files.hpp"

namespace cudaup {
namespace {

// Half of the digest is as unique, and leaves room under Windows' path limit for tools that have one.
constexpr std::size_t short_digest_size = 32;

std::string short_digest(const Archive& archive) {
  return archive.sha256.hex().substr(0, short_digest_size);
}

// Calls `work` with each file's number and its stamp as it is now. Links are only recorded, and have none.
void with_stamps(const StoreEntry& entry, const std::function<void(std::size_t, Stamp)>& work) {
  const auto root = StagedFiles::files_in(entry.folder);
  constexpr std::size_t files_per_thread = 500;
  const auto threads = std::min(os::core_count(), entry.files.size() / files_per_thread + 1);
  parallel_runs(entry.files.size(), threads, Cancel(nullptr), [&](std::size_t i) {
    if (!entry.files[i].link) {
      const auto status = os::status(root / entry.files[i].path);
      work(i, status ? Stamp{status->changed, status->modified} : Stamp{});
    }
  });
}

std::string seal_text(const std::vector<Stamp>& stamps) {
  std::string text;
  for (const auto& stamp : stamps) {
    fmt::format_to(std::back_inserter(text), "{} {}\n", static_cast<std::uint64_t>(stamp.changed),
                   static_cast<std::uint64_t>(stamp.modified));
  }
  return text;
}

// None is known where the seal is missing, damaged or from format 1, which left it empty.
std::vector<Stamp> read_seal(const Path& folder, std::size_t count) {
  const auto numbers = split(os::read_own_file(folder / "sealed").value_or(""), " \n");
  const auto number = [&](std::size_t i) { return static_cast<std::int64_t>(parse_number(numbers[i]).value_or(0)); };
  std::vector<Stamp> stamps(count);
  for (std::size_t i = 0; i < count && numbers.size() == 2 * count; ++i) {
    stamps[i] = {number(2 * i), number(2 * i + 1)};
  }
  return stamps;
}

std::optional<StoreEntry> read_entry(const Path& folder) {
  try {
    const auto text = os::read_own_file(folder / "files.txt");
    if (!text) {
      return std::nullopt;
    }
    StoreEntry entry{folder, read_file_list(*text)};
    entry.stamps = read_seal(folder, entry.files.size());
    return entry;
  } catch (const Error& error) {
    if (error.fault != Fault::integrity) {
      throw;
    }
    return std::nullopt;
  }
}

bool is_what_was_pinned(const StoreEntry& entry, const StoreKey& key) {
  const auto& pin = key.taken_digest.hex();
  return pin.empty() || os::read_own_file(StagedFiles::files_in(entry.folder) / taken_digest_file).value_or(pin) == pin;
}

// overlayfs cannot rename a folder of a lower layer. Without its list, what is left of one is no entry.
void clear_away(const Path& folder) {
  os::remove_file(folder / "files.txt");
  os::remove_all(folder);
}

}  // namespace

const Layout& filter_rules_for(const Archive& archive) {
  return layout_of(*find_first(platforms(), [&](const Platform& platform) {
    return platform.is_windows() == (archive.format == Archive::Format::zip);
  }));
}

bool StoreEntry::verify() {
  std::vector<Stamp> now(files.size());
  with_stamps(*this, [&](std::size_t i, Stamp stamp) { now[i] = stamp; });
  std::vector<std::size_t> touched;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (!files[i].link && (now[i] != stamps[i] || now[i] == Stamp{})) {
      touched.push_back(i);
    }
  }
  std::atomic<bool> is_intact = true;
  parallel_for(touched.size(), os::core_count(), Cancel::root(), [&](std::size_t i, const Cancel& /*cancel*/) {
    auto bytes_only = files[touched[i]];
    bytes_only.executable = false;  // A file whose mode is wrong can still be copied.
    if (is_intact && check_file(StagedFiles::files_in(folder), bytes_only)) {
      is_intact = false;
    }
  });
  stamps = is_intact ? std::move(now) : std::vector<Stamp>(files.size());
  return is_intact;
}

void StoreEntry::while_relinking(const std::vector<StoreEntry*>& entries, const std::function<void()>& work) {
  for (auto* entry : entries) {
    with_stamps(*entry, [&](std::size_t i, Stamp now) { entry->stamps[i] = now == entry->stamps[i] ? now : Stamp{}; });
  }
  work();
  for (auto* entry : entries) {
    with_stamps(*entry, [&](std::size_t i, Stamp now) {
      auto& stamp = entry->stamps[i];
      stamp = stamp != Stamp{} && now.modified == stamp.modified ? now : Stamp{};
    });
  }
}

void StoreEntry::seal() const {
  try {
    os::replace_file(folder / "sealed", seal_text(stamps), os::Durability::cache);
  } catch (const Error&) {
    // The next run reads the files instead.
  }
}

Path Store::folder_of(const StoreKey& key, const Contents& contents) const {
  const auto name = short_digest(key.archive) + "-" + key.component;
  if (contents.has_stubs()) {
    return root_ / (name + "-link-only-" + fingerprint(key.archive.path).substr(0, 16));
  }
  if (!contents.loaded_from.empty()) {
    return root_ / (name + "-member-" + fingerprint(key.archive.path + key.member).substr(0, 16));
  }
  if (!contents.headers) {
    return root_ / (name + "-runtime-only");
  }
  return root_ / (contents.static_libraries ? name : name + "-no-static");
}

std::vector<Path> Store::folders_for(const StoreKey& key) const {
  std::vector<Path> folders;
  for (const auto& contents :
       {Contents::everything(), Contents::usual(), Contents::runtime_only(), Contents::link_only()}) {
    if (contents.covers(key.contents)) {
      folders.push_back(folder_of(key, contents));
    }
  }
  if (!key.member.empty()) {
    folders.push_back(folder_of(key, key.contents));
  }
  return folders;
}

std::optional<StoreEntry> Store::find(const StoreKey& key, Trust trust) const {
  for (const auto& folder : folders_for(key)) {
    auto entry = read_entry(folder);
    if (entry && trust == Trust::nothing) {
      entry->stamps.assign(entry->files.size(), {});
    }
    if (entry && entry->verify() && is_what_was_pinned(*entry, key)) {
      return entry;
    }
  }
  return std::nullopt;
}

std::vector<StoreEntry> Store::entries_for(const StoreKey& key) const {
  std::vector<StoreEntry> entries;
  for (const auto& folder : folders_for(key)) {
    if (auto entry = read_entry(folder)) {
      entries.push_back(std::move(*entry));
    }
  }
  return entries;
}

bool Store::seems_to_have(const StoreKey& key) const {
  return std::ranges::any_of(folders_for(key), [](const Path& folder) {
    std::error_code unreadable;
    return fs::exists(folder / "files.txt", unreadable);
  });
}

StoreEntry Store::publish(const StoreKey& key, const Path& staged, FileList files) const {
  os::make_folders(staged);
  os::write_new_file(staged / "files.txt", write_file_list(files));
  StoreEntry entry{staged, std::move(files)};
  entry.stamps.resize(entry.files.size());
  with_stamps(entry, [&](std::size_t i, Stamp now) { entry.stamps[i] = now; });
  entry.folder = folder_of(key, key.contents);
  if (os::status(entry.folder)) {
    os::require_own_folder(entry.folder);
    clear_away(entry.folder);
  }
  os::rename(staged, entry.folder);
  return entry;
}

bool Store::is_entry(std::string_view name) {
  return name.find_first_not_of("0123456789abcdef") == short_digest_size && name[short_digest_size] == '-';
}

bool Store::is_from(std::string_view entry_name, const Archive& archive) {
  return entry_name.starts_with(short_digest(archive));
}

Path Store::work_for(const StoreKey& key, const char* kind) const {
  const auto member = key.member.empty() ? "" : "-" + fingerprint(key.member).substr(0, 16);
  return work() / (short_digest(key.archive) + member + "." + kind);
}

}  // namespace cudaup
