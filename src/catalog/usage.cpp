#include "catalog/usage.hpp"

#include "catalog/data.hpp"

namespace cudaup {

static void from_json(const Json& json, UsageFacts::Row& row) {
  data::Row(json)
      .required("component", row.component)
      .optional("headers", row.headers)
      .optional("libraries", row.libraries)
      .optional("static_libraries", row.static_libraries)
      .optional("programs", row.programs)
      .optional("also_opens", row.also_opens)
      .optional("soname_is", row.soname_is)
      .optional("cuda_by_soname", row.cuda_by_soname)
      .finish();
}

static void from_json(const Json& json, UsageFacts::DroppedNames& row) {
  data::Row(json).required("names", row.names).required("cuda", row.cuda).optional("arguments", row.arguments).finish();
}

void from_json(const Json& json, UsageFacts& facts) {
  data::Row(json)
      .required("components", facts.components)
      .required("static_libraries", facts.static_libraries)
      .required("always_kept", facts.always_kept)
      .required("driver_libraries", facts.driver_libraries)
      .required("opens", facts.opens)
      .required("source_endings", facts.source_endings)
      .required("build_files", facts.build_files)
      .required("link_prefixes", facts.link_prefixes)
      .required("link_variables", facts.link_variables)
      .required("link_lists", facts.link_lists)
      .required("link_assignments", facts.link_assignments)
      .required("build_programs", facts.build_programs)
      .required("cuda_by_cudarc", facts.cuda_by_cudarc)
      .required("architecture_variables", facts.architecture_variables)
      .required("cuda_by_architecture_helper", facts.cuda_by_architecture_helper)
      .required("cuda_by_standard_of_cccl", facts.cuda_by_standard_of_cccl)
      .required("dropped_names", facts.dropped_names)
      .required("version_macros", facts.version_macros)
      .required("makefiles", facts.makefiles)
      .required("lines_that_need_their_path", facts.lines_that_need_their_path)
      .required("build_folders", facts.build_folders)
      .required("build_folder_marks", facts.build_folder_marks)
      .finish();
}

const UsageFacts& usage_facts() {
  static const auto facts = data::load<UsageFacts>("manifests/usage.json");
  return facts;
}

const UsageFacts::Row* UsageFacts::with_header(std::string_view header) const {
  return find_first(components, [&](const Row& row) { return matches_any(header, row.headers); });
}

const UsageFacts::Row* UsageFacts::with_program(std::string_view program) const {
  return find_first(components, [&](const Row& row) { return contains(row.programs, program); });
}

UsageFacts::Linked UsageFacts::with_library(std::string_view name) const {
  const auto folded = lower(name);
  const auto stem = folded.substr(0, folded.find("_static"));
  const auto is_it = [&](const std::string& glob) { return matches_glob(stem, lower(glob)); };
  for (const auto& row : components) {
    const bool is_only_static = std::ranges::any_of(row.static_libraries, is_it);
    if (is_only_static || std::ranges::any_of(row.libraries, is_it)) {
      return {&row, is_only_static || (matches_any(folded, static_libraries) && !contains(always_kept, folded))};
    }
  }
  return {};
}

}  // namespace cudaup
