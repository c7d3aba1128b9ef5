#include <fmt/format.h>

#include "cli/plan_report.hpp"
#include "cli/planning.hpp"
#include "host/machine.hpp"
#include "os/files.hpp"

namespace cudaup {
namespace {

// A damaged lock stops only a run that would build on it.
std::optional<Lock> earlier_lock(Session& session, const Path& path) {
  return session.arguments.flag("upgrade") ? std::nullopt : Lock::read(path);
}

// Locking again moves nothing that still fits.
std::vector<Selection> select(Session& session, const Asked& asked, const std::optional<Lock>& earlier) {
  Strings usual;
  for (const auto& platform : platforms()) {
    if (platform.locked_by_default) {
      usual.push_back(platform.name);
    }
  }
  const auto names = platforms_asked(asked, usual);
  const bool may_skip = !asked.words.contains("platforms") && !asked.words.contains("platform");
  if (earlier && !earlier->selections.empty() && earlier->request == asked.words) {
    return earlier->selections;
  }
  if (earlier && !earlier->selections.empty() && asked.request.cuda.holds(earlier->selections.front().release) &&
      value_of(earlier->request, "pick") == value_of(asked.words, "pick")) {
    auto same_release = asked;
    same_release.request.words["cuda"] = earlier->selections.front().release.text();
    try {
      return select_for_platforms(session, same_release, names, may_skip);
    } catch (const Error& error) {
      if (error.fault != Fault::unsatisfiable) {
        throw;
      }
    }
  }
  return select_for_platforms(session, asked, names, may_skip);
}

int run_lock(Session& session) {
  const auto project = Project::find(fs::current_path()).value_or(Project{fs::current_path()});
  const auto path = project.folder / lock_file;
  const auto earlier = earlier_lock(session, path);
  auto words = words_from_flags(session.arguments);
  if (const auto spec = os::variable("CUDAUP_CUDA")) {
    words.emplace("cuda", *spec);
  }
  // Without a project file or flags, the lock's own request is all there is to go by.
  const auto last = words.empty() && project.words.empty() ? Lock::read(path) : earlier;
  const auto& standing = last && last->project == project.words && words.empty() ? last->request : project.words;
  words.insert(standing.begin(), standing.end());
  if (const auto refused = machine_words(words); !refused.empty()) {
    throw Error(
        Fault::input,
        fmt::format("a lock cannot hold {}: {}, which depends on the machine", refused.front(), words[refused.front()]),
        "name it outright, such as --arch 90 or --host-compiler gcc-13");
  }
  check_word("cuda", words.contains("cuda") ? words["cuda"] : "latest");
  if (session.arguments.flag("upgrade")) {
    session.loader().distrust_listings();
  }
  const Lock lock{words, project.words, select(session, asked_with(session, words), earlier)};
  const bool is_changed = os::read_file(path) != lock.text();
  if (is_changed) {
    os::replace_file(path, lock.text());
  }
  const auto rows = map_to(lock.selections, [](const Selection& one) {
    return Strings{one.platform, one.release.text(), human_bytes(one.download_size()), component_names(one)};
  });
  session.console.info((is_changed ? "wrote " : "nothing to change in ") + os::display(path));
  session.report({{"file", os::display(path)},
                  {"changed", is_changed},
                  {"release", lock.selections.front().release.text()},
                  {"platforms", map_to(lock.selections, [](const Selection& one) { return one.platform; })}},
                 table(rows));
  return 0;
}

}  // namespace

Command lock_command() {
  return {"lock",         "write cudaup.lock, with exact archives for each platform",
          spec_operand(), request_options({{"upgrade", "", "move to the newest versions that fit"}}, {}),
          run_lock,       "--platforms linux-x86_64,linux-sbsa"};
}

}  // namespace cudaup
