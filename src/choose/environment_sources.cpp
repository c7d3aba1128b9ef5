#include "choose/environment_sources.hpp"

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

bool wants_another(const ComponentRequest& item, const Request& request, const EnvironmentLibrary& library) {
  if (item.name != library.component) {
    return item.library != nullptr && contains(item.library->exclusive, library.component);
  }
  const bool is_pinned_by_user = item.why.empty() && !item.pin.holds(library.version);
  return is_pinned_by_user || request.contents_for(item).static_libraries;
}

}  // namespace

EnvironmentSources::EnvironmentSources(const Inference& inference, const Request& request, const Selection* locked)
    : locked_(locked) {
  if (request.forbids_wheels || request.runtime_only || request.platform != native_platform() ||
      !os::has_posix_files()) {
    return;
  }
  for (const auto& library : inference.libraries) {
    if (std::ranges::find(intact_, library.component, &EnvironmentLibrary::component) != intact_.end()) {
      continue;
    }
    if (!library.wheel.seems_intact()) {
      warnings.push_back(fmt::format("the environment's {} is not used, as its files are not what its RECORD says",
                                     short_name(library.component)));
      continue;
    }
    intact_.push_back(library);
    if (request.leaves_out(library.component) ||
        std::ranges::any_of(request.components,
                            [&](const ComponentRequest& item) { return wants_another(item, request, library); })) {
      declined_.push_back(library.component);
    }
  }
}

const EnvironmentLibrary* EnvironmentSources::usable(const std::string& component) const {
  return contains(declined_, component)
             ? nullptr
             : find_first(intact_, [&](const EnvironmentLibrary& one) { return one.component == component; });
}

Request EnvironmentSources::without_environment_libraries(Request request) const {
  std::erase_if(request.components, [&](const ComponentRequest& one) {
    const auto* library =
        one.library != nullptr && separate_library_of(one.name) != nullptr ? usable(one.name) : nullptr;
    // Under a lock, what the user names stays the lock's to give.
    return library != nullptr && (locked_ == nullptr || !one.why.empty());
  });
  return request;
}

void EnvironmentSources::supply(Selection& selection, const Selection* kept) const {
  for (const auto& library : intact_) {
    const auto* held = kept != nullptr ? kept->find(library.component) : nullptr;
    if (usable(library.component) == nullptr || library.cuda_major != selection.release[0] ||
        (held != nullptr && held->source<Environment>() == nullptr)) {
      continue;
    }
    auto* component = find_first(selection.components, [&](const Component& one) {
      return one.name == library.component && one.platform == selection.platform;
    });
    if (const auto* separate = separate_library_of(library.component); separate != nullptr && locked_ == nullptr) {
      component = component != nullptr ? component : &selection.components.emplace_back();
      *component = {.name = library.component,
                    .title = separate->title,
                    .platform = selection.platform,
                    .manifest = {separate->product, library.version.text()}};
    }
    if (component == nullptr || component->contents.static_libraries) {
      continue;
    }
    if (Version::try_parse(component->version) != library.version) {
      if (locked_ != nullptr) {
        continue;
      }
      // The environment's copy is the one that will be loaded, whatever version the release has.
      component->version = library.version.text();
      component->archive = library.wheel.identity;
    }
    *component = component->with_only({library.wheel.as_source(), Contents::usual()});
  }
  selection.sort();
}

bool EnvironmentSources::accounts_for(const Selection& tree) const {
  return std::ranges::all_of(tree.components, [&](const Component& component) {
    const auto* source = component.source<Environment>();
    const auto is_it = [&](const EnvironmentLibrary& library) {
      return library.wheel.identity.sha256 == source->file.sha256;
    };
    return source == nullptr || std::ranges::any_of(intact_, is_it);
  });
}

}  // namespace cudaup
