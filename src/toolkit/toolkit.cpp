#include "toolkit/toolkit.hpp"

#include "base/safe_path.hpp"
#include "os/files.hpp"
#include "resolve/selection_json.hpp"

namespace cudaup {

Receipt Receipt::from_json(const Json& json) {
  check_format(json);
  return {read_installed(json), json.at("size").get<std::uint64_t>(), json.at("repaired").get<Strings>(),
          safe_name(json.at("file_list").get<std::string>())};
}

Json Receipt::to_json() const {
  Json json = installed_json(selection);
  json.update({{"format", stored_format}, {"size", size}, {"repaired", repaired}, {"file_list", file_list}});
  return json;
}

std::string Receipt::version_file() const {
  Json json{{"cuda", {{"name", "CUDA SDK"}, {"version", selection.release.text()}}}};
  for (const auto& component : selection.components) {
    if (component.platform == selection.platform) {
      json.emplace(component.name, Json{{"name", component.title}, {"version", component.version}});
    }
  }
  return pretty(json);
}

std::optional<Toolkit> Toolkit::open(const Path& root) {
  const auto text = os::read_own_file(receipt_file(root));
  if (!text) {
    return std::nullopt;
  }
  try {
    return read_json(*text, os::display(receipt_file(root)), Fault::other, [&](const Json& json) {
      Toolkit toolkit{Receipt::from_json(json), root.filename().string(), root};
      toolkit.owner = read_owner(json, toolkit.selection, toolkit.name);
      toolkit.preferred_older_trees = json.contains("standing") ? json.at("standing").at("yields_to").get<Strings>()
                                                                : json.value("preferred_older_trees", Strings{});
      return toolkit;
    });
  } catch (Error& error) {
    if (error.detail != Detail::newer_format) {
      error.fault = Fault::integrity;
      error.hint = "remove that toolkit with `cudaup remove`, then install it again";
    }
    throw;
  }
}

std::string Toolkit::receipt_text() const {
  Json json = to_json();
  if (!std::holds_alternative<Prefix>(owner)) {
    json["owner"] = owner_json(owner);
  }
  if (!preferred_older_trees.empty()) {
    json["preferred_older_trees"] = preferred_older_trees;
  }
  return pretty(json);
}

FileList Toolkit::files() const {
  try {
    return read_file_list(os::read_own_file(root / records_folder / file_list).value_or(""));
  } catch (const Error& error) {
    Error failure = error.within("cannot read the toolkit in " + os::display(root));
    failure.hint = "`cudaup verify --repair` writes the list anew; or delete that folder";
    throw Error(failure);
  }
}

}  // namespace cudaup
