#include "app/environment.hpp"

#include <fmt/format.h>

#include "catalog/releases.hpp"
#include "host/machine.hpp"
#include "host/visual_studio.hpp"
#include "os/filesystem.hpp"

namespace cudaup {

CompilerChoice compiler_for(const Choice& choice, Context& context) {
  const auto& plan = choice.plan;
  const auto& selection = plan.selection;
  const bool needs_one = selection.find("cuda_nvcc") != nullptr || choice.request.names_a_compiler();
  if (!needs_one || !runs_here(selection.platform)) {
    return {};
  }
  const bool is_cross = !plan.target.empty();
  return choose_compiler(context.compilers(), choice.request, selection.release,
                         platform_named(is_cross ? plan.target : selection.platform), is_cross);
}

Activation activation_for(const UseInstalled& installed, LibrarySearch search, Context& context, Strings& warnings) {
  const auto& request = installed.request;
  const auto& selection = installed.toolkit.selection;
  // All that the tree holds is activated, and only what the user asked for is exported.
  Choice whole{
      request,
      {.selection = selection, .target = installed.plan.target, .code = request.arch.targets_in(selection.release)}};
  if (!installed.plan.selection.left_out.empty()) {
    append(warnings, installed.plan.warnings);
  }
  const auto choice = compiler_for(whole, context);
  if (!choice.problem.empty()) {
    warnings.push_back(choice.problem + "; " + choice.advice);
  }
  if (choice.compiler && !release_facts().features.nvcc_prepend_flags.holds(selection.release)) {
    warnings.push_back("this nvcc reads no variable for its compiler: outside CMake, pass -ccbin " +
                       os::display(choice.compiler->path));
  }
  ActivationOptions options{.compiler = choice.compiler,
                            .allow_unsupported_compiler = request.allow_unsupported_compiler,
                            .library_path = request.library_path.value_or(search == LibrarySearch::library_path)};
  if (const auto* compat = request.compat ? selection.find("cuda_compat") : nullptr) {
    const auto objection =
        objection_to_compat(Version::try_parse(compat->version).value_or(Version{}), selection.release, probe_driver());
    options.compat = objection.empty();
    if (!options.compat) {
      context.reporter.info("the forward-compatibility driver is not used, as " + objection);
    }
  }
  return activate(installed.toolkit, whole.plan, options);
}

Activation activation_for(const UseInstalled& installed, LibrarySearch search, Context& context) {
  Strings warnings;
  auto activation = activation_for(installed, search, context, warnings);
  for (const auto& warning : warnings) {
    context.reporter.warn(warning);
  }
  return activation;
}

Path stub_driver_folder(const Toolkit& toolkit) {
  const auto& stub = layout_of(toolkit.platform()).stub_driver;
  if (stub.empty() || !fs::exists(toolkit.root / stub)) {
    throw Error(Fault::input, "this toolkit has no stub driver",
                "--stub-driver needs a Linux toolkit that cudaup installed with cudart, and without --runtime-only");
  }
  return (toolkit.root / stub).parent_path();
}

Path visual_studio_record(const Path& root) {
  return root / records_folder / "visual-studio.txt";
}

void set_visual_studio_registration(const Toolkit& toolkit, bool is_wanted, Reporter& reporter) {
  const auto record = visual_studio_record(toolkit.root);
  if (!is_wanted) {
    unregister_from_visual_studio(record);
    return;
  }
  if (toolkit.is_adopted) {
    throw Error(Fault::input, "cudaup registers only toolkits that it installed", "name a version in place of local");
  }
  for (const auto& folder : register_with_visual_studio(toolkit.root, record, os::environment())) {
    reporter.info("registered in " + folder);
  }
}

}  // namespace cudaup
