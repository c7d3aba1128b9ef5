#include "ci/earlier_use.hpp"

#include "os/files.hpp"
#include "os/filesystem.hpp"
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
      read_request(inputs.words, inputs.words.contains("components") ? Rank::flags : Rank::project, context);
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

Layer EarlierUse::carried_into(const Layer& next) const {
  using enum WordId;
  Words choices;
  for (const auto word : {arch, host_compiler, allow_unsupported_compiler, fetch_compiler, standard, library_path,
                          compat, target, platform, pick}) {
    if (const auto given = words.find(word_with(word).name); given != words.end()) {
      choices.insert(*given);
    }
  }
  const WordSource step{Rank::flags, "the job's earlier step"};
  return merge({Layer::from({{"cuda", toolkit.selection.release.text()}}, step), next, Layer::from(choices, step)});
}

}  // namespace cudaup
