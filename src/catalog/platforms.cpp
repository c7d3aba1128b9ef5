#include "catalog/platforms.hpp"

#include "catalog/data.hpp"

namespace cudaup {
namespace {

const Json& table() {
  static const Json json = data::load("platforms/platforms.json");
  return json;
}

Error no_such_platform(std::string_view spelling) {
  const auto names = map_to(platforms(), [](const Platform& platform) { return platform.name; });
  return {Fault::unsatisfiable, "CUDA has no toolkit for the platform " + quote(spelling),
          "the platforms are " + join(names, ", ")};
}

}  // namespace

const std::vector<Platform>& platforms() {
  static const auto all = map_to(table().at("platforms"), [](const Json& row) {
    return Platform{data::text(row, "name"),      data::text(row, "system"),
                    data::text(row, "processor"), data::strings(row, "aliases"),
                    data::range(row, "cuda"),     data::text(row, "target_dir"),
                    data::text(row, "triple"),    data::flag(row, "locked_by_default")};
  });
  return all;
}

const std::vector<Board>& boards() {
  static const auto all = map_to(table().at("boards"), [](const Json& row) {
    Board board{data::text(row, "name"), data::text(row, "firmware"), {}};
    for (const auto& [range, platform] : row.at("takes").items()) {
      board.takes.emplace_back(VersionRange::parse(range), platform.get<std::string>());
    }
    return board;
  });
  return all;
}

std::string platform_name(std::string_view spelling) {
  const auto fold = [](std::string_view text) { return replace_all(lower(trim(text)), "_", "-"); };
  const auto same = [&, wanted = fold(spelling)](const std::string& name) { return fold(name) == wanted; };
  for (const auto& platform : platforms()) {
    if (same(platform.name) || any(platform.aliases, same)) {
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
  if (const auto* board = find_first(boards(), [&](const Board& candidate) { return candidate.name == name; })) {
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
