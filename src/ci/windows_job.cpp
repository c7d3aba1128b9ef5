#include "ci/windows_job.hpp"

#include <fmt/format.h>

#include "activate/switching.hpp"
#include "host/visual_studio.hpp"
#include "jobs/activating.hpp"
#include "os/filesystem.hpp"
#include "toolkit/installed.hpp"

namespace cudaup {

void register_for_job(const Toolkit& toolkit, Context& context) {
  const auto flag = fmt::format("give CMake's Visual Studio generator -T \"cuda={}\"", os::display(toolkit.root));
  try {
    // An earlier job's toolkit would win if it is newer.
    for (const auto& name : context.home ? toolkit_names(*context.home) : Strings{}) {
      const auto root = context.home->toolkits() / name;
      if (const auto other = open_if_sound(root);
          other && root != toolkit.root && std::holds_alternative<Workspace>(other->owner)) {
        unregister_from_visual_studio(visual_studio_record(root));
      }
    }
    set_visual_studio_registration(toolkit, true, context.reporter);
    if (has_newer_registration(toolkit.selection.release, os::environment())) {
      context.reporter.warn("Visual Studio also knows a newer CUDA, and prefers it; " + flag);
    }
  } catch (const Error& error) {
    context.reporter.warn(fmt::format("not registered with Visual Studio: {}; {}", error.summary(), flag));
  }
}

void add_developer_environment(const UseInstalled& installed, Activation& activation, Context& context) {
  auto& finder = context.compilers();
  const auto named = compiler_for(installed, context);
  const bool is_the_users =
      finder.has_users_choice() && !(installed.request.names_a_compiler() && named.differs_from_cxx);
  const auto compiler = named.compiler ? named.compiler : named.problem.empty() ? finder.standard() : std::nullopt;
  if (is_the_users || !compiler || compiler->family != "msvc") {
    return;
  }
  const auto before = deactivated(os::environment());
  os::Environment after;
  try {
    after = developer_environment(compiler->path, before);
  } catch (const Error& error) {
    context.reporter.warn(error.summary() + "; for Ninja, run it in a step of your own");
    return;
  }
  auto& changes = activation.changes;
  // The cl.exe on PATH now serves, and a later step that sets up another must win.
  if (!finder.has_users_choice()) {
    std::erase_if(changes, [](const Change& one) { return one.name == "CUDAHOSTCXX" || one.name == "NVCC_CCBIN"; });
    for (auto& change : changes) {
      std::erase_if(change.values, [](const std::string& value) { return value.starts_with("-ccbin="); });
    }
    std::erase_if(changes,
                  [](const Change& one) { return one.kind == Change::Kind::prepend_flag && one.values.empty(); });
  }
  auto folders = split(value_of(after, "PATH"), ";");
  const auto known = split(value_of(before, "PATH"), ";");
  std::erase_if(folders, [&](const std::string& folder) { return contains(known, folder); });
  if (auto* path = find_first(changes, [](const Change& one) { return one.name == "PATH"; })) {
    append(path->values, folders);
  }
  after.erase("PATH");
  // Cargo would now take link.exe from PATH, where Git Bash puts another program of that name first.
  const auto* linker = compiler->path.parent_path().filename() == "x64" ? "CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_LINKER"
                                                                        : "CARGO_TARGET_AARCH64_PC_WINDOWS_MSVC_LINKER";
  if (!before.contains(linker)) {
    after[linker] = os::display(compiler->path.parent_path() / "link.exe");
  }
  for (const auto& [name, value] : after) {
    changes.push_back({Change::Kind::set, name, {value}});
  }
}

}  // namespace cudaup
