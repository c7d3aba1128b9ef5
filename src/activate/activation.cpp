#include "activate/activation.hpp"

#include <fmt/format.h>

#include "base/safe_path.hpp"
#include "catalog/releases.hpp"
#include "catalog/system.hpp"
#include "os/files.hpp"
#include "source/library_files.hpp"

namespace cudaup {
namespace {

using enum Change::Kind;

const std::string shell_characters = "\"'\\$`,;&|<>()";

Strings existing(const Toolkit& toolkit, const Strings& folders) {
  Strings found;
  for (const auto& folder : folders) {
    if (std::error_code unreadable; fs::is_directory(toolkit.root / folder, unreadable)) {
      found.push_back(os::display(toolkit.root / folder));
    }
  }
  return found;
}

// An adopted toolkit may lack targets/.
std::string first_existing(const Toolkit& toolkit, const Strings& folders) {
  for (const auto& folder : folders) {
    if (const auto found = existing(toolkit, {folder}); !found.empty()) {
      return found.front();
    }
  }
  return "";
}

class Builder {
 public:
  Builder(const Toolkit& toolkit, const Plan& plan, const ActivationOptions& options)
      : toolkit_(toolkit), wanted_(plan.selection), options_(options), layout_(layout_of(toolkit.platform())) {
    const auto* target = plan.target.empty() ? nullptr : &platform_named(plan.target);
    const auto& built_for = target != nullptr ? *target : toolkit.platform();
    result_ = {os::display(toolkit.root),
               toolkit.selection.release,
               &toolkit.platform(),
               target,
               plan.code,
               include_dirs(toolkit, built_for),
               first_existing(toolkit, {layout_of(built_for).lib, "lib64", "lib"})};
  }

  Activation build() {
    add_roots();
    add_search_paths();
    add_compiler();
    add_libraries();
    add_variables_of_findings();
    if (!result_.code.empty()) {
      add_architectures();
    }
    return std::move(result_);
  }

 private:
  void set_to(const std::string& name, const std::string& value) {
    result_.changes.push_back(value.empty() ? Change{unset, name, {}} : Change{set, name, {value}});
  }

  void put_first(const std::string& name, Strings values, Change::Kind kind = prepend) {
    std::erase(values, "");
    if (auto* known = find_first(result_.changes, [&](const Change& change) { return change.name == name; })) {
      append(known->values, values);
    } else if (!values.empty()) {
      result_.changes.push_back({kind, name, std::move(values)});
    }
  }

  [[nodiscard]] bool is_windows() const { return toolkit_.platform().is_windows(); }

  void add_roots() {
    // All are set, so that none is left pointing at another toolkit.
    for (const auto& name : system_facts().root_variables) {
      set_to(name, result_.root);
    }
    set_to(is_windows() ? versioned_path_variable(result_.release) : "CUDA_LIBRARY_PATH", result_.root);
  }

  // Whoever reads these cuts them at spaces.
  void add_variables_of_findings() {
    const auto root = toolkit_.root.generic_string();
    if (options_.reaches_every_build && root.find_first_of(shell_characters + " #") == std::string::npos) {
      for (const auto& variable : options_.variables) {
        put_first(variable.name, {replace_all(variable.flag, "{root}", root)}, prepend_flag);
      }
    }
  }

  void add_architectures() {
    set_to("CUDAARCHS", cmake_list(result_.code));
    set_to("TORCH_CUDA_ARCH_LIST", pytorch_list(result_.code, result_.release));
    auto code = result_.code;
    std::ranges::stable_sort(code, {}, [](const GpuCode& one) { return one.architecture->number; });
    for (const auto& variable : system_facts().architecture_variables) {
      Strings names;
      for (const auto& one : std::span(code).first(variable.separator.empty() ? 1 : code.size())) {
        const auto& own = *one.architecture;
        const std::string suffix(variable.has_suffix && own.suffix != 0 ? 1 : 0, own.suffix);
        add_once(names, (variable.is_dotted ? dotted(own.number) : std::to_string(own.number)) + suffix);
      }
      set_to(variable.name, join(names, variable.separator));
    }
  }

  // GNU ld finds what a shared library needs by its SONAME, and never on LIBRARY_PATH. -rpath-link leaves no trace in
  // what is built, and this spelling of it suits gcc, clang and nvcc alike.
  void add_stubs_for_indirect_links(const std::string& own_libraries) {
    auto folders = existing(toolkit_, {stubs_by_soname, std::string(parent_of(layout_.stub_driver))});
    folders.insert(folders.begin(), own_libraries);
    const auto flag = "-rpath-link=" + join(folders, ":");
    if (folders.size() == 1 || result_.target != nullptr ||
        flag.find_first_of(shell_characters + " ") != std::string::npos) {
      return;
    }
    put_first("LDFLAGS", {"-Xlinker " + flag}, prepend_flag);
    put_first("NVCC_APPEND_FLAGS", {"-Xlinker=" + flag}, prepend_flag);
    put_first("CARGO_BUILD_RUSTFLAGS", {"-Clink-arg=-Wl," + flag}, prepend_flag);
  }

  void add_search_paths() {
    put_first("PATH", existing(toolkit_, layout_.program_dirs));
    if (is_windows()) {
      return;
    }
    const auto own_libraries = first_existing(toolkit_, {layout_.lib, "lib64", "lib"});
    put_first("PKG_CONFIG_PATH", {os::display(toolkit_.root / "pkgconfig")});
    put_first("LIBRARY_PATH", {hidden_from_cmake(own_libraries), stubs_dir(toolkit_)});
    // For find_library, which knows nothing of stubs. A real library goes before its stub.
    if (!wanted_.stubbed_libraries().empty()) {
      put_first("CMAKE_LIBRARY_PATH", {own_libraries, stubs_dir(toolkit_)});
    }
    if (options_.reaches_every_build) {
      put_first("CPATH", result_.include_dirs);
      if (!wanted_.stubbed_libraries().empty() || !options_.has_driver) {
        add_stubs_for_indirect_links(own_libraries);
      }
    }
    Strings loaded = options_.compat ? existing(toolkit_, {"compat"}) : Strings{};
    if (options_.python && options_.reaches_every_build) {
      add_run_path_for_python(*options_.python, own_libraries);
    }
    if (options_.library_path) {
      append(loaded, options_.python ? options_.python->folders : Strings{});
      loaded.push_back(own_libraries);
      for (auto& folder : existing(toolkit_, layout_.library_dirs)) {
        add_once(loaded, folder);
      }
      let_cmake_give_run_paths(own_libraries);
    } else if (!options_.python || !options_.reaches_every_build) {
      add_run_path(own_libraries);
    }

    put_first("LD_LIBRARY_PATH", loaded);
  }

  // An extension must load the environment's own files, whether its framework is imported before it or after: a second
  // copy of a library would have its own state. The toolkit comes last, and only for what the environment lacks.
  void add_run_path_for_python(const EnvironmentFolders& python, const std::string& own_libraries) {
    const auto is_only_here = [](const Component& one) {
      return one.is_library() && one.contents.shared == Contents::Shared::real && one.source<Environment>() == nullptr;
    };
    auto folders = python.folders;
    if (!python.has_cudart || std::ranges::any_of(wanted_.components, is_only_here)) {
      folders.push_back(own_libraries);
    }
    if (folders.empty() || result_.target != nullptr) {
      return;
    }
    // The linker reads this one only where it gets no -rpath, which many a Python passes.
    put_first("LD_RUN_PATH", folders);
    if (const auto flag = run_path_flag(join(folders, ":")); !flag.empty()) {
      put_first("LDFLAGS", {"-Xlinker " + flag}, prepend_flag);
    }
  }

  // Empty for a folder that the shell or nvcc would take apart.
  static std::string run_path_flag(const std::string& folders) {
    const auto flag = "-rpath=" + folders;
    if (folders.find_first_of(shell_characters) != std::string::npos) {
      return "";
    }
    return contains(flag, ' ') ? '"' + flag + '"' : flag;
  }

  // Only for what uses CUDA: a variable that every linker reads would change every program.
  void add_run_path(const std::string& folder) {
    if (folder.empty() || result_.target != nullptr) {
      return;
    }
    if (const auto flag = run_path_flag(folder); wanted_.find("cuda_nvcc") != nullptr && !flag.empty()) {
      put_first("NVCC_APPEND_FLAGS", {"-Xlinker=" + flag}, prepend_flag);
    }
    let_cmake_give_run_paths(folder);
  }

  // A program that is built on link stubs is to run elsewhere.
  [[nodiscard]] bool builds_run_here() const {
    return result_.target == nullptr && (!options_.library_path || wanted_.stubbed_libraries().empty());
  }

  // CMake gives no run path for a folder on LIBRARY_PATH, and before 3.27 cannot be told to. It reads ".." without
  // following the link lib64, so by this name the linker finds the folder and CMake does not.
  [[nodiscard]] std::string hidden_from_cmake(const std::string& folder) const {
    const Path own(layout_.lib);
    const auto detour = toolkit_.root / "lib64" / ".." / ".." / own.parent_path().filename() / own.filename();
    std::error_code absent;
    return builds_run_here() && fs::equivalent(detour, folder, absent) ? os::display(detour) : folder;
  }

  // nvcc names the folder too, so CMake takes it to be the compiler's own.
  void let_cmake_give_run_paths(const std::string& folder) {
    if (folder.empty() || !builds_run_here()) {
      return;
    }
    for (const char* language : {"C", "CXX", "CUDA"}) {
      put_first(fmt::format("CMAKE_{}_IMPLICIT_LINK_DIRECTORIES_EXCLUDE", language), {folder}, prepend_to_cmake_list);
    }
  }

  // A C++ library that is older than the one which compiled the project's C++ must not come into its link.
  void add_compiler_for_cxx(const Path& compiler) {
    const auto name = compiler.filename().string();
    const auto for_c = compiler.parent_path() / replace_all(replace_all(name, "clang++", "clang"), "g++", "gcc");
    if (options_.sets_cxx) {
      set_to("CXX", os::display(compiler));
    }
    if (options_.sets_cc && for_c != compiler && os::status(for_c)) {
      set_to("CC", os::display(for_c));
    }
    if (!options_.compilers_libraries.empty()) {
      put_first("CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES_EXCLUDE", {options_.compilers_libraries}, prepend_to_cmake_list);
    }
  }

  void add_compiler() {
    if (wanted_.find("cuda_nvcc") == nullptr) {
      set_to("CUDACXX", "");  // To CMake, a stale one counts for more than CUDAToolkit_ROOT.
      return;
    }
    set_to("CUDACXX", os::display(toolkit_.root / "bin" / (is_windows() ? "nvcc.exe" : "nvcc")));
    Strings flags;
    if (options_.compiler) {
      const auto path = os::display(options_.compiler->path);
      set_to("CUDAHOSTCXX", path);
      add_compiler_for_cxx(options_.compiler->path);
      if (options_.reaches_every_build) {
        put_first("CCACHE_EXTRAFILES", {path});  // ccache does not see the variables that name it.
      }
      if (release_facts().features.nvcc_ccbin.holds(result_.release)) {
        set_to("NVCC_CCBIN", path);
      } else {
        flags.push_back(path.find(' ') == std::string::npos ? "-ccbin=" + path : "-ccbin=\"" + path + "\"");
      }
    }
    if (options_.allow_unsupported_compiler) {
      flags.emplace_back("-allow-unsupported-compiler");
      flags.emplace_back(is_windows() ? "-D_ALLOW_COMPILER_AND_STL_VERSION_MISMATCH" : "");
    }
    put_first("NVCC_PREPEND_FLAGS", flags, prepend_flag);
  }

  void add_libraries() {
    for (const auto& component : toolkit_.selection.components) {
      if (component.manifest.product != toolkit_product && component.platform == toolkit_.selection.platform) {
        result_.library_versions[component.manifest.product] = component.version;
        const auto* library = wanted_.find(component) != nullptr ? library_named(component.manifest.product) : nullptr;
        for (const auto& name : library != nullptr ? library->variables : Strings{}) {
          if (result_.value(name).empty()) {
            set_to(name, result_.root);
          }
        }
      }
    }
  }

  const Toolkit& toolkit_;
  const Selection& wanted_;  // the tree may hold more, for other requests
  const ActivationOptions& options_;
  const Layout& layout_;
  Activation result_{};
};

}  // namespace

std::string Change::separator(bool on_windows) const {
  if (kind == prepend_flag) {
    return " ";
  }
  return on_windows || kind == prepend_to_cmake_list ? ";" : ":";
}

std::string Activation::value(const std::string& name) const {
  const auto* change = find_first(changes, [&](const Change& one) { return one.name == name; });
  return change != nullptr ? join(change->values, " ") : "";
}

Activation activate(const Toolkit& toolkit, const Plan& plan, const ActivationOptions& options) {
  const auto root = os::display(toolkit.root);
  if (contains(root, os::list_separator()) || printable(root) != root) {
    throw Error(
        Fault::input,
        fmt::format("{} cannot go on PATH, as it holds '{}' or a control character", quote(root), os::list_separator()),
        "move the toolkit, or choose another CUDAUP_HOME");
  }
  return Builder(toolkit, plan, options).build();
}

Strings include_dirs(const Toolkit& toolkit, const Platform& platform) {
  const auto& include = layout_of(platform).include;
  auto folders = existing(toolkit, {include, include + "/cccl"});
  return folders.empty() ? existing(toolkit, {"include", "include/cccl"}) : folders;
}

std::string stubs_dir(const Toolkit& toolkit) {
  return first_existing(toolkit, {layout_of(toolkit.platform()).lib + "/stubs", "lib64/stubs"});
}

std::string versioned_path_variable(const Version& release) {
  return fmt::format("CUDA_PATH_V{}_{}", release[0], release[1]);
}

}  // namespace cudaup
