#include "choose/source_choice.hpp"

#include <fmt/format.h>

#include "base/parallel.hpp"
#include "catalog/wheels.hpp"
#include "fetch/download.hpp"
#include "resolve/selection_json.hpp"
#include "source/link_parts.hpp"
#include "source/supplier.hpp"
#include "source/wheel_members.hpp"

namespace cudaup {
namespace {

void for_each_component(Selection& selection, const std::function<bool(const Component&)>& is_meant,
                        const std::function<void(Component&, const Cancel&)>& work) {
  std::vector<Component*> meant;
  for (auto& component : selection.components) {
    if (is_meant(component)) {
      meant.push_back(&component);
    }
  }
  parallel_for(meant.size(), 2 * downloads_at_once, Cancel::root(),
               [&](std::size_t i, const Cancel& cancel) { work(*meant[i], cancel); });
}

bool may_come_as_wheel(const Component& component, const Request& request) {
  return !request.forbids_wheels && !component.archive.path.empty() && !component.archive.is_installer() &&
         wheel_facts().has_wheel(component.name, component.platform);
}

// The wheel of the component's version that pip would take. Its size is not known yet.
std::optional<Archive> listed_wheel(const Component& component, const Version& release, const Request& request,
                                    Servers::Pages pages, Servers& servers, const Cancel& cancel) {
  if (component.archive.is_wheel()) {
    return component.archive;
  }
  const auto& facts = *wheel_facts().library(component.name);
  const auto version = Version::try_parse(component.version).value_or(Version{});
  const auto& glibc = request.glibc ? request.glibc : request.host_glibc;
  const auto fits = [&](const WheelLink& wheel) {
    return wheel.platform == component.platform && wheel.is_version(version, facts.version_numbers) &&
           !wheel.is_yanked && (!glibc || oldest_glibc_for(wheel.file) <= *glibc);
  };
  return servers.find_wheel(facts.project_for(release[0]), fits, pages, cancel);
}

bool needs_only_link_parts(const Contents& contents) {
  return contents.has_stubs() && !contents.static_libraries;
}

// Whether only some of a wheel's libraries may be kept.
bool needs_only_members(const Contents& contents) {
  return !contents.loaded_from.empty();
}

// A library that is released only as wheels has no size in its catalog.
void take_size_from(const Archive& wheel, Component& component) {
  if (component.archive.is_wheel()) {
    component.archive.size = wheel.size;
  }
}

// Nor has an archive that no manifest lists.
void learn_size_of_zip(Component& component, Servers& servers, const Cancel& cancel) {
  if (auto& zip = component.archive; zip.format == Archive::Format::zip && zip.size == 0) {
    zip.size = servers.measure(zip, cancel).value_or(Servers::Extent{}).size;
  }
}

class SourceChooser {
 public:
  SourceChooser(const Version& release, const std::vector<Store>& stores, const Request& request, Context& context)
      : release_(release),
        stores_(stores),
        request_(request),
        servers_(context.servers()),
        reporter_(context.reporter) {}

  // Of the sources that a lock pins.
  Part choose_among(const Component& pinned, const Component& component) {
    auto parts = pinned.parts;
    std::erase_if(parts, [&](const Part& part) {
      return !part.contents.covers(component.contents) || (request_.forbids_wheels && file_of(part.source).is_wheel());
    });
    for (auto& part : parts) {
      part.contents = component.contents;
      const auto* wheel = std::get_if<Wheel>(&part.source);
      if (wheel != nullptr && !wheel->record.hex().empty() && needs_only_members(part.contents)) {
        part.source = WheelMembers{wheel->file, wheel->record};
      }
      if (is_stored({component, part}, stores_)) {
        return part;
      }
    }
    return part_still_offered({component, parts.at(0)}, servers_, reporter_);
  }

  Part choose(Component& component, const Cancel& cancel) {
    const auto& contents = component.contents;
    const auto from = [&](const Archive& zip, bool has_ranges) -> Part {
      if (needs_only_members(contents) && has_ranges && zip.is_wheel() && zip.size > 0) {
        return {WheelMembers{zip}, contents};
      }
      return {needs_only_link_parts(contents) && has_ranges ? ZipParts{zip} : whole(zip), contents};
    };
    const bool is_zip = component.archive.format == Archive::Format::zip && component.is_library();
    learn_size_of_zip(component, servers_, cancel);
    auto own_archive = from(component.archive, is_zip && component.archive.size > 0);
    const bool needs_own = component.has_wheel_only_for_stubs() && !needs_only_link_parts(contents);
    if (contents.static_libraries || needs_own || !may_come_as_wheel(component, request_) ||
        (!component.archive.is_wheel() && is_stored({component, own_archive}, stores_))) {
      return own_archive;
    }
    if (auto wheel = stores_.empty()
                         ? std::nullopt
                         : listed_wheel(component, release_, request_, Servers::Pages::cached_only, servers_, cancel)) {
      wheel->size = servers_.known_size(*wheel);
      if (is_stored({component, from(*wheel, true)}, stores_)) {
        take_size_from(*wheel, component);
        return from(*wheel, true);
      }
    }
    auto wheel = listed_wheel(component, release_, request_, Servers::Pages::fresh, servers_, cancel);
    const auto extent = wheel ? servers_.measure(*wheel, cancel) : std::nullopt;
    if (!wheel || !extent) {
      say_what_redist_costs(component);
      return own_archive;
    }
    wheel->size = extent->size;
    take_size_from(*wheel, component);
    return from(*wheel, extent->has_ranges && extent->size > 0);
  }

  void estimate(Part& part, const Component& component, const Cancel& cancel) {
    auto* members = std::get_if<WheelMembers>(&part.source);
    if (members == nullptr || is_stored({component, part}, stores_)) {
      return;
    }
    try {
      members->expected_download =
          estimate_members(members->file, part.contents.loaded_from, servers_, reporter_, cancel);
    } catch (const Error& error) {
      if (error.fault != Fault::network) {
        throw;
      }
      reporter_.debug(error.summary());  // A plan needs no network. The install will say what is wrong.
    }
  }

 private:
  void say_what_redist_costs(const Component& component) {
    if (component.archive.is_wheel() || component.demand == Component::Demand::incidental) {
      return;
    }
    const auto cost = fmt::format("{} comes from its {}, which is {} and slower to unpack", short_name(component.name),
                                  component.archive.format == Archive::Format::deb ? "deb" : "redist archive",
                                  human_bytes(component.archive.size));
    if (const auto* index = servers_.named_index()) {
      reporter_.warn(fmt::format("the index {} has no wheel of version {} to use, so {}", index->origin.locate(""),
                                 component.version, cost));
    } else if (servers_.went_without_an_index()) {
      reporter_.info("without its wheel, " + cost);
    }
  }

  const Version& release_;
  const std::vector<Store>& stores_;
  const Request& request_;
  Servers& servers_;
  Reporter& reporter_;
};

// An extra is a component that nothing asked for. It must cost next to nothing, and never fail an install.
void leave_out_extras(Plan& plan, const Selection* tree, const std::vector<Store>& stores, Servers& servers) {
  auto& selection = plan.selection;
  const auto is_to_be_fetched = [&](const Component& component) {
    const Piece piece{component, component.parts.at(0)};
    return component.demand == Component::Demand::incidental && !component.archive.path.empty() &&
           !supplier_of(piece.part.source).yields_several() && (tree == nullptr || !tree->covers(component)) &&
           !is_stored(piece, stores);
  };
  for_each_component(selection, is_to_be_fetched, [&](Component& component, const Cancel& cancel) {
    const auto& file = file_of(component.parts.front().source);
    if (download_size(pieces_of(component)) > mebibyte || (!file.is_wheel() && !servers.has(file, cancel))) {
      component.parts.clear();
    }
  });

  Strings names;
  for (const auto& component : selection.components) {
    if (component.parts.empty()) {
      // Once a silent index answers again, an install completes the toolkit.
      add_once(servers.went_without_an_index() && component.is_library() ? selection.left_out : selection.too_costly,
               component.name);
      add_once(names, short_name(component.name));
    }
  }
  std::erase_if(selection.components, [](const Component& component) { return component.parts.empty(); });
  if (!names.empty()) {
    plan.warnings.push_back(fmt::format(
        "link-only leaves out {}, which cannot be fetched in parts here; name one with -c to fetch all of it",
        join(names, ", ")));
  }
}

// Empty where installs must fetch all of it.
PartDigests digests_of_parts(const Archive& zip, const Component& component, Context& context, const Cancel& cancel) {
  Progress unshown;
  const auto parts = fetch_link_parts({zip}, context.servers(), unshown, context.reporter, cancel);
  if (!parts) {
    context.reporter.warn(
        fmt::format("{} for {} cannot be fetched in parts, so link-only installs from this lock fetch all of it",
                    component.name, component.platform));
  }
  return parts ? PartDigests{parts->digest, parts->record} : PartDigests{};
}

void pin_component(Component& component, const Component* kept, const Version& release, const Request& request,
                   Context& context, const Cancel& cancel) {
  auto& servers = context.servers();
  learn_size_of_zip(component, servers, cancel);
  const auto* kept_wheel = kept != nullptr && !request.forbids_wheels ? kept->source<Wheel>() : nullptr;
  auto wheel = kept_wheel != nullptr ? std::optional(kept_wheel->file) : std::nullopt;
  if (!wheel && may_come_as_wheel(component, request)) {
    wheel = listed_wheel(component, release, request, Servers::Pages::fresh, servers, cancel);
    const auto extent = wheel ? servers.measure(*wheel, cancel) : std::nullopt;
    if (wheel && !extent) {
      throw Error(Fault::network, "the index lists " + wheel->path + ", and does not have it",
                  "tell whoever runs the index, or add --source redist");
    }
    if (wheel && extent) {
      wheel->size = extent->size;
      take_size_from(*wheel, component);
    }
  }

  PartDigests digests;
  const auto& zip = wheel ? *wheel : component.archive;
  if (const auto* parts = kept != nullptr ? kept->source<ZipParts>() : nullptr;
      parts != nullptr && parts->file == zip) {
    digests = {parts->digest, kept_wheel != nullptr ? kept_wheel->record : Sha256()};
  } else if (wheel || (component.is_library() && zip.format == Archive::Format::zip && servers.measure(zip, cancel))) {
    digests = digests_of_parts(zip, component, context, cancel);
  }
  pin_sources(component, wheel, digests);
}

}  // namespace

void choose_sources(Plan& plan, const Selection* tree, const std::vector<Store>& stores, const Situation& situation,
                    Context& context) {
  auto& selection = plan.selection;
  for (auto& component : selection.components) {
    if (component.parts.empty() && tree != nullptr && tree->covers(component)) {
      component.parts = {*tree->find(component)->part_with(component.contents)};
    }
  }
  SourceChooser chooser(selection.release, stores, situation.request, context);
  const auto is_open = [](const Component& component) { return component.part_with(component.contents) == nullptr; };
  for_each_component(selection, is_open, [&](Component& component, const Cancel& cancel) {
    const auto* pinned = situation.locked != nullptr ? situation.locked->find(component) : nullptr;
    auto part = pinned != nullptr ? chooser.choose_among(*pinned, component) : chooser.choose(component, cancel);
    chooser.estimate(part, component, cancel);
    component.parts.push_back(part);
  });
  leave_out_extras(plan, tree, stores, context.servers());
}

void pin_all_sources(Selection& selection, const Selection* kept, const Request& request, Context& context) {
  context.servers();  // Set up before the threads share it.
  for_each_component(
      selection, [](const Component&) { return true; },
      [&](Component& component, const Cancel& cancel) {
        const auto* before = kept != nullptr ? kept->find(component) : nullptr;
        in_context("cannot pin " + component.name + " for " + component.platform, [&] {
          pin_component(component, before != nullptr && before->same_version(component) ? before : nullptr,
                        selection.release, request, context, cancel);
        });
      });
}

}  // namespace cudaup
