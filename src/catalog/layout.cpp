#include "catalog/layout.hpp"

#include <array>
#include <map>
#include <mutex>

#include "base/safe_path.hpp"
#include "catalog/data.hpp"

namespace cudaup {
namespace {

Layout read_layout(const Platform& platform) {
  const std::string text(embedded("platforms/" + platform.system + ".json"));
  return Json::parse(replace_all(text, "{target}", platform.target_dir)).get<Layout>();
}

}  // namespace

static void from_json(const Json& json, Layout::Rule& row) {
  Json to;
  data::Row(json).optional("components", row.components).required("from", row.from).required("to", to).finish();
  if (!to.is_null()) {
    row.to = to.get<std::string>();
  }
}

static void from_json(const Json& json, Layout::Link& row) {
  data::Row(json).required("path", row.path).required("to", row.to).optional("component", row.component).finish();
}

static void from_json(const Json& json, Layout::Launcher& row) {
  data::Row(json).required("path", row.path).required("runs", row.runs).optional("processor", row.processor).finish();
}

void from_json(const Json& json, Layout& layout) {
  data::Row(json)
      .required("include", layout.include)
      .required("lib", layout.lib)
      .optional("stub_driver", layout.stub_driver)
      .required("program_dirs", layout.program_dirs)
      .required("library_dirs", layout.library_dirs)
      .required("rules", layout.rules)
      .optional("copies", layout.copies)
      .optional("links", layout.links)
      .optional("launchers", layout.launchers)
      .required("static_libraries", layout.static_libraries)
      .required("without_shared_form", layout.without_shared_form)
      .required("shared_libraries", layout.shared_libraries)
      .required("link_time_only", layout.link_time_only)
      .required("built_against", layout.built_against)
      .finish();
}

bool Layout::keeps(std::string_view path, const Contents& contents) const {
  if (path == "LICENSE") {
    return true;
  }
  if (!contents.headers) {
    return matches_any(name_of(path), shared_libraries) && !matches_any(path, link_time_only);
  }
  if (matches_any(name_of(path), static_libraries)) {
    return contents.static_libraries || matches_any(name_of(path), without_shared_form);
  }
  return contents.shared == Contents::Shared::real || matches_any(path, built_against);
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
  if (!matches_glob(path, rule.from, &stars)) {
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
