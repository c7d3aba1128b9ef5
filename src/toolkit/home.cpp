#include "toolkit/home.hpp"

#include "base/json.hpp"
#include "os/files.hpp"
#include "os/lock.hpp"
#include "os/machine.hpp"
#include "os/process.hpp"

namespace cudaup {

std::optional<Home> Home::find() {
  std::optional<Home> home;
  if (const auto chosen = os::variable("CUDAUP_HOME")) {
    home = at(os::absolute(*chosen));
  } else if (const auto data = os::data_folder()) {
    const auto cache = os::cache_folder();
    home = Home(os::absolute(*data) / "cudaup",
                cache ? os::absolute(*cache) / "cudaup" : os::absolute(*data) / "cudaup" / "cache");
  }
  for (const auto& site : split(os::variable("CUDAUP_SITE_HOME").value_or(""), std::string(1, os::list_separator()))) {
    if (home && os::absolute(site) != home->root_) {
      home->sites_.push_back(os::absolute(site));
    }
  }
  return home;
}

std::vector<Home> Home::sites() const {
  return map_to(sites_, at);
}

std::vector<Home> Home::with_sites() const {
  std::vector<Home> homes{*this};
  append(homes, sites());
  return homes;
}

std::vector<Store> Home::stores() const {
  return map_to(with_sites(), [](const Home& home) { return Store(home.store(), true); });
}

Words Home::default_words() const {
  const auto text = os::read_file(default_file());
  if (!text) {
    return {};
  }
  try {
    return read_json(*text, os::display(default_file()), Fault::other,
                     [](const Json& json) { return json.get<Words>(); });
  } catch (Error& error) {
    error.hint = "drop the default with `cudaup use --none`";
    throw;
  }
}

void Home::set_default_words(const Words& words) const {
  if (words.empty()) {
    os::remove_all(default_file());
  } else {
    os::replace_file(default_file(), pretty(words));
  }
}

void Home::note_change() const {
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  os::replace_file(generation_file(), std::to_string(now), os::Durability::cache);
}

bool Home::check_its_format() const {
  const auto text = os::read_file(root_ / "format.json");
  if (text) {
    read_json(*text, "the store in " + os::display(root_), Fault::other, [](const Json& json) { check_format(json); });
  }
  return text.has_value();
}

os::FileLock Home::lock(os::File::Lock kind, Reporter& reporter) const {
  os::require_own_folder(workspaces());
  const bool is_set_up = check_its_format();
  auto held =
      os::FileLock::take(root_ / "lock", kind, kind == os::File::Lock::shared ? "collecting" : "using the store",
                         reporter, Cancel::root());
  if (!is_set_up) {
    os::replace_file(root_ / "format.json", pretty({{"format", stored_format}}));
  }
  return held;
}

std::optional<os::File> Home::lock_for_reading() const {
  std::error_code unreadable;
  auto file = fs::exists(root_ / "lock", unreadable) ? os::File::open_if_present(root_ / "lock") : std::nullopt;
  const bool is_usable =
      file && check_its_format() && file->try_lock(os::File::Lock::shared) != os::File::LockOutcome::busy;
  return is_usable ? std::move(file) : std::nullopt;
}

const Home& require_home(const std::optional<Home>& home) {
  if (!home) {
    throw Error(Fault::input, "cudaup has nowhere to keep toolkits, as HOME is not set",
                "set CUDAUP_HOME, or use --prefix");
  }
  return *home;
}

}  // namespace cudaup
