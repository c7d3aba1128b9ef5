#pragma once

#include "activate/activation.hpp"
#include "choose/decide.hpp"

namespace cudaup {

// What a Windows job needs beside the toolkit. Neither fails a job: each warns with what the user can do instead.

// For CMake's Visual Studio generator and MSBuild.
void register_for_job(const Toolkit& toolkit, Context& context);
// For Ninja and a bare nvcc: adds what vcvarsall.bat sets, unless the job has set up a compiler itself.
void add_developer_environment(const UseInstalled& installed, Activation& activation, Context& context);

}  // namespace cudaup
