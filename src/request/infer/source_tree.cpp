#include "request/infer/source_tree.hpp"

#include <fmt/format.h>

#include <unordered_set>

#include "base/parallel.hpp"
#include "base/safe_path.hpp"
#include "catalog/system.hpp"
#include "os/machine.hpp"
#include "request/infer/build_text.hpp"

namespace cudaup {
namespace {

// Includes stand at the top, and the rest of so large a file is data.
constexpr std::size_t most_to_read = 16 * mebibyte;

// The forms of one component's libraries that build files name.
struct LinkedForms {
  bool is_shared = false;
  bool is_static_a_must = false;  // CMake stops at a target that does not exist, whichever is being built
  std::string why_static;
};

bool is_shared_link(const Use& use) {
  return use.is_link && !use.used.is_static;
}

bool is_source(const std::string& folded_name) {
  return std::ranges::any_of(usage_facts().source_endings,
                             [&](const std::string& ending) { return folded_name.ends_with(ending); });
}

bool is_header(const std::string& file) {
  const auto ending = lower(Path(file).extension().string());
  return ending.starts_with(".h") || ending == ".cuh" || ending == ".inl";
}

FileFindings read_file_at(const std::string& path) {
  thread_local std::string buffer(256 * kibibyte, '\0');
  std::size_t size = 0;
  try {
    const auto file = os::File::open(path);
    size = file.read_at(0, buffer);
    if (size == buffer.size() && size < most_to_read) {
      buffer.resize(std::clamp<std::uint64_t>(file.size() + 1, size, most_to_read));
      size = file.read_at(0, buffer);
    }
  } catch (const Error&) {
    return {};  // A build could not read it either.
  }
  const auto name = lower(name_of(path));
  const std::string_view text(buffer.data(), size);
  auto found = is_source(name)         ? read_source_file(text, name.ends_with(".cu"))
               : name.ends_with(".go") ? read_go_file(text)
                                       : read_build_file(text);
  if (name.ends_with(".cu")) {
    found.uses.push_back({{usage_facts().with_program("nvcc")}, 0, "is CUDA source"});
  }
  return found;
}

void add_bounds(const FileFindings& found, const std::string& file, const Path& root, const std::string& typed,
                Inference& inference) {
  for (auto [bound, line] : found.bounds) {
    // Whether a file further down is read at all is up to the one at the top.
    bound.is_certain = bound.is_certain && fs::equivalent(Path(file).parent_path(), root) && !file.ends_with(".cmake");
    const auto says_as_much = [&, &added = bound](const ReleaseBound& known) {
      return known.releases.text() == added.releases.text() && known.is_certain >= added.is_certain &&
             known.is_from_architecture <= added.is_from_architecture;
    };
    if (std::ranges::none_of(inference.bounds, says_as_much)) {
      bound.why = fmt::format("{}:{} {}", as_typed(file, root, typed), line, bound.why);
      inference.bounds.push_back(std::move(bound));
    }
  }
}

// A Makefile's own variable for the toolkit is given this one, as if on make's command line.
void add_fixed_paths(const FileFindings& found, const std::string& file, const std::string& shown,
                     Inference& inference) {
  const auto is_for_the_toolkit = [&](const FileFindings::FixedPath& path) {
    return matches_any(lower(name_of(file)), usage_facts().makefiles) &&
           matches_any(lower(path.variable), {"*cuda*", "*nvcc*"}) &&
           contains(Strings{"", "/bin", "/bin/nvcc"}, path.rest);
  };
  const bool has_a_variable = std::ranges::any_of(found.fixed_paths, is_for_the_toolkit);
  for (const auto& path : found.fixed_paths) {
    if (path.is_default && contains(system_facts().root_variables, path.variable)) {
      continue;
    }
    if (is_for_the_toolkit(path)) {
      add_once(inference.expectations.variables, {"GNUMAKEFLAGS", path.variable + "={root}" + path.rest});
    } else if (!has_a_variable && !path.rest.empty()) {
      inference.expectations.add(
          {.fixed_folder = FixedFolder{path.folder, fmt::format("{}:{}", shown, path.line), path.is_needed}});
    }
  }
}

// A build that names no newer C++ than its release's Thrust and CUB take needs an older release.
void add_bound_of_standard(const std::vector<FileFindings>& found, const Strings& files, const Path& root,
                           const std::string& typed, Inference& inference) {
  const auto newest = std::ranges::max_element(found, {}, &FileFindings::standard);
  const auto& releases = usage_facts().cuda_by_standard_of_cccl;
  const auto row = newest == found.end() ? releases.end() : releases.find(std::to_string(newest->standard));
  if (row != releases.end() &&
      std::ranges::find(inference.needs, "cuda_cccl", &Need::component) != inference.needs.end()) {
    inference.bounds.push_back(
        {row->second, fmt::format("{}:{} builds C++{}, which Thrust and CUB take only in CUDA {}",
                                  as_typed(files[static_cast<std::size_t>(newest - found.begin())], root, typed),
                                  newest->standard_line, newest->standard, row->second.in_words())});
  }
}

}  // namespace

SourceFindings scan_sources(const Path& root, const std::string& typed) {
  const auto files = files_under(root, Skip::what_is_not_source, [](std::string_view name) {
    const auto folded = lower(name);
    return is_source(folded) || folded.ends_with(".go") || matches_any(folded, usage_facts().build_files) ||
           matches_any(folded, usage_facts().makefiles);
  });
  std::vector<FileFindings> found(files.size());
  parallel_runs(files.size(), std::min<std::size_t>(os::core_count(), 8), Cancel::root(),
                [&](std::size_t i) { found[i] = read_file_at(files[i]); });
  std::unordered_set<std::string_view> own_names;
  for (const auto& file : files) {
    own_names.insert(name_of(file));
  }

  SourceFindings findings;
  auto& inference = findings.inference;
  std::map<const UsageFacts::Row*, LinkedForms> forms;
  for (std::size_t i = 0; i < files.size(); ++i) {
    add_bounds(found[i], files[i], root, typed, inference);
    if (found[i].native_gpu_line != 0) {
      inference.expectations.add(
          {.native_gpu = fmt::format("{}:{}", as_typed(files[i], root, typed), found[i].native_gpu_line)});
    }
    if (!found[i].fixed_paths.empty()) {
      add_fixed_paths(found[i], files[i], as_typed(files[i], root, typed), inference);
    }
    for (const auto& use : found[i].uses) {
      if (own_names.contains(use.own_header)) {
        continue;
      }
      inference.has_sources = true;
      findings.has_more_than_headers = findings.has_more_than_headers || !is_header(files[i]);
      const auto why = [&] {
        return fmt::format("{}{} {}", as_typed(files[i], root, typed),
                           use.line == 0 ? "" : fmt::format(":{}", use.line), use.what);
      };
      const auto [linked, is_first] = forms.try_emplace(use.used.row);
      if (is_first) {
        inference.need({use.used.row->component, why(), ComponentRequest::Presence::optional});
      }
      if (use.used.is_static && linked->second.why_static.empty()) {
        linked->second.why_static = why();
      }
      linked->second.is_shared |= is_shared_link(use);
      const auto is_its_alternative = [&](const Use& other) {
        return other.used.row == use.used.row && is_shared_link(other);
      };
      linked->second.is_static_a_must |= use.used.is_static && use.what.starts_with("links CUDA::") &&
                                         std::ranges::none_of(found[i].uses, is_its_alternative);
    }
  }
  add_bound_of_standard(found, files, root, typed, inference);
  // Whatever uses CUDA is taken to need the compiler, for the best reason that was found.
  if (!inference.needs.empty()) {
    const auto is_compiler = [](const Need& need) { return need.component == "compiler"; };
    const auto* own = find_first(inference.needs, is_compiler);
    const Need compiler{"compiler", (own != nullptr ? *own : inference.needs.front()).why};
    std::erase_if(inference.needs, is_compiler);
    inference.needs.insert(inference.needs.begin(), compiler);
  }
  for (const auto& [row, linked] : forms) {
    // Where both forms are named, an option chooses between them, and the shared one is the usual default.
    const bool has_a_choice = linked.is_shared && !linked.is_static_a_must;
    inference.need({.component = row->component,
                    .presence = ComponentRequest::Presence::optional,
                    .needs_static = !linked.why_static.empty() && !has_a_choice,
                    .static_alternative = has_a_choice ? linked.why_static : ""});
  }
  return findings;
}

}  // namespace cudaup
