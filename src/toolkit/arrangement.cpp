#include "toolkit/arrangement.hpp"

#include <fmt/format.h>

#include <deque>

#include "base/safe_path.hpp"
#include "os/files.hpp"
#include "resolve/words.hpp"
#include "source/library_files.hpp"
#include "source/patches.hpp"
#include "source/supplier.hpp"
#include "toolkit/loaded_libraries.hpp"
#include "toolkit/toolkit.hpp"
#include "unpack/staged_files.hpp"

namespace cudaup {
namespace {

// `files` are sorted by path.
bool is_folder(const FileList& files, const std::string& path) {
  const auto inside = path + "/";
  const auto next =
      std::partition_point(files.begin(), files.end(), [&](const FileRecord& file) { return file.path < inside; });
  return path.empty() || (next != files.end() && next->path.starts_with(inside));
}

// A platform's rules, as they apply to one component.
class Mapping {
 public:
  Mapping(const Acquired& piece, const Version& release)
      : layout_(layout_of(platform_named(piece.component.platform))) {
    // cuTENSOR has a folder of libraries per CUDA major, and one for CUDA 11.0 alone.
    const auto is_for_series = [&](const FileRecord& f) { return f.path.starts_with("lib/" + release.series() + "/"); };
    const auto cuda_lib =
        std::ranges::any_of(piece.entry.files, is_for_series) ? release.series() : std::to_string(release[0]);
    for (const auto& [from, to] : {std::pair{&layout_.rules, &rules_}, std::pair{&layout_.copies, &copies_}}) {
      for (const auto& rule : *from) {
        if (rule.components.empty() || contains(rule.components, piece.component.name)) {
          to->push_back({{},
                         replace_all(rule.from, "{cuda_lib}", cuda_lib),
                         replace_all(rule.to.value_or(""), "{component}", piece.component.name)});
        }
      }
    }
  }

  // Empty for a file that is dropped.
  [[nodiscard]] std::string place(const std::string& path) const {
    for (const auto& rule : rules_) {
      if (auto placed = apply_rule(rule, path)) {
        return *placed;
      }
    }
    return path;
  }

  [[nodiscard]] std::string place_folder(const std::string& path) const {
    return std::string(parent_of(place(path.empty() ? "x" : path + "/x")));
  }

  [[nodiscard]] Strings copies(const std::string& path) const {
    Strings places;
    for (const auto& rule : copies_) {
      if (auto placed = apply_rule(rule, path)) {
        places.push_back(*placed);
      }
    }
    return places;
  }

  [[nodiscard]] const Layout& layout() const { return layout_; }

 private:
  const Layout& layout_;
  std::vector<Layout::Rule> rules_;
  std::vector<Layout::Rule> copies_;
};

class Arranger {
 public:
  Arranger(const Selection& toolkit, FileList& existing) : toolkit_(toolkit) {
    for (auto& file : existing) {
      paths_.add(file.path);
      records_[file.path] = &file;
    }
  }

  void add_component(const Acquired& piece, const LoadedLibraries& loaded) {
    const auto& component = piece.component;
    const Mapping mapping(piece, toolkit_.release);
    const auto listed_name = name_in_file_list(component, toolkit_);
    const auto& layout = mapping.layout();
    const auto contents = component.files_for(piece.part.contents);
    // On Windows, import libraries serve for stubs.
    const bool needs_stubs = contents.has_stubs() && !platform_named(component.platform).is_windows();
    const auto kept = needs_stubs ? contents.before_stubs() : contents;
    std::vector<Addition> files;
    for (const auto& file : piece.entry.files) {
      Addition addition{file, &piece, file.path};
      auto& record = addition.record;
      record.path = mapping.place(file.path);
      if (record.path.empty() || !layout.keeps(file.path, kept)) {
        continue;
      }
      if (file.link && !file.is_outside_link()) {
        record.link =
            is_folder(piece.entry.files, *file.link) ? mapping.place_folder(*file.link) : mapping.place(*file.link);
      } else if (!file.link) {
        rewrite(addition);
      }
      for (const auto& path : mapping.copies(file.path)) {
        files.push_back(addition);
        files.back().record.path = path;
      }
      files.push_back(std::move(addition));
    }
    if (needs_stubs) {
      reduce_to_link_only(files, piece, toolkit_.release);
    } else {
      supplier_of(piece.part.source).complete(files, piece, toolkit_.release);
    }
    if (!contents.loaded_from.empty()) {
      std::erase_if(files, [&](const Addition& file) { return !loaded.keeps(component.name, file.record.path); });
    }
    // What an earlier part of this component brought stays as it is.
    std::erase_if(files, [&](const Addition& file) {
      const auto held = records_.find(file.record.path);
      return held != records_.end() && contains(held->second->components, listed_name);
    });
    records_.reserve(records_.size() + files.size());
    for (auto& file : files) {
      const auto& path = file.record.path;
      if (component.platform == toolkit_.platform || serves_a_target(path, component, layout) ||
          file.source == "LICENSE") {
        file.record.components = {listed_name};
        add(std::move(file));
      }
    }
  }

  // The links and launchers that make a classic tree of the components.
  void add_classic_parts() {
    const auto& layout = layout_of(platform_named(toolkit_.platform));
    for (const auto& link : layout.links) {
      if ((paths_.is_folder(link.to) || records_.contains(link.to)) &&
          (link.component.empty() || toolkit_.find(link.component) != nullptr)) {
        Addition addition{{.path = link.path, .link = link.to}};
        // Without links that folder is an earlier install's copy, which must gain the new files too.
        if (!os::has_posix_files() && paths_.is_folder(link.path)) {
          additions_.push_back(std::move(addition));
        } else {
          add_if_free(std::move(addition));
        }
      }
    }
    Strings programs;
    Strings pkg_config;
    for (const auto& [path, record] : records_) {
      if (is_pkg_config(record->path)) {
        pkg_config.push_back(record->path);
      } else if (record->executable || record->link) {
        programs.push_back(record->path);
      }
    }
    std::sort(programs.begin(), programs.end());
    for (const auto& launcher : layout.launchers) {
      if (!PlatformFilter{.processor = launcher.processor}.allows(platform_named(toolkit_.platform))) {
        continue;
      }
      if (const auto* program =
              find_first(programs, [&](const auto& path) { return matches_glob(path, launcher.runs); })) {
        add_if_free(
            Addition::with_text({.path = launcher.path, .executable = true},
                                fmt::format("#!/bin/sh\nexec \"$(dirname \"$(readlink -f \"$0\")\")\"/../{} \"$@\"\n",
                                            shell_word(*program))));
      }
    }
    // CMake 3.25 knows a toolkit without nvcc only by this file.
    if (const auto* cudart = toolkit_.find("cuda_cudart");
        cudart != nullptr && cudart->contents.headers && toolkit_.find("cuda_nvcc") == nullptr) {
      add_if_free(Addition::with_text({.path = "version.txt"}, "CUDA Version " + toolkit_.release.text() + "\n"));
    }
    // So that a build can ask for "cudart" and follow whichever toolkit is active.
    for (const auto& path : pkg_config) {
      if (std::string_view stem = path; take_suffix(stem, "-" + toolkit_.release.series() + ".pc")) {
        add_if_free({{.path = std::string(stem) + ".pc", .link = path}});
      }
    }
  }

  Arrangement finish() {
    if (!os::has_posix_files()) {
      replace_links_with_copies();
    }
    result_.additions.assign(std::make_move_iterator(additions_.begin()), std::make_move_iterator(additions_.end()));
    return std::move(result_);
  }

 private:
  // A cross target brings only what is compiled and linked against, and on Windows the DLLs to ship. There its headers
  // are the host's.
  [[nodiscard]] bool serves_a_target(const std::string& path, const Component& component, const Layout& layout) const {
    const auto& target = platform_named(component.platform);
    const bool has_own_headers = !target.is_windows() || toolkit_.find(component.name) == nullptr;
    return path.starts_with(layout.lib + "/") || (has_own_headers && path.starts_with(layout.include + "/")) ||
           (target.is_windows() && path.starts_with("bin/" + target.target_dir + "/"));
  }

  void rewrite(Addition& addition) {
    const auto& path = addition.record.path;
    const bool is_header = may_need_repair(path, toolkit_.release, platform_named(addition.piece->component.platform));
    if ((!is_header && !is_pkg_config(path)) || addition.record.size > 8 * mebibyte) {
      return;
    }
    const auto original =
        os::read_file(StagedFiles::files_in(addition.piece->entry.folder) / addition.source).value_or("");
    auto text =
        is_header ? repair_math_header(original, toolkit_.release) : rewrite_pkg_config(original, toolkit_.release);
    if (text != original) {
      if (is_header) {
        result_.repaired.push_back(path);
      }
      addition = Addition::with_text(addition.record, std::move(text));
    }
  }

  void add_if_free(Addition addition) {
    if (!records_.contains(addition.record.path) && !paths_.is_folder(addition.record.path)) {
      add(std::move(addition));
    }
  }

  void add(Addition addition) {
    auto& record = addition.record;
    const auto top = lower(std::string_view(record.path).substr(0, record.path.find('/')));
    const auto taken = records_.find(record.path);
    if (taken != records_.end() && taken->second->same_content(record)) {
      if (!taken->second->components.empty()) {
        add_once(taken->second->components, record.components.at(0));
      }
      return;
    }
    // Components share such names as README. The later one's is kept aside, and nothing is overwritten.
    if (taken != records_.end() || top == records_folder || top == "version.json" ||
        clashes_with_another_component(record)) {
      record.path = fmt::format("share/displaced/{}/{}", join(record.components, ""), record.path);
      if (records_.contains(record.path)) {
        return;
      }
    }
    paths_.add(record.path);
    auto& kept = additions_.emplace_back(std::move(addition)).record;
    records_[kept.path] = &kept;
  }

  // By case alone, or as a file against a folder. A path through a link is never set aside, as that is an attack.
  [[nodiscard]] bool clashes_with_another_component(const FileRecord& record) const {
    const auto other = paths_.obstacle_to(record.path);
    const auto found = other ? records_.find(*other) : records_.end();
    return other &&
           (found == records_.end() || (found->second->components != record.components && !found->second->link));
  }

  // Each link becomes the file that it leads to, or all the files under the folder.
  void replace_links_with_copies() {
    constexpr int longest_chain = 8;
    const auto is_link = [](const Addition& addition) { return addition.record.link.has_value(); };
    for (int round = 0; round < longest_chain && std::ranges::any_of(additions_, is_link); ++round) {
      std::map<std::string_view, const Addition*> by_path;
      for (const auto& addition : additions_) {
        by_path[addition.record.path] = &addition;
      }
      std::deque<Addition> resolved;
      for (const auto& addition : additions_) {
        if (!addition.record.link) {
          resolved.push_back(addition);
          continue;
        }
        const auto& link = *addition.record.link;
        for (auto other = by_path.lower_bound(link); other != by_path.end() && other->first.starts_with(link);
             ++other) {
          const auto rest = other->first.substr(link.size());
          if ((rest.empty() || rest[0] == '/') && other->second != &addition && resolved.size() < most_files) {
            resolved.push_back(*other->second);
            resolved.back().record.path = addition.record.path + std::string(rest);
          }
        }
      }
      additions_ = std::move(resolved);
    }
    std::erase_if(additions_, is_link);
  }

  const Selection& toolkit_;
  PathSet paths_;
  std::unordered_map<std::string_view, FileRecord*> records_;
  std::deque<Addition> additions_;
  Arrangement result_;
};

}  // namespace

std::string name_in_file_list(const Component& component, const Selection& toolkit) {
  return component.platform == toolkit.platform ? component.name : component.name + "." + component.platform;
}

Arrangement arrange(const Selection& toolkit, const std::vector<Acquired>& pieces, FileList& existing) {
  Arranger arranger(toolkit, existing);
  const LoadedLibraries loaded(pieces);
  for (const auto& piece : pieces) {
    in_context("cannot lay out " + piece.component.name, [&] { arranger.add_component(piece, loaded); });
  }
  arranger.add_classic_parts();
  return arranger.finish();
}

}  // namespace cudaup
