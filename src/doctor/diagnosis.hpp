#pragma once

#include "activate/activation.hpp"
#include "host/driver.hpp"

// What `doctor` looks for.
namespace cudaup {

struct Finding {
  bool is_problem;  // else only a note
  std::string text;
  std::string fix;
};
using FindingList = std::vector<Finding>;

// With links followed.
bool is_under(const Path& path, const Path& root);

// In the environment as it is: other nvccs, variables that disagree, and libraries on the loader's path.
// `activate` is the command that activates the toolkit.
FindingList check_environment(const Activation& activation, const os::Environment& environment,
                              const std::string& activate);
// The links that a toolkit made of pip's wheels lacks.
FindingList check_link_files(const Activation& activation, const Selection& selection);
FindingList check_driver_fit(const Driver& driver, const Activation& activation);

struct KernelTest {
  std::string outcome;
  FindingList findings;
};
// Compiles a kernel and links it with nvcc, with the shared cudart, and as a project with C++ does, and runs it where
// there is a GPU that the toolkit supports.
KernelTest test_kernel(const Activation& activation, const Driver& driver, const os::Environment& environment);

}  // namespace cudaup
