#include "catalog/layout.hpp"

#include <array>
#include <map>
#include <mutex>

#include "base/safe_path.hpp"
#include "catalog/data.hpp"

namespace cudaup {
namespace {

constexpr std::array<std::string_view, 3> filter_names{"none", "no-static", "runtime-only"};

Layout::Rule read_rule(const Json& row) {
  return {data::strings(row, "components"), data::text(row, "from"),
          row.at("to").is_null() ? std::nullopt : std::optional(data::text(row, "to"))};
}

Layout read_layout(const Platform& platform) {
  const std::string text(embedded("platforms/" + platform.system + ".json"));
  const Json json = Json::parse(replace_all(text, "{target}", platform.target_dir));
  const auto read_link = [](const Json& row) {
    return Layout::Link{data::text(row, "path"), data::text(row, "to"), data::text(row, "component")};
  };
  const auto read_launcher = [](const Json& row) {
    return Layout::Launcher{data::text(row, "path"), data::text(row, "runs")};
  };
  return {data::text(json, "include"),
          data::text(json, "lib"),
          data::strings(json, "program_dirs"),
          data::strings(json, "library_dirs"),
          map_to(json.at("rules"), read_rule),
          map_to(member(json, "copies"), read_rule),
          map_to(member(json, "links"), read_link),
          map_to(member(json, "launchers"), read_launcher),
          data::strings(json, "static_libraries"),
          data::strings(json, "linked_by_nvcc"),
          data::strings(json, "shared_libraries"),
          data::strings(json, "link_time_only")};
}

bool capture(std::string_view pattern, std::string_view path, std::vector<std::string_view>& stars) {
  for (auto star = pattern.find('*'); star != std::string_view::npos; star = pattern.find('*')) {
    if (!take_prefix(path, pattern.substr(0, star))) {
      return false;
    }
    pattern.remove_prefix(star + 1);
    if (!pattern.starts_with('/')) {
      const bool matched = take_suffix(path, pattern);
      stars.push_back(path);
      return matched;
    }
    stars.push_back(path.substr(0, path.find('/')));
    path.remove_prefix(stars.back().size());
  }
  return path == pattern;
}

}  // namespace

std::string filter_name(Filter filter) {
  return std::string(filter_names.at(static_cast<std::size_t>(filter)));
}

Filter filter_named(std::string_view name) {
  for (const auto filter : {Filter::none, Filter::no_static, Filter::runtime_only}) {
    if (filter_name(filter) == name) {
      return filter;
    }
  }
  throw Error(Fault::input, quote(name) + " is not a filter");
}

bool Layout::keeps(std::string_view path, Filter filter) const {
  const auto among = [](std::string_view text, const Strings& globs) {
    return any(globs, [&](const std::string& glob) { return matches_glob(text, glob); });
  };
  if (filter == Filter::runtime_only) {
    return path == "LICENSE" || (among(name_of(path), shared_libraries) && !among(path, link_time_only));
  }
  return filter == Filter::none || !among(name_of(path), static_libraries) || among(path, linked_by_nvcc);
}

const Layout& layout_of(const Platform& platform) {
  static std::mutex mutex;
  static std::map<std::string, Layout> layouts;
  const std::lock_guard lock(mutex);
  const auto found = layouts.find(platform.name);
  return found != layouts.end() ? found->second : layouts[platform.name] = read_layout(platform);
}

std::optional<std::string> apply_rule(const Layout::Rule& rule, std::string_view path) {
  std::vector<std::string_view> stars;
  if (!capture(rule.from, path, stars)) {
    return std::nullopt;
  }
  std::string result = rule.to.value_or("");
  for (auto at = result.rfind('*'); at != std::string::npos; at = result.rfind('*')) {
    result.replace(at, 1, stars.back());
    stars.pop_back();
  }
  return result;
}

}  // namespace cudaup
