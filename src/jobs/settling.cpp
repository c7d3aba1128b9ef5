#include "jobs/settling.hpp"

#include <set>

#include "choose/decide.hpp"

namespace cudaup {
namespace {

using Presence = ComponentRequest::Presence;

// Of the platforms that a lock covers by default, those that NVIDIA publishes it for.
std::vector<const Platform*> platforms_with(const ComponentRequest& item, const Version& release) {
  const auto* info = component_facts().component(item.name);
  std::vector<const Platform*> found;
  for (const auto& platform : platforms()) {
    const bool is_published = item.library != nullptr
                                  ? item.library->platforms.allows(platform)
                                  : info == nullptr || !info->cuda.holds(release) || info->exists_in(release, platform);
    if (platform.locked_by_default && is_published) {
      found.push_back(&platform);
    }
  }
  return found;
}

// A component that is named is required, so one that some platforms lack says where it is wanted, as pip would.
std::string marker_for(const std::vector<const Platform*>& published) {
  std::set<std::string> systems;
  std::set<std::string> processors;
  for (const auto* platform : published) {
    systems.insert(platform->is_windows() ? "win32" : platform->system);
    processors.insert(platform->processor);
  }
  Strings clauses;
  if (systems.size() == 1) {
    clauses.push_back("sys_platform == '" + *systems.begin() + "'");
  }
  if (processors.size() == 1 && systems.contains("linux")) {
    clauses.push_back("platform_machine == '" + *processors.begin() + "'");
  }
  return clauses.empty() ? "" : "; " + join(clauses, " and ");
}

// Whether the user's own item says all that the found one does.
bool says_as_much(const ComponentRequest& named, const ComponentRequest& found) {
  return named.why.empty() && named.is_required() && named.name == found.name &&
         (found.pin.is_open() || found.pin_is_a_preference || !named.pin.is_open()) &&
         (found.static_libraries != StaticLibraries::required || named.static_libraries == StaticLibraries::required);
}

std::string components_text(const Request& request, const Selection& selection, Reporter& reporter) {
  Strings items;
  for (const auto& one : request.components) {
    const auto says_it = [&](const ComponentRequest& named) { return says_as_much(named, one); };
    if (one.why.empty()) {
      if (one.presence != Presence::incidental) {
        add_once(items, one.typed);
      }
      continue;
    }
    if (std::ranges::any_of(request.components, says_it)) {
      continue;
    }
    const auto published = platforms_with(one, selection.release);
    const bool is_for_other_platforms = !published.empty() && !contains(published, &platform_named(selection.platform));
    if (one.is_required() || selection.find(one.name) != nullptr || is_for_other_platforms) {
      add_once(items, one.typed + marker_for(published));
    } else if (const auto* info = component_facts().component(one.name);
               one.presence != Presence::incidental && (info == nullptr || info->found_in.empty())) {
      reporter.warn(one.typed + " is left out, as it is not available for CUDA " + selection.release.text());
    }
  }
  return join_lists(items);
}

}  // namespace

Words settled_words(const Words& flags, const Layer& below, Context& context) {
  if (!flags.contains(for_key)) {
    return flags;
  }
  const auto user = request_over(Layer::from_flags(flags), below);
  auto request = user.request;
  if (request.components.empty()) {
    throw Error(Fault::unsatisfiable, "what --for names loads none of CUDA's libraries, so there is nothing to record",
                "name its sources instead, or give the components with -c");
  }
  const auto plan = choice_of(decide(user, {}, Purpose::versions_only, context)).plan;
  for (const auto& note : user.notes) {
    context.reporter.warn(note);
  }

  const bool project_names_components =
      below.is_from(Rank::project, WordId::components) && !flags.contains("components");
  auto words = user.words;
  std::erase_if(words, [&](const auto& word) {
    const auto rank = user.sources.at(word.first).rank;
    const bool is_the_projects_to_say =
        below.words.contains(word.first) || (project_names_components && word.first == "runtime-only");
    return word.first == for_key || rank > Rank::inferred ||
           (rank == Rank::inferred && word.first != "cuda" && is_the_projects_to_say);
  });
  // Without the environment, its framework's libraries are link stubs. No word says that of only some.
  const auto needs_real_library = [](const ComponentRequest& one) {
    return !one.needs_only_stubs && one.presence != Presence::incidental &&
           component_facts().group(one.name) == nullptr;
  };
  if (request.allows_stubs() && std::ranges::none_of(request.components, needs_real_library) &&
      !below.names(WordId::link_only)) {
    words.emplace("link-only", "true");
  }
  if (project_names_components && !user.is_from(Rank::project, WordId::components)) {
    request.components.insert(request.components.begin(), below.request.components.begin(),
                              below.request.components.end());
  }
  words["components"] = components_text(request, plan.selection, context.reporter);
  // Stored words are read without the build files, so what those say of the release must be among them.
  if (!request.bounds.empty() && !user.names(WordId::cuda) && !below.names(WordId::cuda)) {
    words["cuda"] = plan.selection.release.series();
  }
  if (std::ranges::any_of(request.components, &ComponentRequest::pin_is_a_preference) && plan.is_complete()) {
    words["cuda"] = plan.selection.release.text();
  }
  return words;
}

Words settled_words(const Words& flags, Context& context) {
  if (!flags.contains(for_key)) {
    return flags;
  }
  const auto project = context.folder.empty() ? std::nullopt : Project::find(context.folder);
  return settled_words(flags, merge({variable_layer(), project ? project_layer(*project, std::nullopt) : Layer()}),
                       context);
}

}  // namespace cudaup
