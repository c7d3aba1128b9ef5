#include "jobs/stable_links.hpp"

#include <set>

#include "choose/installed_choice.hpp"
#include "os/files.hpp"
#include "toolkit/installed.hpp"

namespace cudaup {
namespace {

std::optional<Toolkit> toolkit_outside_projects(const std::string& series, Context& context) {
  const auto user = request_over(Layer::from_flags({{"cuda", series}}), {});
  const Settings settings;
  const auto situation = Situation::gather(user, settings, Purpose::activate, context);
  auto any_components = situation.request;
  any_components.components.clear();
  for (const auto& request : {situation.request, any_components}) {
    for (auto& [toolkit, plan] : installed_matches(request, Among::serving, situation, context)) {
      if (serves_any_folder(toolkit.owner)) {
        return std::move(toolkit);
      }
    }
  }
  return std::nullopt;
}

void point(const Path& link, const Toolkit& toolkit) {
  const bool is_own = !toolkit.in_site_home && !toolkit.is_adopted;
  const auto target = is_own ? toolkit.root.lexically_relative(link.parent_path()) : toolkit.root;
  if (std::error_code absent; fs::read_symlink(link, absent) != target) {
    const os::Discarded draft(os::temporary_beside(link));
    os::make_folders(link.parent_path());
    os::make_link(target.string(), draft.path());
    os::rename(draft.path(), link);
  }
}

}  // namespace

void refresh_stable_links(Context& context) {
  if (!os::has_posix_files() || !context.home) {
    return;
  }
  const auto folder = context.home->stable_links();
  std::set<std::string> all_series;
  for (const auto& name : os::list_folder(folder)) {
    all_series.insert(name);
  }
  for (const auto& home : context.home->with_sites()) {
    for (const auto& name : toolkit_names(home)) {
      all_series.insert(release_in_name(name).value_or(Version{}).series());
    }
  }
  try {
    for (const auto& series : all_series) {
      const auto link = folder / series;
      const auto status = os::status(link);
      if (!Version::try_parse(series) || (status && status->type != os::Status::Type::link)) {
        continue;  // Someone else's.
      }
      if (const auto toolkit = toolkit_outside_projects(series, context)) {
        point(link, *toolkit);
      } else {
        os::remove_file(link);
      }
    }
  } catch (const Error& error) {
    context.reporter.debug("the links in " + os::display(folder) + " stay as they are: " + error.summary());
  }
}

Path stable_link_to(const Toolkit& toolkit, Context& context) {
  refresh_stable_links(context);
  auto link = require_home(context.home).stable_links() / toolkit.selection.release.series();
  if (std::error_code absent; !fs::equivalent(link, toolkit.root, absent)) {
    throw Error(Fault::unsatisfiable, "no stable path leads to " + os::display(toolkit.root), "drop --stable")
        .because(os::has_posix_files()
                     ? "only the newest plain toolkit of a series has one; there is none for a lock, a "
                       "prefix, link-only or an older patch"
                     : "Windows has none");
  }
  return link;
}

}  // namespace cudaup
