#pragma once

#include "activate/activation.hpp"
#include "choose/decide.hpp"

namespace cudaup {

// From a toolkit to its environment.

// Whom an environment is for. A shell that the hook follows does much besides CUDA, so there it leaves
// LD_LIBRARY_PATH, unless the request says otherwise, and the compilers of other builds alone.
enum class Scope : std::uint8_t { cuda_work, whole_shell };

// A compiler that was named and is not here is Fault::unsatisfiable.
CompilerChoice compiler_for(const Choice& choice, Context& context);
// Adds to `warnings` where no host compiler will do.
Activation activation_for(const UseInstalled& installed, Scope scope, Context& context, Strings& warnings);
// The same, with the warnings reported.
Activation activation_for(const UseInstalled& installed, Scope scope, Context& context);

// The folder in which the driver's stubs have the names that the loader looks for.
Path stub_driver_folder(const Toolkit& toolkit);

// Where the command compiles CUDA with a clang that cannot read this release.
void warn_of_clang_as_cuda_compiler(const Strings& command, const Version& release, Context& context);
// Where the copies that were made into Visual Studio are noted.
Path visual_studio_record(const Path& root);

// Makes those copies, or takes them out again.
void set_visual_studio_registration(const Toolkit& toolkit, bool is_wanted, Reporter& reporter);

// Where, below its root, the toolkit has this program. An error that names its component where it has none.
Path program_in_toolkit(const Toolkit& toolkit, const std::string& name);
std::string advice_on_missing_program(const std::string& name);

}  // namespace cudaup
