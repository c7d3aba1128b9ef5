#pragma once

#include <optional>

#include "catalog/contents.hpp"
#include "resolve/arch_list.hpp"
#include "resolve/compiler.hpp"
#include "resolve/component_list.hpp"
#include "resolve/spec.hpp"

namespace cudaup {

// What something that --for names says of the CUDA release.
struct ReleaseClaim {
  VersionRange accepted;   // it works with no other
  VersionRange preferred;  // within that
  std::string why;         // as in "PyTorch 2.8.0 was built with CUDA 12.8"
  bool is_firm = false;    // another firm claim that prefers another series disagrees with it
  std::string framework;   // its title, where another build of it would claim another release
};

// What a project's build files say of the release. Unlike a claim, it leaves this machine its say.
struct ReleaseBound {
  VersionRange releases;
  std::string why;                    // with the file and line
  bool is_certain = false;            // else it may stand behind a condition, and so ranks releases and refuses none
  bool is_from_architecture = false;  // `arch` then takes its place
};

// A variable by which something that --for names is told where the toolkit is.
struct ToolkitVariable {
  bool operator==(const ToolkitVariable&) const = default;

  std::string name;  // it holds flags, and gains this one
  std::string flag;  // "{root}" stands for the toolkit's folder
};

// A folder such as /usr/local/cuda, where a build file expects the toolkit.
struct FixedFolder {
  std::string folder;
  std::string where;       // the file and line
  bool is_needed = false;  // else the build does without it, given cudaup's variables
};

// Where a Python environment keeps its own copies of CUDA's libraries. What is built for it must load those.
struct EnvironmentFolders {
  Strings folders;
  bool has_cudart = false;
};

// What a build or a framework expects of its surroundings, besides the toolkit's usual variables.
struct Expectations {
  // The first of each kind stands, but a folder that is needed goes before one that is not.
  void add(const Expectations& other);

  std::vector<ToolkitVariable> variables;
  std::optional<FixedFolder> fixed_folder;
  std::string native_gpu;  // what builds for the GPU of this machine: a file and line, or a framework
  std::optional<EnvironmentFolders> environment;
};

// What was asked for, as values. `parse_request` makes one from words.
struct Request {
  // The values that are to come from this machine. They stay marked once they have been filled in.
  struct FromMachine {
    bool compiler = false;
    bool compiler_version = false;  // of a family that was named
    bool driver = false;
    bool glibc = false;
    std::string compiler_path;
  };

  // The releases that SPEC allows: all of them, where it names one toolkit instead.
  [[nodiscard]] const VersionRange& releases() const;
  [[nodiscard]] bool names_a_toolkit() const { return !std::holds_alternative<VersionRange>(cuda); }
  // Whether the compiler was given by family and version, and so has to be found.
  [[nodiscard]] bool names_a_compiler() const {
    return !compilers.empty() && !from_machine.compiler && from_machine.compiler_path.empty();
  }

  // Whether programs are to run on a Jetson, whose drivers are numbered in a way of their own.
  [[nodiscard]] bool is_for_jetson() const;

  // The same request for one release.
  [[nodiscard]] Request at(const Version& release) const;
  // The same for another platform, less the words that cannot apply there.
  [[nodiscard]] Request on(const std::string& other_platform) const;
  // What a request gets that names no components.
  void use_default_components();
  // Adds the toolkit's libraries as incidental components, so that a build on link stubs finds every header.
  void add_incidental_libraries();
  // For a toolkit that cannot gain them.
  void drop_incidental_components_unless(const std::function<bool(const std::string&)>& is_held);

  // What the words ask of a library that this item names. An empty item stands for one that is only depended on.
  [[nodiscard]] Contents contents_for(const ComponentRequest& item) const;
  [[nodiscard]] bool requires_static(const ComponentRequest& item) const;
  [[nodiscard]] bool allows_stubs() const;
  [[nodiscard]] bool leaves_out(const std::string& component) const;

  Spec cuda;
  std::vector<ComponentRequest> components;
  std::vector<ComponentRequest> without;
  std::vector<ReleaseClaim> claims;  // the first is preferred
  std::vector<ReleaseBound> bounds;
  Expectations expectations;
  ArchList arch;
  // Any one of them will do. There are several only where they are all that this machine has.
  std::vector<Compiler> compilers;
  bool allow_unsupported_compiler = false;
  bool fetch_compiler = false;
  std::optional<Compiler> locked_compiler;  // the only one that may be fetched
  int standard = 0;
  std::optional<Version> driver;
  std::optional<Version> driver_cuda;  // the newest CUDA that the driver says it runs, where it was asked
  std::optional<Version> glibc;
  std::optional<Version> host_glibc;  // this machine's, which only wheels are held to
  bool oldest = false;
  std::string platform;  // a platform's or a board's name
  Strings platforms;
  std::string target;
  // For every library. Where it is empty, each name in `components` decides for itself.
  std::optional<StaticLibraries> static_libraries;
  bool runtime_only = false;
  bool link_only = false;
  bool forbids_wheels = false;
  std::optional<bool> library_path;
  bool compat = false;
  FromMachine from_machine;
  // The libraries that a program needs, by stem. Where there are any, no other is kept but those that they load.
  Strings loaded_from;
  // By product, the label of a library that is to be kept for as long as it fits.
  std::map<std::string, std::string> kept_labels;
};

}  // namespace cudaup
