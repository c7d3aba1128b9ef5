#include "app/inferred_words.hpp"

#include <fmt/format.h>

#include "host/machine.hpp"
#include "os/machine.hpp"

namespace cudaup {
namespace {

Error refusal_by(const ReleaseClaim& claim, const std::string& wanted) {
  return Error(Fault::unsatisfiable, fmt::format("CUDA {} does not go with what --for names", wanted),
               "leave the version out, or name one of CUDA " + claim.accepted.text())
      .because(claim.why);
}

// What all accept and, within that, what the first claims prefer.
VersionRange narrowed(VersionRange range, const Inference& inference) {
  const auto narrow = [&](const VersionRange& other) {
    const auto is_within = [](const VersionRange& inner, const VersionRange& outer) {
      return inner.single() != nullptr && outer.holds(*inner.single()) && outer.holds(inner.single()->newest());
    };
    if (!is_within(range, other)) {
      range = is_within(other, range) ? other : range.within(other);
    }
  };
  for (const auto& claim : inference.claims) {
    if (!overlap(range, claim.accepted)) {
      throw refusal_by(claim, range.text());
    }
    narrow(claim.accepted);
  }
  for (const auto& claim : inference.claims) {
    if (overlap(range, claim.preferred)) {
      narrow(claim.preferred);
    }
  }
  return range;
}

void settle_release(UserRequest& user, const UserRequest& below, const WordSource& source) {
  const auto& inference = user.inference.value();
  if (user.names("cuda")) {
    const auto spec = parse_spec(user.words.at("cuda"));
    if (const auto* range = std::get_if<VersionRange>(&spec)) {
      user.words["cuda"] = narrowed(*range, inference).text();
    }
    return;
  }
  const auto accepts = [&](const Version& release) {
    return std::ranges::all_of(inference.claims, [&](const auto& claim) { return claim.accepted.holds(release); });
  };
  if (below.lock && accepts(below.lock->release())) {
    return;
  }
  auto range = narrowed({}, inference);
  // Where that leaves a choice, as a program's major does, the later layers make it.
  const auto spec = below.names("cuda") ? parse_spec(below.words.at("cuda")) : Spec();
  if (const auto* later = std::get_if<VersionRange>(&spec); later != nullptr && overlap(*later, range)) {
    range = narrowed(*later, inference);
  }
  user.words["cuda"] = range.text();
  user.sources["cuda"] = source;
}

std::vector<ComponentRequest> named_by_flags(const UserRequest& user) {
  return user.named_components.empty() ? std::vector<ComponentRequest>{} : parse_components(user.named_components);
}

std::string component_of(const Need& need) {
  return parse_components(need.component).front().name;
}

void settle_components(UserRequest& user, const WordSource& source) {
  const auto& inference = user.inference.value();
  user.named_components = value_of(user.words, "components");
  const auto named = named_by_flags(user);
  Strings items = user.named_components.empty() ? Strings{} : Strings{user.named_components};
  for (const auto& need : inference.needs) {
    const auto is_it = [name = component_of(need)](const ComponentRequest& one) {
      return one.name == name && !one.pin.is_open();
    };
    if (std::ranges::none_of(named, is_it)) {
      items.push_back(short_name(need.component) +
                      (need.version.empty() || need.version_is_a_hint ? "" : "@" + need.version));
    }
  }

  user.words["components"] = join(items, user.named_components.find_first_of(";#") == std::string::npos ? "," : "\n");
  user.sources.emplace("components", source);
}

// One that the flags give is never overruled by another that would clash with it.
Words filters_for(const UserRequest& user) {
  const auto& inference = user.inference.value();
  const auto is_on = [&](const char* word) { return user.names(word) && parse_flag(word, user.words.at(word)); };
  const bool needs_static =
      inference.needs_static || std::ranges::any_of(named_by_flags(user), &ComponentRequest::is_static);
  const bool only_runs = !inference.builds && !is_on("link-only") && !needs_static;
  const bool wants_real_libraries = is_on("runtime-only") || is_on("no-static") || needs_static;
  const bool only_links = inference.is_python && inference.loaded.empty() && !wants_real_libraries;
  Words words{{"runtime-only", only_runs ? "true" : "false"}};
  if (only_links || only_runs || !inference.loaded.empty() || needs_static) {
    words["link-only"] = only_links ? "true" : "false";
  }
  if (!only_runs) {
    words["no-static"] = needs_static ? "false" : "true";
  }
  if (inference.is_python) {
    words["library-path"] = inference.loaded.empty() ? "false" : "true";
  }
  // The compiler and cudart stay whole under link-only.
  if (only_links) {
    words.erase("no-static");
  }
  return words;
}

}  // namespace

void add_inferred_words(UserRequest& user, const UserRequest& below) {
  const auto& inference = user.inference.value();
  const WordSource source{Layer::inferred, as_arguments({{for_key, user.words.at(for_key)}})};
  if (!inference.claims.empty()) {
    settle_release(user, below, source);
  }
  settle_components(user, source);
  auto words = filters_for(user);
  // A word that is off need only be said where a later layer turns it on.
  std::erase_if(words, [&](const auto& word) {
    return word.second == "false" && word.first != "library-path" && !below.names(word.first);
  });
  if (!inference.processor.empty() && (inference.processor != os::processor_name() || os::is_windows())) {
    words["platform"] = platform_name("linux-" + (inference.processor == "aarch64" ? "arm64" : inference.processor));
  }
  for (const auto& [name, value] : words) {
    if (user.words.emplace(name, value).second) {
      user.sources.emplace(name, source);
    }
  }
}

void finish_inferred_request(UserRequest& user, bool is_for_a_prefix) {
  const auto& inference = user.inference.value();
  auto& request = user.request;
  const auto named = named_by_flags(user);
  const bool keeps_preferred =
      !inference.claims.empty() && overlap(request.releases(), inference.claims.front().preferred) &&
      !(user.lock && !user.is_from(Layer::flags, "cuda") && !user.is_from(Layer::inferred, "cuda"));
  for (auto component = request.components.begin() + static_cast<std::ptrdiff_t>(named.size());
       component != request.components.end(); ++component) {
    const auto* need =
        find_first(inference.needs, [&](const Need& one) { return component_of(one) == component->name; });
    if (need == nullptr) {
      continue;
    }
    component->is_optional = need->is_optional;
    request.reasons.emplace(component->name, need->why);
    // An exact release leaves nothing for a hint to pick.
    const auto* exact = request.releases().single();
    if (need->version_is_a_hint && keeps_preferred && !request.names_a_toolkit() &&
        (exact == nullptr || exact->size() < 3)) {
      component->pin = VersionRange::parse(need->version);
      component->pin_is_a_hint = true;
    }
  }
  for (const auto& component : named) {
    request.reasons.emplace(component.name, "-c names it");
  }
  if (is_for_a_prefix && request.filter == Filter::runtime_only && named.empty() && !inference.builds) {
    request.loaded_from = inference.loaded;
    std::ranges::sort(request.loaded_from);
  }
}

void require_accepted(const UserRequest& user, const Version& release) {
  for (const auto& claim : user.inference ? user.inference->claims : std::vector<ReleaseClaim>{}) {
    if (!claim.accepted.holds(release)) {
      throw refusal_by(claim, release.text());
    }
  }
}

std::string reason_for(const Component& component, const Selection& selection, const Request& request) {
  const auto& facts = component_facts();
  const auto is_it = [&](const std::string& name) {
    const auto* info = facts.component(name);
    return name == component.name ||
           (info != nullptr && contains(info->found_in, component.name) && selection.find(name) == nullptr);
  };
  if (request.reasons.contains(component.name)) {
    return request.reasons.at(component.name);
  }
  for (const auto& [name, why] : request.reasons) {
    if (const auto* group = facts.group(name);
        group != nullptr ? contains(group->members, component.name) : is_it(name)) {
      return why;
    }
  }
  for (const auto& other : selection.components) {
    const auto* library = other.manifest.product == toolkit_product ? nullptr : library_named(other.manifest.product);
    auto needs = library != nullptr ? library->needs : Strings{};
    if (const auto* info = facts.component(other.name)) {
      append(needs, map_to(info->needs, [](const Dependency& one) { return one.name; }));
      append(needs, info->builds_with);
    }
    if (other.name != component.name && std::ranges::any_of(needs, is_it)) {
      return short_name(other.name) + " needs it";
    }
  }
  return "another component needs it";
}

}  // namespace cudaup
