#include "request/inferred_layer.hpp"

#include <fmt/format.h>

#include "host/machine.hpp"
#include "resolve/request_text.hpp"

namespace cudaup {
namespace {

using Presence = ComponentRequest::Presence;

WordSource source_of_findings(const Layer& layer) {
  return {Rank::inferred, as_arguments({{for_key, layer.words.at(for_key)}})};
}

Error refusal_by(const ReleaseClaim& claim, const std::string& wanted) {
  return Error(Fault::unsatisfiable, fmt::format("CUDA {} does not go with what --for names", wanted),
               "leave the version out, or name one of CUDA " + claim.accepted.text())
      .because(claim.why);
}

// What all accept and, within that, what the first claims prefer.
VersionRange narrowed(VersionRange range, const std::vector<ReleaseClaim>& claims) {
  const auto narrow = [&](const VersionRange& other) {
    const auto is_within = [](const VersionRange& inner, const VersionRange& outer) {
      return inner.single() != nullptr && outer.holds(*inner.single()) && outer.holds(inner.single()->newest());
    };
    if (!is_within(range, other)) {
      range = is_within(other, range) ? other : range.within(other);
    }
  };
  for (const auto& claim : claims) {
    if (!overlap(range, claim.accepted)) {
      throw refusal_by(claim, range.text());
    }
    narrow(claim.accepted);
  }
  for (const auto& claim : claims) {
    if (overlap(range, claim.preferred)) {
      narrow(claim.preferred);
    }
  }
  return range;
}

class LayerMaker {
 public:
  LayerMaker(const Inference& inference, const Layer& flags, const Layer& below)
      : inference_(inference),
        flags_(flags),
        below_(below),
        given_(merge({flags, below})),
        source_(source_of_findings(flags)) {}

  Layer make() {
    layer_.request.claims = inference_.claims;
    layer_.request.bounds = inference_.bounds;
    layer_.notes = inference_.notes;
    layer_.request.expectations = inference_.expectations;
    std::erase_if(layer_.request.bounds,
                  [&](const ReleaseBound& bound) { return bound.is_from_architecture && given_.names(WordId::arch); });
    add_filters();
    if (inference_.needs.empty()) {
      layer_.notes.emplace_back(
          "what --for names loads none of CUDA's libraries: it links them statically, needs only the driver, or opens "
          "them itself, in which case name them with -c");
    }
    if (!inference_.platform.empty() && !runs_here(inference_.platform)) {
      layer_.request.platform = inference_.platform;
      layer_.note_word(WordId::platform, layer_.request.platform, source_);
    }
    // A program needs its own libraries, and not those that the project is built with.
    if (!inference_.builds() || !below_.is_from(Rank::project, WordId::components)) {
      layer_.note_word(WordId::components, "", source_);
    }
    for (const auto& need : inference_.needs) {
      if (need.presence == Presence::required || !given_.request.leaves_out(component_named(need.component).name)) {
        layer_.found.push_back(item_for(need));
      }
    }
    return std::move(layer_);
  }

 private:
  // A word that is off need only be said where a lower layer turns it on.
  void set_flag(WordId word, bool& field, bool value) {
    if (value || below_.names(word)) {
      field = value;
      layer_.note_word(word, value ? "true" : "false", source_);
    }
  }

  void add_filters() {
    const auto& named = flags_.request.components;
    const bool names_static =
        std::ranges::find(named, StaticLibraries::required, &ComponentRequest::static_libraries) != named.end();
    set_flag(WordId::runtime_only, layer_.request.runtime_only,
             (!inference_.builds() || inference_.only_loads_libraries) && !names_static &&
                 flags_.request.static_libraries != StaticLibraries::required);
    if (!inference_.loaded.empty()) {
      set_flag(WordId::link_only, layer_.request.link_only, false);
    }
    if (inference_.is_python() && !given_.request.library_path.value_or(false)) {
      layer_.request.library_path = !inference_.loaded.empty();
      layer_.note_word(WordId::library_path, inference_.loaded.empty() ? "false" : "true", source_);
    }
  }

  // The user's item for the same component, one with a version before any other.
  [[nodiscard]] const ComponentRequest* named_like(const ComponentRequest& item) const {
    const auto& named = given_.request.components;
    const auto* pinned =
        find_first(named, [&](const ComponentRequest& one) { return one.name == item.name && !one.pin.is_open(); });
    return pinned != nullptr ? pinned
                             : find_first(named, [&](const ComponentRequest& one) { return one.name == item.name; });
  }

  ComponentRequest item_for(const Need& need) {
    auto item = component_named(need.component);
    const auto* named = named_like(item);
    if (named != nullptr && !named->pin.is_open()) {
      item = *named;
      item.static_libraries = StaticLibraries::no;
    } else if (need.version) {
      item.pin = VersionRange::of(*need.version);
      item.pin_is_a_preference = need.version_is_a_hint;
      item.typed += need.version_is_a_hint ? "" : "@" + need.version->text();
    } else if (!need.versions.is_open()) {
      item.pin = need.versions;
      item.typed += "@" + need.versions.text();
    }
    item.why = need.why;
    item.presence = need.presence;
    // These flags speak of real libraries.
    const bool wants_real =
        flags_.request.static_libraries || (flags_.names(WordId::link_only) && !flags_.request.link_only);
    item.needs_only_stubs = need.needs_only_stubs && !wants_real;
    settle_static_form(need, named, item);
    return item;
  }

  void settle_static_form(const Need& need, const ComponentRequest* named, ComponentRequest& item) {
    const auto name = short_name(item.name);
    const bool is_ruled_out = flags_.request.static_libraries == StaticLibraries::no || flags_.request.runtime_only;
    const bool comes_anyway = given_.request.contents_for(named != nullptr ? *named : item).static_libraries;
    if (need.needs_static && !is_ruled_out) {
      item.static_libraries = StaticLibraries::required;
      item.presence = Presence::required;
      item.typed = name + "-static";
    } else if (need.needs_static) {
      layer_.notes.push_back(fmt::format("the sources link the static {}, which the command line leaves out", name));
    } else if (!need.static_alternative.empty() && !comes_anyway && !is_ruled_out) {
      layer_.notes.push_back(
          fmt::format("{0}, which is left out, as the shared {1} is linked too; to have both, add -c {1}-static",
                      need.static_alternative, name));
    }
  }

  const Inference& inference_;
  const Layer& flags_;
  const Layer& below_;
  Layer given_;
  WordSource source_;
  Layer layer_;
};

}  // namespace

Layer inferred_layer(const Inference& inference, const Layer& flags, const Layer& below) {
  return LayerMaker(inference, flags, below).make();
}

void narrow_release(Layer& merged, const std::optional<Version>& locked_release) {
  auto& request = merged.request;
  const auto& claims = request.claims;
  const bool is_from_flags = merged.is_from(Rank::flags, WordId::cuda);
  const auto accepts_lock = [&](const ReleaseClaim& claim) { return claim.accepted.holds(locked_release.value()); };
  if (claims.empty() || (is_from_flags && request.names_a_toolkit())) {
    return;
  }
  const bool keeps_lock = !is_from_flags && locked_release && std::ranges::all_of(claims, accepts_lock);
  if (!keeps_lock) {
    // Where the claims leave a choice, as a program's major does, the lower layers make it.
    const bool has_a_say = is_from_flags || overlap(request.releases(), narrowed({}, claims));
    request.cuda = narrowed(has_a_say ? request.releases() : VersionRange(), claims);
    merged.note_word(WordId::cuda, request.releases().text(),
                     is_from_flags ? merged.source_of(WordId::cuda) : source_of_findings(merged));
  }

  const auto* exact = request.releases().single();
  if (keeps_lock || (exact != nullptr && exact->size() >= 3) ||
      !overlap(request.releases(), claims.front().preferred)) {
    // No choice is left for a preferred version to make.
    for (auto& component : request.components) {
      if (std::exchange(component.pin_is_a_preference, false)) {
        component.pin = {};
      }
    }
  }
}

void require_accepted(const Request& request, const Version& release) {
  for (const auto& claim : request.claims) {
    if (!claim.accepted.holds(release)) {
      throw refusal_by(claim, release.text());
    }
  }
}

}  // namespace cudaup
