#include "toolkit/reproducible.hpp"

#include "base/safe_path.hpp"
#include "os/files.hpp"
#include "os/process.hpp"

namespace cudaup {

std::optional<std::int64_t> source_date_epoch() {
  const auto text = os::variable("SOURCE_DATE_EPOCH");
  const auto seconds = text ? parse_number(trim(*text)) : std::nullopt;
  if (text && !seconds) {
    throw Error(Fault::input, "SOURCE_DATE_EPOCH cannot be " + quote(*text), "give seconds since 1970, or unset it");
  }
  return seconds;
}

void set_times(const Toolkit& toolkit, std::int64_t seconds) {
  std::unordered_set<std::string> paths{"version.json", records_folder, "."};
  for (const auto& name : os::list_folder(toolkit.root / records_folder)) {
    paths.insert(records_folder + "/" + name);
  }
  for (const auto& file : toolkit.files()) {
    for (std::string_view path = file.path; !path.empty() && paths.emplace(path).second;) {
      path = parent_of(path);
    }
  }
  for (const auto& path : paths) {
    os::set_modified(toolkit.root / path, seconds);
  }
}

}  // namespace cudaup
