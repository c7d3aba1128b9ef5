#include "store/toolkit.hpp"

#include "base/safe_path.hpp"
#include "os/files.hpp"

namespace cudaup {

Receipt Receipt::from_json(const Json& json) {
  check_format(json);
  return {Selection::from_json(json), json.at("size").get<std::uint64_t>(), json.at("repaired").get<Strings>(),
          safe_name(json.at("file_list").get<std::string>())};
}

Json Receipt::to_json() const {
  Json json = selection.to_json();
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
  const auto text = os::read_file(receipt_file(root));
  if (!text) {
    return std::nullopt;
  }
  try {
    return Toolkit{read_json(*text, os::display(receipt_file(root)), Fault::other, Receipt::from_json),
                   root.filename().string(), root};
  } catch (Error& error) {
    if (error.hint != upgrade_hint) {
      error.fault = Fault::integrity;
      error.hint = "remove that toolkit with `cudaup remove`, then install it again";
    }
    throw;
  }
}

FileList Toolkit::files() const {
  try {
    return read_file_list(os::read_file(root / records_folder / file_list).value_or(""));
  } catch (const Error& error) {
    Error failure = error.within("cannot read the toolkit in " + os::display(root));
    failure.hint = "delete that folder, then install the toolkit again";
    throw Error(failure);
  }
}

}  // namespace cudaup
