#include <fmt/format.h>

#include "cli/plan_report.hpp"
#include "cli/toolkits.hpp"
#include "os/files.hpp"
#include "os/lock.hpp"
#include "store/bundle_writer.hpp"

namespace cudaup {
namespace {

// A folder beside the output. Its name is fixed, so that the next run clears away what a killed one left.
class Workspace {
 public:
  Workspace(const Path& output, Reporter& reporter)
      : lock_(os::lock_file(output.parent_path() / ("." + output.filename().string() + records_folder) / "lock",
                            os::File::Lock::exclusive, "writing " + os::display(output), reporter, Cancel::root())) {}
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() {
    try {
      os::remove_locked_folder(std::move(lock_));
    } catch (const std::exception&) {
      // The next run tries again.
    }
  }

  [[nodiscard]] Path new_path() const { return os::temporary_beside(lock_.path()); }

 private:
  os::File lock_;
};

// A release's tree may have gained more than was asked for; a bundle holds the request and nothing else.
Match toolkit_to_pack(Session& session, const Path& scratch) {
  const auto asked = gather_for_use(session);
  const bool is_exact = !session.prefix() && names_content(asked.words);
  auto found = is_exact ? std::nullopt : find_toolkit(session, asked, Purpose::look);
  auto match = found              ? std::move(*found)
               : session.prefix() ? require_toolkit(session, asked, Purpose::look)
                                  : ensure_toolkit(session, asked, Purpose::install);
  if (match.toolkit.is_adopted) {
    throw Error(Fault::input, "cudaup bundles only toolkits that it installed", "name a version to install");
  }
  if (is_exact && match.plan.selection.key() != match.toolkit.selection.key()) {
    match.toolkit = session.installer().install(match.plan.selection, {.prefix = scratch});
  }
  match.plan.selection = match.toolkit.selection;
  return match;
}

int run_bundle(Session& session) {
  const auto name = session.arguments.value("output");
  if (!name) {
    throw Error(Fault::input, "bundle needs the name of the file to write", "add -o cuda.tar.zst");
  }
  const auto output = user_path(*name);
  const Workspace work(output, session.console);
  const auto match = toolkit_to_pack(session, work.new_path());
  os::catch_interrupts();
  const auto digest = in_context("cannot write " + os::display(output), [&] {
    const auto draft = work.new_path();
    auto written = write_bundle(match.toolkit, draft);
    os::rename(draft, output);
    return written;
  });
  const auto size = fs::file_size(output);
  session.console.info(fmt::format("packed CUDA {} into {}: {}", match.toolkit.selection.release.text(),
                                   human_bytes(size), component_names(match.toolkit.selection)));
  Json json = plan_json(session, match.plan);
  json.update({{"file", os::display(output)}, {"sha256", digest.hex()}, {"size", size}});
  session.report(json, fmt::format("{}  {}\n", digest.hex(), *name));
  return 0;
}

}  // namespace

Command bundle_command() {
  return {"bundle",
          "pack a toolkit into one tar.zst that restores fast",
          spec_operand(),
          request_options({{"output", "FILE", "the file to write", 'o'},
                           {"prefix", "DIR", "pack the standalone tree there"},
                           {"locked", "", "fail unless cudaup.lock fits"}}),
          run_bundle,
          "12.9 -c compiler,cublas -o cuda.tar.zst"};
}

}  // namespace cudaup
