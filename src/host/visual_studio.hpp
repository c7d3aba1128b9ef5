#pragma once

#include "base/version.hpp"
#include "os/process.hpp"
#include "resolve/compiler.hpp"

namespace cudaup {

// Every instance that vswhere reports, Build Tools and previews included.
std::vector<Path> visual_studio_instances(const os::Environment& environment);
// The toolsets of one instance, such as 14.44.35207.
std::vector<Version> msvc_toolsets(const Path& instance);

// How to make each of CMake's generators use this toolset, where it is not the default.
std::string toolset_advice(const Compiler& msvc);
// The variables that the toolset's vcvarsall.bat sets or changes, as Ninja and a bare nvcc need them.
os::Environment developer_environment(const Path& cl, const os::Environment& environment);

// Copies a toolkit's MSBuild files into every instance, and gives the folders. Each copy is first noted in the file
// `record`. A file that is already there, from NVIDIA's installer, stays and is not noted.
Strings register_with_visual_studio(const Path& toolkit, const Path& record, const os::Environment& environment);
// Deletes the copies that the record names, and the record.
void unregister_from_visual_studio(const Path& record);

// Whether any instance has the MSBuild files of a later series, which CMake's generator takes before these.
bool has_newer_registration(const Version& release, const os::Environment& environment);

}  // namespace cudaup
