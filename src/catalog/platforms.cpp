#include "catalog/platforms.hpp"

#include "catalog/data.hpp"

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
      .finish();
}

static void from_json(const Json& json, Board& row) {
  std::map<std::string, std::string> takes;
  data::Row(json).required("name", row.name).required("firmware", row.firmware).required("takes", takes).finish();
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

std::string platform_name(std::string_view spelling) {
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
  throw no_such_platform(spelling);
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
