#include "jobs/activating.hpp"

#include <fmt/format.h>

#include "catalog/compilers.hpp"
#include "catalog/releases.hpp"
#include "catalog/system.hpp"
#include "catalog/usage.hpp"
#include "host/machine.hpp"
#include "host/visual_studio.hpp"
#include "os/files.hpp"
#include "os/filesystem.hpp"
#include "os/machine.hpp"

namespace cudaup {

namespace {

// The user's own CXX and CC stand.
void pass_compiler_on(const HostCompiler& compiler, Scope scope, CompilerFinder& finder, ActivationOptions& options) {
  const bool may_set = scope == Scope::cuda_work || !finder.nvccs_own();
  options.sets_cxx = may_set && !finder.has_variable("CXX");
  options.sets_cc = options.sets_cxx && !finder.has_variable("CC");
  options.compilers_libraries = options.sets_cxx ? "" : finder.library_folder(compiler);
}

// Where it has, a linker needs no stub for it. Many Makefiles set LDFLAGS only if it is unset, so it is then left
// alone.
bool has_driver_library() {
  return std::ranges::any_of(system_facts().driver_folders, [](const std::string& folder) {
    return os::status(replace_all(folder, "{processor}", os::processor_name()) + "libcuda.so.1").has_value();
  });
}

Strings objections_to(const FixedFolder& fixed, const Toolkit& toolkit) {
  std::error_code absent;
  const bool is_taken = fs::exists(fixed.folder, absent);
  if (is_taken ? fs::equivalent(fixed.folder, toolkit.root, absent) : !fixed.is_needed) {
    return {};
  }
  return {fmt::format("{} expects CUDA in {}, {}; if the build needs it there: sudo ln -sfnT {} {}", fixed.where,
                      fixed.folder, is_taken ? "which is another toolkit" : "which does not exist",
                      shell_word(os::display(toolkit.root)), shell_word(fixed.folder))};
}

Strings objections_of_cmake(const std::vector<GpuCode>& code) {
  const auto* family = find_first(code, [](const GpuCode& one) { return one.architecture->suffix == 'f'; });
  const auto cmake = family != nullptr ? os::find_program("cmake", os::variable("PATH").value_or("")) : std::nullopt;
  if (!cmake) {
    return {};
  }
  constexpr int seconds = 10;
  const auto words = split(os::capture({cmake->string(), "--version"}, os::environment(), seconds).output, " -\r\n");
  const auto version = words.size() > 2 ? Version::try_parse(words[2]) : std::nullopt;
  if (!version || !system_facts().cmake_without_family_architectures.holds(*version)) {
    return {};
  }
  return {fmt::format("CMake {} refuses the architecture {}; use CMake 3.31.8 or 4.0.2, or a later one",
                      version->text(), family->architecture->name)};
}

}  // namespace

CompilerChoice compiler_for(const Choice& choice, Context& context) {
  const auto& plan = choice.plan;
  const auto& selection = plan.selection;
  const bool needs_one = selection.find("cuda_nvcc") != nullptr || choice.request.names_a_compiler();
  // For Windows on Arm, the compiler is that of the prompt which `vcvarsall amd64_arm64` sets up.
  if (!needs_one || !runs_here(selection.platform) || (!plan.target.empty() && is_windows(plan.target))) {
    return {};
  }
  const bool is_cross = !plan.target.empty();
  auto chosen = choose_compiler(context.compilers(), choice.request, selection.release,
                                platform_named(is_cross ? plan.target : selection.platform), is_cross);
  if (chosen.is_missing) {
    throw Error(Fault::unsatisfiable, chosen.problem, chosen.advice);
  }
  return chosen;
}

Activation activation_for(const UseInstalled& installed, Scope scope, Context& context, Strings& warnings) {
  const auto& request = installed.request;
  const auto& selection = installed.plan.selection;
  if (!installed.plan.selection.left_out.empty()) {
    append(warnings, installed.plan.warnings);
  }
  const auto choice = compiler_for(installed, context);
  if (!choice.problem.empty()) {
    warnings.push_back(choice.problem + "; " + choice.advice);
  }
  if (choice.compiler && !release_facts().features.nvcc_prepend_flags.holds(selection.release)) {
    warnings.push_back("this nvcc does not read its host compiler from a variable: outside CMake, pass -ccbin " +
                       os::display(choice.compiler->path));
  }
  ActivationOptions options{.compiler = choice.compiler,
                            .allow_unsupported_compiler = request.allow_unsupported_compiler,
                            .library_path = request.library_path.value_or(scope == Scope::cuda_work),
                            .reaches_every_build = scope == Scope::cuda_work,
                            .has_driver = scope != Scope::cuda_work || has_driver_library(),
                            .variables = request.expectations.variables,
                            .python = request.expectations.environment};
  if (options.python && request.link_only) {
    options.python = {.has_cudart = true};  // What is built is to be imported elsewhere.
  }
  if (const auto& fixed = request.expectations.fixed_folder; fixed && scope == Scope::cuda_work && !os::is_windows()) {
    append(warnings, objections_to(*fixed, installed.toolkit));
  }
  if (const auto& where = request.expectations.native_gpu; !where.empty() && !options.has_driver && !os::is_windows() &&
                                                           installed.plan.code.empty() && !os::variable("CUDAARCHS") &&
                                                           !os::variable("TORCH_CUDA_ARCH_LIST")) {
    warnings.push_back(where +
                       " may build for the GPU of this machine, which has none; if so, add --arch 80 or the like");
  }
  if (choice.compiler && choice.differs_from_cxx && !os::is_windows()) {
    pass_compiler_on(*choice.compiler, scope, context.compilers(), options);
  }
  if (choice.compiler && choice.differs_from_cxx && os::is_windows()) {
    warnings.push_back(fmt::format("nvcc is given {}, which is not the default toolset: {}", choice.compiler->title(),
                                   toolset_advice(*choice.compiler)));
  }
  append(warnings, objections_of_cmake(installed.plan.code));
  if (const auto* compat = request.compat ? installed.toolkit.selection.find("cuda_compat") : nullptr) {
    const auto objection =
        objection_to_compat(Version::try_parse(compat->version).value_or(Version{}), selection.release, probe_driver());
    options.compat = objection.empty();
    if (!options.compat) {
      context.reporter.info("the forward-compatibility driver is not used, as " + objection);
    }
  }
  return activate(installed.toolkit, installed.plan, options);
}

Activation activation_for(const UseInstalled& installed, Scope scope, Context& context) {
  Strings warnings;
  auto activation = activation_for(installed, scope, context, warnings);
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
  // The loader follows the link lib64 before it climbs. auditwheel only shortens the text, and so cannot pack the stub.
  return toolkit.root / "lib64" / Path(stub).parent_path().lexically_relative(layout_of(toolkit.platform()).lib);
}

void warn_of_clang_as_cuda_compiler(const Strings& command, const Version& release, Context& context) {
  const auto words = split(join(command, " "), " \t\n;&\"'");
  const auto is_cuda = [](const std::string& word) { return matches_any(word, {"cuda", "-xcuda", "*.cu"}); };
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto& word = words[i];
    const auto name = word.substr(word.find('=') + 1);
    const bool is_named_for_cuda =
        matches_any(word, {"-DCMAKE_CUDA_COMPILER=*", "-DCMAKE_CUDA_COMPILER:*", "CUDACXX=*"});
    const bool is_run_on_cuda =
        name == word && (i == 0 || words[i - 1] != "-ccbin") && std::ranges::any_of(words, is_cuda);
    if (!Path(name).filename().string().starts_with("clang") || !(is_named_for_cuda || is_run_on_cuda)) {
      continue;
    }
    const auto path = is_path(name) ? os::absolute(name) : os::find_program(name, os::variable("PATH").value_or(""));
    const auto clang = path ? context.compilers().probe(*path) : std::nullopt;
    if (const auto objection = clang ? compiler_facts().objection_to_clang(clang->version, release) : "";
        !objection.empty()) {
      context.reporter.warn(objection + "; use nvcc, a newer clang or an older CUDA");
    }
    return;
  }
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

Path program_in_toolkit(const Toolkit& toolkit, const std::string& name) {
  for (const auto& folder : layout_of(toolkit.platform()).program_dirs) {
    for (const auto& file : {name, name + ".exe", name + ".bat"}) {
      if (std::error_code absent; !is_path(name) && fs::is_regular_file(toolkit.root / folder / file, absent)) {
        return Path(folder) / file;
      }
    }
  }
  throw Error(Fault::unsatisfiable, fmt::format("the toolkit in {} has no {}", os::display(toolkit.root), quote(name)),
              advice_on_missing_program(name));
}

std::string advice_on_missing_program(const std::string& name) {
  const auto* row = usage_facts().with_program(Path(name).stem().string());
  return row == nullptr ? "check its name"
                        : fmt::format("it is in the component {0}: add -c {0}", short_name(row->component));
}

}  // namespace cudaup
