#include "store/store.hpp"

#include "os/files.hpp"
#include "unpack/staged_files.hpp"

namespace cudaup {
namespace {

// Half of the digest is as unique, and leaves room under Windows' path limit for tools that have one.
constexpr std::size_t short_digest_size = 32;

std::string short_digest(const Archive& archive) {
  return archive.sha256.hex().substr(0, short_digest_size);
}

std::optional<StoreEntry> read_intact(const Path& folder, Store::Trust trust) {
  const auto text = os::read_file(folder / "files.txt");
  if (!text) {
    return std::nullopt;
  }
  StoreEntry entry{folder, {}};
  try {
    entry.files = read_file_list(*text);
  } catch (const Error&) {
    return std::nullopt;
  }
  const auto seal = trust == Store::Trust::seal ? os::status(folder / "sealed") : std::nullopt;
  const auto root = StagedFiles::files_in(folder);
  const auto is_damaged = [&](const FileRecord& file) {
    if (file.link) {
      return false;
    }
    const auto status = seal ? os::status(root / file.path) : std::nullopt;
    const bool is_untouched = status && status->size == file.size && status->modified <= seal->modified;
    return !is_untouched && check_file(root, file).has_value();
  };
  return std::ranges::any_of(entry.files, is_damaged) ? std::nullopt : std::optional(std::move(entry));
}

}  // namespace

Path Store::folder_of(const Component& component, Filter filter) const {
  return root_ / (short_digest(component.archive) + "-" + component.name +
                  (filter == Filter::none ? "" : "-" + filter_name(filter)));
}

std::optional<StoreEntry> Store::find(const Component& component, Trust trust) const {
  for (const auto filter : {Filter::none, Filter::no_static, Filter::runtime_only}) {
    if (auto entry = filter <= component.filter ? read_intact(folder_of(component, filter), trust) : std::nullopt) {
      return entry;
    }
  }
  return std::nullopt;
}

StoreEntry Store::publish(const Component& component, const Path& staged, FileList files) const {
  const auto folder = folder_of(component, component.filter);
  os::make_folders(staged);
  os::write_new_file(staged / "files.txt", write_file_list(files));
  if (os::status(folder)) {
    const os::Discarded damaged(os::temporary_beside(work() / "damaged"));
    os::rename(folder, damaged.path());
  }
  os::rename(staged, folder);
  return {folder, std::move(files)};
}

void Store::seal(const StoreEntry& entry) {
  os::File::open_or_create(entry.folder / "sealed");
}

bool Store::is_entry(std::string_view name) {
  return name.find_first_not_of("0123456789abcdef") == short_digest_size && name[short_digest_size] == '-';
}

bool Store::is_from(std::string_view entry_name, const Archive& archive) {
  return entry_name.starts_with(short_digest(archive));
}

Path Store::work_for(const Archive& archive, const char* kind) const {
  return work() / (short_digest(archive) + "." + kind);
}

}  // namespace cudaup
