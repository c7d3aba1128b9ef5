#include "toolkit/abandoned.hpp"

#include "base/overloaded.hpp"
#include "os/filesystem.hpp"
#include "project/lock.hpp"
#include "project/project.hpp"
#include "source/installed_wheel.hpp"

namespace cudaup {
namespace {

bool is_gone(const std::string& path) {
  return !os::status(path);
}

std::string why_lock_has_moved_on(const std::string& project, const Selection& tree) {
  if (project.empty()) {
    return "";
  }
  const auto path = Path(project) / lock_file;
  const auto lock = Lock::read(path);
  if (!lock) {
    return os::display(path) + " is gone";
  }
  const auto* locked = lock->selection_for(tree.platform);
  return locked != nullptr && tree.follows(*locked) ? "" : os::display(path) + " now names another toolkit";
}

}  // namespace

std::string why_abandoned(const Toolkit& toolkit) {
  const auto* python_has_changed = "its Python environment has changed or is gone";
  if (has_outlived_a_wheel(toolkit.selection)) {
    return python_has_changed;
  }
  return std::visit(
      Overloaded{
          [&](const LockedProject& project) { return why_lock_has_moved_on(project.folder, toolkit.selection); },
          [&](const PythonEnvironment& python) {
            return is_gone(python.folder) || std::ranges::any_of(python.frameworks, is_gone)
                       ? python_has_changed
                       : why_lock_has_moved_on(python.locked_project, toolkit.selection);
          },
          [](const Workspace& job) { return is_gone(job.folder) ? "its workspace " + job.folder + " is gone" : ""; },
          [](const auto& /*never_leaves*/) { return std::string(); }},
      toolkit.owner);
}

}  // namespace cudaup
