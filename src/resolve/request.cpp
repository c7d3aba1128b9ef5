#include "resolve/request.hpp"

#include "catalog/components.hpp"

namespace cudaup {

void Expectations::add(const Expectations& other) {
  for (const auto& variable : other.variables) {
    add_once(variables, variable);
  }
  if (other.fixed_folder && (!fixed_folder || (other.fixed_folder->is_needed && !fixed_folder->is_needed))) {
    fixed_folder = other.fixed_folder;
  }
  native_gpu = native_gpu.empty() ? other.native_gpu : native_gpu;
  environment = environment ? environment : other.environment;
}

const VersionRange& Request::releases() const {
  static const VersionRange all;
  const auto* range = std::get_if<VersionRange>(&cuda);
  return range != nullptr ? *range : all;
}

Request Request::at(const Version& release) const {
  Request request = *this;
  request.cuda = VersionRange::of(release);
  return request;
}

Request Request::on(const std::string& other_platform) const {
  Request request = *this;
  request.platform = other_platform;
  if (!compilers.empty() && !platform_named(other_platform).takes_compiler(compilers.front().family)) {
    request.compilers.clear();
  }
  if (!target.empty() && (is_windows(other_platform) != is_windows(target) || target == other_platform)) {
    request.target.clear();
  }
  request.compat = compat && !is_windows(other_platform);
  return request;
}

void Request::use_default_components() {
  const char* group = runtime_only ? "runtime" : "compiler";
  components.push_back({.typed = group, .name = group});
  if (link_only) {
    add_incidental_libraries();
  }
}

void Request::add_incidental_libraries() {
  for (const auto& name : component_facts().group("libraries")->members) {
    if (!leaves_out(name)) {
      components.push_back(
          {.typed = short_name(name), .name = name, .presence = ComponentRequest::Presence::incidental});
    }
  }
}

void Request::drop_incidental_components_unless(const std::function<bool(const std::string&)>& is_held) {
  std::erase_if(components, [&](const ComponentRequest& one) {
    return one.presence == ComponentRequest::Presence::incidental && !is_held(one.name);
  });
}

Contents Request::contents_for(const ComponentRequest& item) const {
  if (runtime_only) {
    return {.headers = false, .loaded_from = loaded_from};
  }
  auto contents = link_only || item.needs_only_stubs ? Contents::link_only() : Contents::usual();
  const bool comes_anyway = static_libraries.value_or(item.static_libraries) == StaticLibraries::where_published;
  contents.static_libraries = requires_static(item) || (comes_anyway && !contents.has_stubs());
  return contents;
}

bool Request::requires_static(const ComponentRequest& item) const {
  const bool is_asked_of_all =
      static_libraries == StaticLibraries::required && item.presence != ComponentRequest::Presence::incidental;
  return !runtime_only && (is_asked_of_all || item.static_libraries == StaticLibraries::required);
}

bool Request::allows_stubs() const {
  return link_only || std::ranges::any_of(components, &ComponentRequest::needs_only_stubs);
}

bool Request::leaves_out(const std::string& component) const {
  return std::ranges::any_of(without, [&](const ComponentRequest& one) { return stands_for(one.name, component); });
}

bool Request::is_for_jetson() const {
  const auto& runs_on = target.empty() ? platform : target;
  if (board_named(runs_on) != nullptr || platform_named(runs_on).is_tegra) {
    return true;
  }
  const auto is_tegra = [](const GpuCode& code) { return code.architecture->tegra; };
  return !arch.targets.empty() && std::ranges::all_of(arch.targets, is_tegra);
}

}  // namespace cudaup
