#pragma once

#include "host/compilers.hpp"
#include "host/conda.hpp"
#include "toolkit/damage.hpp"
#include "toolkit/home.hpp"

namespace cudaup {

// The host compilers that cudaup has installed. Each is a conda environment, with scripts in bin/ that fit it to this
// system. It exists from the moment that its receipt does.

// In the home and its sites, newest first.
std::vector<HostCompiler> fetched_compilers(const Home& home);
Path folder_of_fetched(const HostCompiler& compiler);
// For a micromamba of our own.
Path conda_folder(const Home& home);

// The caller holds the home's lock, shared.
void install_compiler(const Home& home, const Compiler& compiler, const Conda& conda, Reporter& reporter);
// One that is in use is refused, unless forced.
void remove_compiler(const Home& home, const std::string& name, bool force, Reporter& reporter);
// Keeps `remove` away for as long as the file stays open.
os::File hold_in_use(const HostCompiler& compiler);

// Of this home's own, damaged ones too.
Strings compiler_names(const Home& home);
// Reads every file.
std::vector<Damage> find_compiler_damage(const Home& home, const std::string& name);
// What a killed install or removal left, and conda's own files. The caller holds the home's lock, exclusively.
std::vector<Path> compiler_leftovers(const Home& home);

}  // namespace cudaup
