#include "catalog/system.hpp"

#include "catalog/data.hpp"

namespace cudaup {

static void from_json(const Json& json, SystemFacts::ArchitectureVariable& row) {
  data::Row(json)
      .required("name", row.name)
      .optional("separator", row.separator)
      .optional("is_dotted", row.is_dotted)
      .optional("has_suffix", row.has_suffix)
      .finish();
}

void from_json(const Json& json, SystemFacts& facts) {
  data::Row(json)
      .required("architecture_variables", facts.architecture_variables)
      .required("root_variables", facts.root_variables)
      .required("toolkit_variables", facts.toolkit_variables)
      .required("toolkit_folders", facts.toolkit_folders)
      .required("toolkit_folders_in_program_files", facts.toolkit_folders_in_program_files)
      .required("driver_folders", facts.driver_folders)
      .required("driver_link_flags", facts.driver_link_flags)
      .required("misspelt_link_flags", facts.misspelt_link_flags)
      .required("gcc_install_commands", facts.gcc_install_commands)
      .required("cmake_without_family_architectures", facts.cmake_without_family_architectures)
      .required("runtime_errors", facts.runtime_errors)
      .finish();
}

const SystemFacts& system_facts() {
  static const auto facts = data::load<SystemFacts>("manifests/system.json");
  return facts;
}

}  // namespace cudaup
