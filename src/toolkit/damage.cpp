#include "toolkit/damage.hpp"

#include <mutex>

#include "base/parallel.hpp"
#include "os/files.hpp"
#include "os/filesystem.hpp"
#include "os/machine.hpp"
#include "source/supplier.hpp"
#include "toolkit/tree_update.hpp"

namespace cudaup {
namespace {

using Check = std::function<std::optional<std::string>(const FileRecord&)>;
enum class Cost : std::uint8_t { by_size, the_same };

std::vector<Damage> check_all(const Toolkit& toolkit, Cost cost, const Check& check) {
  FileList files;
  try {
    files = toolkit.files();
  } catch (const Error& error) {
    if (error.fault != Fault::integrity) {
      throw;
    }
    return {{{.path = records_folder + "/" + toolkit.file_list}, "damaged"}};
  }
  std::vector<Damage> damage;
  std::mutex mutex;
  const auto check_one = [&](std::size_t index) {
    if (auto problem = check(files[index])) {
      const std::lock_guard lock(mutex);
      damage.push_back({files[index], std::move(*problem)});
    }
  };
  if (cost == Cost::by_size) {
    // The largest first, so that no core is left with one at the end.
    std::ranges::stable_sort(files, std::greater(), &FileRecord::size);
    parallel_for(files.size(), 2 * os::core_count(), Cancel::root(),
                 [&](std::size_t index, const Cancel&) { check_one(index); });
  } else {
    parallel_runs(files.size(), std::min<std::size_t>(os::core_count(), 8), Cancel::root(), check_one);
  }
  // An install that is under way, or was killed, may have written the next version.json already.
  const auto text = os::read_own_file(toolkit.root / "version.json");
  if (!text || (cost == Cost::by_size && text != toolkit.version_file() && !TreeUpdate::has_leftovers(toolkit))) {
    damage.push_back({{.path = "version.json"}, text ? "changed" : "missing"});
  }
  std::ranges::sort(damage, {}, [](const Damage& one) { return one.file.path; });
  return damage;
}

}  // namespace

std::vector<Damage> find_damage(const Toolkit& toolkit) {
  auto damage =
      check_all(toolkit, Cost::by_size, [&](const FileRecord& file) { return check_file(toolkit.root, file); });
  for (const auto& piece : pieces_of(toolkit.selection.components)) {
    for (const auto& path : supplier_of(piece.part.source).changed_outside_tree(piece.part.source)) {
      damage.push_back({{.path = path}, "changed", true});
    }
  }
  return damage;
}

std::vector<Damage> find_missing(const Toolkit& toolkit) {
  return check_all(toolkit, Cost::the_same, [&](const FileRecord& file) {
    return os::status(toolkit.root / file.path) ? std::nullopt : std::optional<std::string>("missing");
  });
}

bool seems_present(const Toolkit& toolkit) {
  const auto* nvcc = toolkit.selection.find("cuda_nvcc");
  const auto* compiler = toolkit.platform().is_windows() ? "bin/nvcc.exe" : "bin/nvcc";
  if (!os::status(toolkit.root / "version.json")) {
    return false;
  }
  if (nvcc == nullptr || !nvcc->contents.headers || os::status(toolkit.root / compiler)) {
    return true;
  }
  return find_missing(toolkit).empty();  // The archive may never have had it.
}

}  // namespace cudaup
