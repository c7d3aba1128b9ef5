#include "request/user_request.hpp"

#include "host/machine.hpp"
#include "os/filesystem.hpp"
#include "request/infer/inspect.hpp"
#include "request/infer/programs.hpp"
#include "request/inferred_layer.hpp"
#include "resolve/request_text.hpp"

namespace cudaup {
namespace {

bool names_a_release(const Layer& layer) {
  return layer.names(WordId::cuda) || std::ranges::any_of(layer.request.components, &ComponentRequest::names_a_release);
}

// The default is one toolkit, so its other words go only with its version.
Layer default_layer(const Home& home, bool only_its_version) {
  auto words = home.default_words();
  std::erase_if(words, [&](const auto& word) { return only_its_version && word.first != "cuda"; });
  return Layer::from(words, {Rank::user_default, "the default, set by `cudaup use`"});
}

std::optional<Inference> inspect_all(const Layer& flags, const std::vector<Layer>& below) {
  if (!flags.words.contains(for_key)) {
    return std::nullopt;
  }
  const auto given = merge({flags, merge(below)}).request;
  const Intent intent{given.releases(), given.library_path.value_or(false), flags.names(WordId::components)};
  Inference inference;
  for (const auto& path : split(flags.words.at(for_key), "\r\n")) {
    inference.add(inspect(path, intent, os::environment()));
  }
  return inference;
}

// A build on link stubs gets every library, so that it never depends on what a scan or a lock's request could see.
bool wants_every_library(const UserRequest& user) {
  const bool lock_has_them =
      user.lock && user.lock->has_link_only_libraries && !user.is_from(Rank::flags, WordId::components);
  return user.request.link_only && (lock_has_them || (user.inference && user.inference->has_sources));
}

UserRequest combine(const Layer& flags, std::optional<Inference> inference, const Layer& below,
                    std::optional<Lock> lock) {
  UserRequest user{inference ? merge({flags, inferred_layer(*inference, flags, below), below}) : merge({flags, below}),
                   flags.words,
                   std::nullopt,
                   std::move(lock),
                   std::nullopt,
                   std::move(inference)};
  auto& request = user.request;
  narrow_release(user, user.lock ? std::optional(user.lock->release()) : std::nullopt);
  if (user.lock && user.lock->keeps_static_libraries && !request.static_libraries) {
    request.static_libraries = StaticLibraries::where_published;
  }
  finish_request(request, native_platform());
  if (user.inference && user.inference->needs.empty() && !flags.names(WordId::components)) {
    request.components.clear();
  }
  if (wants_every_library(user)) {
    request.add_incidental_libraries();
  }
  std::ranges::stable_partition(request.components, [](const ComponentRequest& one) {
    return one.presence != ComponentRequest::Presence::incidental;
  });
  if (user.inference && value_of(user.words, "components").empty()) {
    user.words.erase("components");
  }
  return user;
}

}  // namespace

bool UserRequest::narrows_release() const {
  return std::ranges::any_of(vocabulary(), [&](const Word& word) {
    return names(word.id) && word.narrows_release != nullptr && word.narrows_release(request);
  });
}

bool UserRequest::names_content() const {
  using enum WordId;
  return names_components() ||
         std::ranges::any_of(std::array{without, static_libraries, no_static, runtime_only, link_only},
                             [&](WordId word) { return names(word); });
}

bool UserRequest::adds_every_library() const {
  return std::ranges::any_of(request.components, [](const ComponentRequest& one) {
    return one.presence == ComponentRequest::Presence::incidental && one.why.empty();
  });
}

Layer project_layer(const Project& project, const std::optional<Lock>& lock) {
  auto layer = Layer::from(lock ? lock->words_beside(project.words) : project.words, {Rank::project, ""});
  for (auto& [name, source] : layer.sources) {
    const auto& own_file = name == "cuda" ? project.cuda_source : project.words_file;
    source.name =
        os::display(layer.words.at(name) == value_of(project.words, name) ? own_file : project.folder / lock_file);
  }
  return layer;
}

Layer variable_layer() {
  const auto spec = os::variable("CUDAUP_CUDA");
  return in_context("cannot read CUDAUP_CUDA", [&] {
    return Layer::from(spec ? Words{{"cuda", *spec}} : Words{}, {Rank::variable, "CUDAUP_CUDA"});
  });
}

UserRequest read_request(const Layer& flags, const Reach& reach, const UserPlaces& places) {
  std::vector<Layer> below;
  if (reach.last >= Rank::variable) {
    below.push_back(variable_layer());
  }
  auto project = reach.last >= Rank::project && !places.folder.empty() ? Project::find(places.folder) : std::nullopt;
  auto lock = project ? Lock::read(project->folder / lock_file) : std::nullopt;
  if (project) {
    below.push_back(project_layer(*project, lock));
  }
  auto inference = inspect_all(flags, below);
  if (reach.last >= Rank::user_default && places.home && !lock && !names_a_release(flags) &&
      std::ranges::none_of(below, names_a_release)) {
    below.push_back(default_layer(*places.home, reach.is_for_a_prefix || (inference && !inference->claims.empty())));
  }

  auto user = combine(flags, std::move(inference), merge(below), std::move(lock));
  user.project = std::move(project);
  // A standalone tree for a program keeps only the libraries that the program loads.
  if (reach.is_for_a_prefix && user.inference && !user.inference->builds() && user.request.runtime_only) {
    user.request.loaded_from = libraries_to_keep(*user.inference, flags.request.components);
  }
  return user;
}

UserRequest read_request(const Words& flags, Rank last, const UserPlaces& places) {
  return read_request(Layer::from_flags(flags), {last}, places);
}

UserRequest request_over(const Layer& flags, const Layer& below, std::optional<Lock> lock) {
  return combine(flags, inspect_all(flags, {below}), below, std::move(lock));
}

}  // namespace cudaup
