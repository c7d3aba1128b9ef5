#pragma once

#include "base/text.hpp"
#include "base/version.hpp"

namespace cudaup {

// A package of pip's or conda's, which is installed or which a file asks for.
struct PythonPackage {
  enum class Manager : std::uint8_t { pip, conda };

  // One requirement, such as "torch==2.8.0+cu128; os_name == 'posix'" or "pytorch 2.1 *cuda12*". Empty where it is for
  // another system, or for a package that says nothing of CUDA. A version that cannot be read is Fault::input.
  static std::optional<PythonPackage> parse(std::string_view text, Manager manager);
  // From the name of a wheel or of a conda package's file. Empty as above.
  static std::optional<PythonPackage> of_file(std::string_view address);

  // Takes the CUDA from a tag in the text, as in "+cu128", "/whl/cpu" or "cuda126_py312", unless it has one.
  void take_build_from(std::string_view text);
  [[nodiscard]] bool names_its_build() const { return cuda || is_for_cpu; }

  std::string name;  // as PEP 503 folds it
  VersionRange versions;
  Manager manager = Manager::pip;
  std::optional<Version> cuda;
  bool is_for_cpu = false;
  Strings extras;
  std::string where;  // the file, and perhaps the line; empty where it is installed
};

// Whether a package of this folded name can say anything of CUDA.
bool bears_on_cuda(const std::string& name);
// Less what follows its numbers, such as ".post1" or "+cu128".
std::optional<Version> leading_version(std::string_view text);

}  // namespace cudaup
