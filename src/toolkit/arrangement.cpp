#include "toolkit/arrangement.hpp"

#include <fmt/format.h>

#include <deque>

#include "base/safe_path.hpp"
#include "os/files.hpp"
#include "resolve/words.hpp"
#include "toolkit/library_files.hpp"
#include "toolkit/loaded_libraries.hpp"
#include "toolkit/patches.hpp"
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
  Mapping(const Acquired& part, const Version& release) : layout_(layout_of(platform_named(part.component.platform))) {
    // cuTENSOR has a folder of libraries per CUDA major, and one for CUDA 11.0 alone.
    const auto is_for_series = [&](const FileRecord& f) { return f.path.starts_with("lib/" + release.series() + "/"); };
    const auto cuda_lib =
        std::ranges::any_of(part.entry.files, is_for_series) ? release.series() : std::to_string(release[0]);
    for (const auto& [from, to] : {std::pair{&layout_.rules, &rules_}, std::pair{&layout_.copies, &copies_}}) {
      for (const auto& rule : *from) {
        if (rule.components.empty() || contains(rule.components, part.component.name)) {
          to->push_back({{},
                         replace_all(rule.from, "{cuda_lib}", cuda_lib),
                         replace_all(rule.to.value_or(""), "{component}", part.component.name)});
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
  Arranger(const Selection& toolkit, const FileList& existing) : toolkit_(toolkit) {
    for (const auto& file : existing) {
      paths_.add(file.path);
      records_[file.path] = &file;
    }
  }

  void add_component(const Acquired& part, const LoadedLibraries& loaded) {
    const auto& component = part.component;
    const Mapping mapping(part, toolkit_.release);
    const auto owner = owner_name(component, toolkit_);
    const auto& layout = mapping.layout();
    const bool needs_stubs = component.filter == Filter::link_only && !platform_named(component.platform).is_windows();
    std::vector<Addition> files;
    for (const auto& file : part.entry.files) {
      Addition addition{file, &part, file.path};
      auto& record = addition.record;
      record.path = mapping.place(file.path);
      if (record.path.empty() || !layout.keeps(file.path, needs_stubs ? Filter::no_static : component.filter)) {
        continue;
      }
      if (file.link && !file.is_outside_link()) {
        record.link =
            is_folder(part.entry.files, *file.link) ? mapping.place_folder(*file.link) : mapping.place(*file.link);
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
      reduce_to_link_only(files, part, toolkit_.release);
    } else if (component.carrier().is_wheel()) {
      complete_wheel(files, part, toolkit_.release);
    }
    if (!component.loaded_from.empty()) {
      std::erase_if(files, [&](const Addition& file) { return !loaded.keeps(part, file.record.path); });
    }
    records_.reserve(records_.size() + files.size());
    for (auto& file : files) {
      // A cross target brings only what is compiled and linked against.
      const auto& path = file.record.path;
      if (component.platform == toolkit_.platform || path.starts_with(layout.include + "/") ||
          path.starts_with(layout.lib + "/") || file.source == "LICENSE") {
        file.record.owner = owner;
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
        cudart != nullptr && cudart->filter != Filter::runtime_only && toolkit_.find("cuda_nvcc") == nullptr) {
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
  void rewrite(Addition& addition) {
    const auto& path = addition.record.path;
    const bool is_header = may_need_repair(path, toolkit_.release, platform_named(addition.part->component.platform));
    if ((!is_header && !is_pkg_config(path)) || addition.record.size > 8 * mebibyte) {
      return;
    }
    const auto original =
        os::read_file(StagedFiles::files_in(addition.part->entry.folder) / addition.source).value_or("");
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
      return;
    }
    // Components share such names as README. The later one's is kept aside, and nothing is overwritten.
    if (taken != records_.end() || top == records_folder || top == "version.json" ||
        clashes_with_another_component(record)) {
      record.path = fmt::format("share/displaced/{}/{}", record.owner, record.path);
      if (records_.contains(record.path)) {
        return;
      }
    }
    paths_.add(record.path);
    const auto& kept = additions_.emplace_back(std::move(addition)).record;
    records_[kept.path] = &kept;
  }

  // By case alone, or as a file against a folder. A path through a link is never set aside, as that is an attack.
  [[nodiscard]] bool clashes_with_another_component(const FileRecord& record) const {
    const auto other = paths_.obstacle_to(record.path);
    const auto found = other ? records_.find(*other) : records_.end();
    return other && (found == records_.end() || (found->second->owner != record.owner && !found->second->link));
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
  std::unordered_map<std::string_view, const FileRecord*> records_;
  std::deque<Addition> additions_;
  Arrangement result_;
};

}  // namespace

Addition Addition::with_text(FileRecord record, std::string text) {
  record.size = text.size();
  record.checksum = checksum(text);
  return {.record = std::move(record), .text = std::move(text)};
}

std::string owner_name(const Component& component, const Selection& toolkit) {
  return component.platform == toolkit.platform ? component.name : component.name + "." + component.platform;
}

Arrangement arrange(const Selection& toolkit, const std::vector<Acquired>& parts, const FileList& existing) {
  Arranger arranger(toolkit, existing);
  const LoadedLibraries loaded(parts);
  for (const auto& part : parts) {
    in_context("cannot lay out " + part.component.name, [&] { arranger.add_component(part, loaded); });
  }
  arranger.add_classic_parts();
  return arranger.finish();
}

}  // namespace cudaup
