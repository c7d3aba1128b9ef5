#include "catalog/frameworks.hpp"

#include "catalog/data.hpp"

namespace cudaup {

static void from_json(const Json& json, FrameworkFacts::Build& row) {
  data::Row(json)
      .required("since", row.since)
      .required("cuda", row.cuda)
      .optional("majors", row.majors)
      .optional("cudnn", row.cudnn)
      .optional("lacks", row.lacks)
      .finish();
}

static void from_json(const Json& json, FrameworkFacts::Row& row) {
  data::Row(json)
      .required("name", row.name)
      .required("title", row.title)
      .required("distributions", row.distributions)
      .optional("conda_packages", row.conda_packages)
      .optional("extra", row.extra)
      .optional("with_cuda_extra", row.with_cuda_extra)
      .optional("file", row.file)
      .optional("key", row.key)
      .optional("cuda_library", row.cuda_library)
      .optional("major_of", row.major_of)
      .optional("library_folder", row.library_folder)
      .optional("builds_extensions", row.builds_extensions)
      .optional("cuda_headers", row.cuda_headers)
      .optional("needs", row.needs)
      .optional("may_need", row.may_need)
      .optional("loads", row.loads)
      .optional("flags", row.flags)
      .optional("builds", row.builds)
      .optional("newest", row.newest)
      .finish();
}

static void from_json(const Json& json, FrameworkFacts::JitCompiler& row) {
  data::Row(json)
      .required("title", row.title)
      .required("distributions", row.distributions)
      .required("needs", row.needs)
      .finish();
}

void from_json(const Json& json, FrameworkFacts& facts) {
  data::Row(json)
      .required("frameworks", facts.frameworks)
      .required("jit_compilers", facts.jit_compilers)
      .required("runtime_wheel", facts.runtime_wheel)
      .required("toolkit_wheel", facts.toolkit_wheel)
      .required("compiler_wheel", facts.compiler_wheel)
      .required("conda_runtime", facts.conda_runtime)
      .required("conda_toolkits", facts.conda_toolkits)
      .required("conda_names", facts.conda_names)
      .finish();
}

const FrameworkFacts::Build* FrameworkFacts::Row::build_of(const Version& version) const {
  const bool is_known = !builds.empty() && version >= builds.front().since && version <= newest.newest();
  return is_known ? &data::row_at(builds, version) : nullptr;
}

const FrameworkFacts::Row* FrameworkFacts::named(std::string_view name) const {
  const auto folded = lower(name);
  return find_first(frameworks, [&](const Row& row) {
    return folded == row.name || folded == lower(row.title) || matches_any(folded, row.distributions);
  });
}

std::string FrameworkFacts::conda_name_of(const std::string& component) const {
  return conda_names.contains(component) ? conda_names.at(component) : replace_all(component, "_", "-");
}

const FrameworkFacts& framework_facts() {
  static const auto facts = data::load<FrameworkFacts>("manifests/frameworks.json");
  return facts;
}

}  // namespace cudaup
