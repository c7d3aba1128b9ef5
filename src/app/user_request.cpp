#include "app/user_request.hpp"

#include "app/inferred_words.hpp"
#include "host/machine.hpp"
#include "infer/inspect.hpp"
#include "os/files.hpp"

namespace cudaup {
namespace {

// How far down the layers a command reads.
struct Reach {
  Layer last;
  bool is_for_a_prefix = false;
  WithLock with_lock = WithLock::yes;
};

void add_layer(UserRequest& user, const Words& words, const WordSource& source) {
  for (const auto& [name, value] : words) {
    if (user.words.emplace(name, value).second) {
      user.sources.emplace(name, source);
    }
  }
}

void add_project(UserRequest& user, const Path& folder, WithLock with_lock) {
  user.project = folder.empty() ? std::nullopt : Project::find(folder);
  if (!user.project) {
    return;
  }
  const auto& project = *user.project;
  user.lock = with_lock == WithLock::yes ? Lock::read(user.lock_path()) : std::nullopt;
  for (const auto& [name, value] : user.lock ? user.lock->words_beside(project.words) : project.words) {
    const auto& own_file = name == "cuda" ? project.cuda_source : project.words_file;
    const auto file = value == value_of(project.words, name) ? own_file : user.lock_path();
    add_layer(user, {{name, value}}, {Layer::project, os::display(file)});
  }
}

// The default is one toolkit, so its other words go only with its version.
void add_default(UserRequest& user, const Home& home, bool is_for_a_prefix) {
  if (user.lock || user.names("cuda")) {
    return;
  }
  if (user.names("components") &&
      std::ranges::any_of(parse_components(user.words.at("components")), &ComponentRequest::names_a_release)) {
    return;
  }
  auto words = home.default_words();
  std::erase_if(words, [&](const auto& word) { return is_for_a_prefix && word.first != "cuda"; });
  add_layer(user, words, {Layer::user_default, "the default, set by `cudaup use`"});
}

void add_later_layers(UserRequest& user, const Reach& reach, Context& context) {
  if (const auto spec = reach.last >= Layer::variable ? os::variable("CUDAUP_CUDA") : std::nullopt) {
    in_context("cannot read CUDAUP_CUDA", [&] { check_word("cuda", *spec); });
    add_layer(user, {{"cuda", *spec}}, {Layer::variable, "CUDAUP_CUDA"});
  }
  if (reach.last >= Layer::project) {
    add_project(user, context.folder, reach.with_lock);
  }
  if (reach.last >= Layer::user_default && context.home) {
    add_default(user, *context.home, reach.is_for_a_prefix);
  }
}

void add_inference(UserRequest& user, const Reach& reach, Context& context) {
  user.inference.emplace();
  for (const auto& path : split(user.words.at(for_key), "\r\n")) {
    user.inference->add(inspect(path, os::environment()));
  }
  UserRequest below;
  add_later_layers(below, reach, context);
  add_inferred_words(user, below);
}

UserRequest read_layers(const Words& flags, const Reach& reach, Context& context) {
  UserRequest user;
  add_layer(user, flags, {Layer::flags, "the command line"});
  if (flags.contains(for_key)) {
    add_inference(user, reach, context);
  }
  add_later_layers(user, reach, context);
  user.request = parse_request(user.words, native_platform());
  if (user.inference) {
    finish_inferred_request(user, reach.is_for_a_prefix);
  }
  return user;
}

}  // namespace

bool UserRequest::is_from(Layer layer, const std::string& word) const {
  return names(word) && sources.at(word).layer == layer;
}

Words UserRequest::words_from(Layer layer) const {
  auto own = words;
  std::erase_if(own, [&](const auto& word) { return !is_from(layer, word.first); });
  if (inference && own.contains("components") && layer == Layer::flags) {
    own["components"] = named_components;
  }
  return own;
}

bool UserRequest::narrows_release() const {
  return cudaup::narrows_release(words, request);
}

bool UserRequest::names_content() const {
  return names("components") || names("no-static") || names("runtime-only") || names("link-only");
}

UserRequest read_request(const Words& flags, Layer last, Context& context, WithLock with_lock) {
  return read_layers(flags, {last, false, with_lock}, context);
}

UserRequest read_request(const Words& flags, const Settings& settings, Purpose purpose, Context& context) {
  const bool takes_only_flags = settings.prefix && purpose != Purpose::install && !settings.locked;
  return read_layers(flags, {takes_only_flags ? Layer::flags : Layer::user_default, settings.prefix.has_value()},
                     context);
}

UserRequest request_from(const Words& words, const WordSource& source) {
  UserRequest user;
  add_layer(user, words, source);
  user.request = parse_request(user.words, native_platform());
  return user;
}

}  // namespace cudaup
