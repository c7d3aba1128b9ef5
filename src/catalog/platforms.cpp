#include "catalog/platforms.hpp"

#include "catalog/data.hpp"
#include "catalog/machines.hpp"

namespace cudaup {
namespace {

const PlatformFacts& platform_facts() {
  static const auto facts = data::load<PlatformFacts>("platforms/platforms.json");
  return facts;
}

Error no_such_platform(std::string_view spelling) {
  const auto names = map_to(platforms(), [](const Platform& platform) { return platform.name; });
  return {Fault::unsatisfiable, "CUDA has no toolkit for the platform " + quote(spelling),
          "the platforms are " + join(names, ", ")};
}

}  // namespace

static void from_json(const Json& json, Platform& row) {
  data::Row(json)
      .required("name", row.name)
      .required("system", row.system)
      .required("processor", row.processor)
      .required("aliases", row.aliases)
      .optional("cuda", row.cuda)
      .required("target_dir", row.target_dir)
      .optional("triple", row.triple)
      .optional("locked_by_default", row.locked_by_default)
      .optional("tegra", row.is_tegra)
      .finish();
}

static void from_json(const Json& json, Board& row) {
  std::map<std::string, std::string> takes;
  data::Row(json)
      .required("name", row.name)
      .required("firmware", row.firmware)
      .required("sm", row.architectures)
      .required("takes", takes)
      .finish();
  for (const auto& [range, platform] : takes) {
    row.takes.emplace_back(VersionRange::parse(range), platform);
  }
}

void from_json(const Json& json, PlatformFacts& facts) {
  data::Row(json).required("platforms", facts.platforms).required("boards", facts.boards).finish();
}

const std::vector<Platform>& platforms() {
  return platform_facts().platforms;
}

const std::vector<Board>& boards() {
  return platform_facts().boards;
}

const Board* board_named(std::string_view name) {
  return find_first(boards(), [&](const Board& board) { return board.name == name; });
}

bool is_windows(std::string_view platform_or_board) {
  return board_named(platform_or_board) == nullptr && platform_named(platform_or_board).is_windows();
}

const Board* board_with(int architecture) {
  return find_first(boards(), [&](const Board& board) { return contains(board.architectures, architecture); });
}

PlatformWords PlatformWords::read(std::string_view spelling) {
  const auto& facts = machine_facts();
  PlatformWords result;
  const auto take = [&](const std::string& word) {
    for (const auto& [table, field] :
         {std::pair{&facts.systems, &result.system}, std::pair{&facts.processors, &result.processor}}) {
      if (const auto* row = find_first(*table, [&](const auto& one) { return contains(one.second, word); })) {
        result.has_unknown_words |= !field->empty() && *field != row->first;
        *field = row->first;
        return true;
      }
    }
    result.lacks_cuda |= contains(facts.without_cuda, word);
    return contains(facts.without_cuda, word) || contains(facts.fillers, word);
  };
  for (const auto& word :
       split(replace_all(replace_all(lower(spelling), "x86_64", "x8664"), "x86-64", "x8664"), "-_/:, ")) {
    // A system's own version, as in ubuntu22.04 or windows-2022, says nothing of the platform.
    if (const auto stem = split_off_number(word).first; !take(word) && !stem.empty() && !take(stem)) {
      result.has_unknown_words = true;
    }
  }
  return result;
}

const Platform* PlatformWords::platform() const {
  const auto& usual = platforms().front();
  const PlatformFilter filter{system.empty() ? usual.system : system, processor.empty() ? usual.processor : processor};
  return lacks_cuda ? nullptr : find_first(platforms(), [&](const Platform& one) { return filter.allows(one); });
}

std::optional<std::string> listed_platform_name(std::string_view spelling) {
  const auto fold = [](std::string_view text) { return replace_all(lower(trim(text)), "_", "-"); };
  const auto same = [&, wanted = fold(spelling)](const std::string& name) { return fold(name) == wanted; };
  for (const auto& platform : platforms()) {
    if (same(platform.name) || std::ranges::any_of(platform.aliases, same)) {
      return platform.name;
    }
  }
  if (const auto* board = find_first(boards(), [&](const Board& candidate) { return same(candidate.name); })) {
    return board->name;
  }
  return std::nullopt;
}

std::string platform_name(std::string_view spelling) {
  if (auto name = listed_platform_name(spelling)) {
    return std::move(*name);
  }
  const auto words = PlatformWords::read(spelling);
  auto error = no_such_platform(spelling);
  if (!words.lacks_cuda && (words.has_unknown_words || (words.system.empty() && words.processor.empty()))) {
    error.fault = Fault::input;
    error.message = quote(spelling) + " is not a platform that cudaup knows";
  } else if (const auto* platform = words.platform()) {
    return platform->name;
  }
  throw Error(error);
}

const Platform& platform_named(std::string_view name) {
  if (const auto* found = find_first(platforms(), [&](const Platform& platform) { return platform.name == name; })) {
    return *found;
  }
  throw no_such_platform(name);
}

const Platform* platform_at(std::string_view name, const Version& release) {
  if (const auto* board = board_named(name)) {
    const auto* taken = find_first(board->takes, [&](const auto& choice) { return choice.first.holds(release); });
    if (taken == nullptr) {
      return nullptr;
    }
    name = taken->second;
  }
  const auto& platform = platform_named(name);
  return platform.cuda.holds(release) ? &platform : nullptr;
}

}  // namespace cudaup
