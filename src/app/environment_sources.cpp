#include "app/environment_sources.hpp"

#include <fmt/format.h>

#include "host/machine.hpp"
#include "os/filesystem.hpp"

namespace cudaup {
namespace {

const Library* separate_library_of(const std::string& component) {
  return find_first(libraries(), [&](const Library& library) {
    return library.components.front() == component && !library.only_when_pinned;
  });
}

}  // namespace

EnvironmentSources::EnvironmentSources(const UserRequest& user, const Request& request) {
  const bool takes_wheels = !request.forbids_wheels && (request.link_only || request.filter == Filter::no_static);
  if (!user.inference || !takes_wheels || request.platform != native_platform() || !os::has_posix_files()) {
    return;
  }
  for (const auto& library : user.inference->libraries) {
    const auto wants_another = [&](const ComponentRequest& one) {
      return one.library != nullptr &&
             (one.name == library.component ? !one.pin.holds(library.version)
                                            : contains(one.library->exclusive, library.component));
    };
    const auto is_the_same = [&](const EnvironmentLibrary& one) { return one.component == library.component; };
    if (std::ranges::none_of(request.components, wants_another) && std::ranges::none_of(libraries_, is_the_same)) {
      libraries_.push_back(library);
    }
  }
}

void EnvironmentSources::check(InstalledWheel::Check how, Strings& warnings) {
  std::erase_if(libraries_, [&](const EnvironmentLibrary& library) {
    const bool is_intact = library.wheel.is_intact(how);
    if (!is_intact) {
      warnings.push_back(fmt::format("the environment's {} is not used, as its files are not what its RECORD says",
                                     short_name(library.component)));
    }
    return !is_intact;
  });
}

Request EnvironmentSources::without_its_own(Request request) const {
  std::erase_if(request.components, [&](const ComponentRequest& one) {
    return one.library != nullptr && separate_library_of(one.name) != nullptr &&
           std::ranges::any_of(libraries_,
                               [&](const EnvironmentLibrary& library) { return library.component == one.name; });
  });
  return request;
}

void EnvironmentSources::supply(Selection& selection) const {
  for (const auto& library : libraries_) {
    const auto* separate = separate_library_of(library.component);
    auto* component = find_first(selection.components, [&](const Component& one) {
      return one.name == library.component && one.platform == selection.platform;
    });
    if (library.cuda_major != selection.release[0] || (component != nullptr && component->is_locked)) {
      continue;
    }
    if (separate != nullptr) {
      component = component != nullptr ? component : &selection.components.emplace_back();
      *component = {.name = library.component,
                    .version = library.version.text(),
                    .title = separate->title,
                    .platform = selection.platform,
                    .manifest = {separate->product, library.version.text()},
                    .archive = library.wheel.identity};
    } else if (component == nullptr || Version::try_parse(component->version) != library.version) {
      continue;
    }
    component->filter = Filter::no_static;
    component->wheel = library.wheel.identity;
    component->taken = {};
    component->environment = library.wheel.site_packages.string();
  }
  selection.sort();
}

bool EnvironmentSources::accounts_for(const Selection& tree) const {
  return std::ranges::all_of(tree.components, [&](const Component& component) {
    const auto is_it = [&](const EnvironmentLibrary& library) {
      return library.wheel.identity.sha256 == component.carrier().sha256;
    };
    return !component.is_from_environment() || std::ranges::any_of(libraries_, is_it);
  });
}

std::string EnvironmentSources::folder() const {
  return libraries_.empty() ? "" : os::display(libraries_.front().wheel.site_packages);
}

}  // namespace cudaup
