#include "request/infer/folder_walk.hpp"

#include "base/cancel.hpp"
#include "base/error.hpp"
#include "catalog/usage.hpp"
#include "os/filesystem.hpp"
#include "request/infer/git_ignore.hpp"
#include "request/infer/python_places.hpp"

namespace cudaup {
namespace {

class Walker {
 public:
  Walker(Skip skip, const std::function<bool(std::string_view)>& is_wanted)
      : skips_(skip == Skip::what_is_not_source), is_wanted_(is_wanted) {}

  Strings walk(const Path& root) {
    pending_.emplace_back(root.generic_string(), skips_ ? IgnoreRules::above(root) : nullptr);
    for (bool is_root = true; !pending_.empty(); is_root = false) {
      Cancel::root().check();
      const auto [folder, rules] = std::move(pending_.back());
      pending_.pop_back();
      visit(folder, rules, is_root);
    }
    std::ranges::sort(files_);
    return std::move(files_);
  }

 private:
  void visit(const std::string& folder, IgnoreRules::Shared rules, bool is_root) {
    const auto& facts = usage_facts();
    const auto entries = os::readable_entries(folder);
    seen_ += entries.size();
    if (seen_ > most_files_to_walk) {
      throw Error(Fault::input, "--for names a folder with more than the limit of 1,000,000 files",
                  "name the project's own folder");
    }
    const auto has = [&](const std::string& name) { return contains_name(entries, name); };
    if (skips_ && !is_root && std::ranges::any_of(facts.build_folder_marks, has)) {
      return;
    }
    if (skips_ && has(".gitignore")) {
      rules = IgnoreRules::with(rules, folder, read_metadata(Path(folder) / ".gitignore"));
    }
    for (const auto& [name, type] : entries) {
      const bool is_folder = type == os::Status::Type::folder;
      if (is_folder ? skips_ && matches_any(name, facts.build_folders)
                    : type != os::Status::Type::file || !is_wanted_(name)) {
        continue;
      }
      auto path = folder + (folder.ends_with('/') ? "" : "/") + name;
      if (skips_ && rules->ignores(path, is_folder)) {
        continue;
      }
      if (is_folder) {
        pending_.emplace_back(std::move(path), rules);
      } else {
        files_.push_back(std::move(path));
      }
    }
  }

  static bool contains_name(const std::vector<os::FolderEntry>& entries, const std::string& name) {
    return std::ranges::find(entries, name, &os::FolderEntry::name) != entries.end();
  }

  bool skips_;
  const std::function<bool(std::string_view)>& is_wanted_;
  std::vector<std::pair<std::string, IgnoreRules::Shared>> pending_;
  Strings files_;
  std::size_t seen_ = 0;
};

}  // namespace

Strings files_under(const Path& root, Skip skip, const std::function<bool(std::string_view)>& is_wanted) {
  if (!fs::is_directory(root)) {
    return is_wanted(root.filename().string()) ? Strings{root.generic_string()} : Strings{};
  }
  return Walker(skip, is_wanted).walk(root);
}

bool is_build_folder(const Path& folder) {
  const auto has = [&](const std::string& name) { return os::status(folder / name).has_value(); };
  // A build within the sources leaves its marks among them.
  return std::ranges::any_of(usage_facts().build_folder_marks, has) && !has("CMakeLists.txt");
}

std::string as_typed(const std::string& file, const Path& root, const std::string& typed_root) {
  return printable((Path(typed_root) += file.substr(std::min(root.generic_string().size(), file.size())))
                       .lexically_normal()
                       .generic_string());
}

}  // namespace cudaup
