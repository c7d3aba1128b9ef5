#pragma once

#include <optional>

#include "catalog/layout.hpp"
#include "resolve/arch_list.hpp"
#include "resolve/compiler.hpp"
#include "resolve/component_list.hpp"
#include "resolve/spec.hpp"

namespace cudaup {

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

  Spec cuda;
  std::vector<ComponentRequest> components;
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
  bool oldest = false;
  std::string platform;  // a platform's or a board's name
  Strings platforms;
  std::string target;
  Filter filter = Filter::none;  // never link_only, which is for libraries alone
  bool link_only = false;
  bool forbids_wheels = false;
  std::optional<bool> library_path;
  bool compat = false;
  FromMachine from_machine;
  // The libraries that a program needs, by stem. Where there are any, no other is kept but those that they load.
  Strings loaded_from;
  // By component, why `--for` added it.
  std::map<std::string, std::string> reasons;
  // By product, the label of a library that is to be kept for as long as it fits.
  std::map<std::string, std::string> kept_labels;
};

}  // namespace cudaup
