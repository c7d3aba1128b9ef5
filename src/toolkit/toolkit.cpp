#include "toolkit/toolkit.hpp"

#include "base/safe_path.hpp"
#include "os/files.hpp"

namespace cudaup {

NLOHMANN_JSON_SERIALIZE_ENUM(Standing::Voucher, {{Standing::Voucher::unknown, nullptr},
                                                 {Standing::Voucher::manifests, "manifests"},
                                                 {Standing::Voucher::lock, "lock"},
                                                 {Standing::Voucher::bundle, "bundle"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Standing, vouched_by, folder, yields_to)

Receipt Receipt::from_json(const Json& json) {
  check_format(json, format_with_sources);
  return {Selection::from_json(json), json.at("size").get<std::uint64_t>(), json.at("repaired").get<Strings>(),
          safe_name(json.at("file_list").get<std::string>())};
}

Json Receipt::to_json() const {
  Json json = selection.to_json();
  json.update({{"format", selection.format()}, {"size", size}, {"repaired", repaired}, {"file_list", file_list}});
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
      return Toolkit{Receipt::from_json(json), root.filename().string(), root, false,
                     json.value("standing", Standing{})};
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
  if (standing != Standing{}) {
    json["standing"] = standing;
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
