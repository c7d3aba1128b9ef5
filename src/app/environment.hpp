#pragma once

#include "activate/activation.hpp"
#include "app/decide.hpp"

namespace cudaup {

// From a toolkit to its environment.

// How programs find the toolkit's shared libraries, where the request does not say.
enum class LibrarySearch : std::uint8_t { library_path, run_path };

// A compiler that was named and is not here is Fault::unsatisfiable.
CompilerChoice compiler_for(const Choice& choice, Context& context);
// Adds to `warnings` where no host compiler will do.
Activation activation_for(const UseInstalled& installed, LibrarySearch search, Context& context, Strings& warnings);
// The same, with the warnings reported.
Activation activation_for(const UseInstalled& installed, LibrarySearch search, Context& context);

// The folder in which the driver's stubs have the names that the loader looks for.
Path stub_driver_folder(const Toolkit& toolkit);
// Where the copies that were made into Visual Studio are noted.
Path visual_studio_record(const Path& root);

// Makes those copies, or takes them out again.
void set_visual_studio_registration(const Toolkit& toolkit, bool is_wanted, Reporter& reporter);

}  // namespace cudaup
