#include "ci/earlier_use.hpp"

#include "host/machine.hpp"
#include "os/files.hpp"
#include "os/filesystem.hpp"
#include "toolkit/damage.hpp"
#include "toolkit/installed.hpp"

namespace cudaup {

std::optional<EarlierUse> EarlierUse::continued_by(const ActionInputs& inputs, const Path& note, Context& context) {
  const auto text = os::read_file(note);
  const Json json = text ? parse_json(*text) : Json();
  auto toolkit = text ? open_if_sound(json.at("root").get<std::string>()) : std::nullopt;
  if (!toolkit) {
    return std::nullopt;
  }
  const auto prefix = json.at("is_prefix") == true ? std::optional(toolkit->root) : std::nullopt;
  EarlierUse earlier{json.at("words").get<Words>(), prefix, std::move(*toolkit)};
  const auto differs = [&](const std::string& name) {
    return inputs.words.contains(name) && inputs.words.at(name) != value_of(earlier.words, name);
  };
  if (differs("pick") || differs("platform") || (inputs.settings.prefix && inputs.settings.prefix != prefix)) {
    return std::nullopt;
  }
  // A use that only names components means the job's release, and not the project's.
  const auto user =
      read_request(inputs.words, inputs.words.contains("components") ? Layer::flags : Layer::project, context);
  const auto* range = std::get_if<VersionRange>(&user.request.cuda);
  const bool wants_the_newest = differs("cuda") && range != nullptr && range->is_open();
  return range != nullptr && range->holds(earlier.toolkit.selection.release) && !wants_the_newest
             ? std::optional(std::move(earlier))
             : std::nullopt;
}

void EarlierUse::write(const Path& note) const {
  os::replace_file(note,
                   pretty({{"root", os::display(toolkit.root)}, {"is_prefix", prefix.has_value()}, {"words", words}}),
                   os::Durability::cache);
}

ActionInputs EarlierUse::carried_into(ActionInputs next) const {
  for (const char* name : {"arch", "host-compiler", "allow-unsupported-compiler", "fetch-compiler", "std",
                           "library-path", "compat", "target", "platform", "pick"}) {
    if (words.contains(name)) {
      next.words.emplace(name, words.at(name));
    }
  }
  next.words["cuda"] = toolkit.selection.release.text();
  next.settings.prefix = prefix;
  return next;
}

Decision EarlierUse::joined_by(Decision decision, const Settings& settings, Context& context) const {
  auto choice = choice_of(decision);
  auto& wanted = choice.plan.selection;
  if (prefix) {
    return decision;
  }
  if (toolkit.selection.covers(wanted)) {
    return UseInstalled{std::move(choice), toolkit};
  }
  if (!toolkit.selection.can_take(wanted)) {
    context.reporter.warn("this cannot be added to the job's earlier toolkit, which has " +
                          toolkit.selection.component_names() + ", and so takes its place");
    return decision;
  }
  const auto* install = std::get_if<Install>(&decision);
  auto destination = install != nullptr ? install->destination : Destination{};
  destination.folder = os::display(settings.workspace.value_or(context.folder));
  destination.is_writable = true;
  if (toolkit.standing.folder.empty()) {
    wanted.add(toolkit.selection);
  } else {
    destination.joins = toolkit.name;
    destination.vouched_by = Standing::Voucher::unknown;  // The tree's own standing stays.
  }
  const auto root = root_for(wanted, destination, context.home, native_platform());
  return Install{std::move(choice), destination, root};
}

}  // namespace cudaup
