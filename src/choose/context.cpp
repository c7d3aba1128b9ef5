#include "choose/context.hpp"

#include "activate/switching.hpp"
#include "host/fetched_compilers.hpp"
#include "host/machine.hpp"
#include "os/files.hpp"
#include "os/filesystem.hpp"
#include "resolve/resolver.hpp"

namespace cudaup {
namespace {

int number_variable(const std::string& name, int least, int otherwise) {
  constexpr std::uint64_t most = 100'000;
  const auto text = os::variable(name);
  if (!text) {
    return otherwise;
  }
  const auto number = parse_number(trim(*text));
  if (!number || *number > most || static_cast<int>(*number) < least) {
    throw Error(Fault::input, name + " cannot be " + quote(*text), "give a whole number from " + std::to_string(least));
  }
  return static_cast<int>(*number);
}

// A folder's name may hold spaces and commas, so only line breaks separate folders. A password may too, so a line is
// cut only where another address or an absolute path starts.
Strings mirrors_in(const std::string& text) {
  Strings mirrors;
  for (const auto& line : split(text, "\r\n")) {
    std::size_t start = 0;
    for (auto at = line.find_first_of(" \t,;"); at != std::string::npos; at = line.find_first_of(" \t,;", at + 1)) {
      const auto rest = lower(line.substr(at + 1));
      if (rest.starts_with("http://") || rest.starts_with("https://") || rest.starts_with("file://") ||
          rest.starts_with('/')) {
        mirrors.push_back(line.substr(start, line.find_last_not_of(" \t,;", at) + 1 - start));
        start = at + 1;
      }
    }
    mirrors.push_back(line.substr(start));
  }
  std::erase(mirrors, "");
  return mirrors;
}

os::Environment users_environment() {
  return deactivated(os::environment());
}

}  // namespace

Context::Context(std::optional<Home> users_home, Path current_folder, NetworkSettings network, Reporter& events)
    : UserPlaces{std::move(users_home), std::move(current_folder)}, reporter(events), network_(std::move(network)) {
  if (home && os::is_group_writable(home->root())) {
    os::share_with_group(home->root());
  }
}

Context Context::for_this_process(NetworkSettings network, Reporter& events) {
  std::error_code gone;
  return {Home::find(), fs::current_path(gone), std::move(network), events};
}

Strings Context::given_mirrors() const {
  return mirrors_in(network_.mirrors.empty() ? os::variable("CUDAUP_MIRROR").value_or("")
                                             : join(network_.mirrors, "\n"));
}

std::optional<Path> Context::cache() const {
  return home && (may_start_cache_ || fs::exists(home->manifests())) ? std::optional(home->manifests()) : std::nullopt;
}

const Mirrors& Context::mirrors() {
  if (!mirrors_) {
    Mirrors mirrors{.origins = Mirrors::origins_from(given_mirrors())};
    mirrors.offline =
        network_.offline ? *network_.offline : parse_flag("offline", os::variable("CUDAUP_OFFLINE").value_or("0"));
    mirrors.timeout =
        std::chrono::seconds(number_variable("CUDAUP_TIMEOUT", 1, static_cast<int>(mirrors.timeout.count())));
    mirrors.retries = number_variable("CUDAUP_RETRIES", 0, mirrors.retries);
    mirrors_ = std::move(mirrors);
  }
  return *mirrors_;
}

Servers& Context::servers() {
  if (!servers_) {
    const auto index = network_.wheel_index ? network_.wheel_index : os::variable("CUDAUP_WHEEL_INDEX");
    servers_ = std::make_unique<Servers>(mirrors(), WheelIndex::all_for(index, given_mirrors()), cache(), reporter);
  }
  return *servers_;
}

CatalogLoader& Context::loader() {
  if (!loader_) {
    loader_.emplace(mirrors(), servers(), cache(), reporter);
  }
  return *loader_;
}

bool Context::manifests_at_hand_confirm(const Selection& selection) {
  auto at_hand = mirrors();
  at_hand.offline = true;
  Servers without_wheels(at_hand, {}, std::nullopt, reporter);
  CatalogLoader loader(at_hand, without_wheels, require_home(home).manifests(), reporter);
  return std::ranges::all_of(selection.components,
                             [&](const Component& component) { return loader.confirms(component, selection.release); });
}

TreeInstaller Context::installer() {
  return {home, native_platform(), servers(), reporter};
}

CompilerFinder& Context::compilers() {
  if (!compilers_) {
    compilers_.emplace(users_environment(), home ? std::optional(home->compiler_cache_file()) : std::nullopt,
                       [users = home] { return users ? fetched_compilers(*users) : std::vector<HostCompiler>{}; });
  }
  return *compilers_;
}

Conda Context::conda() {
  return Conda::find({users_environment(), conda_folder(require_home(home)), mirrors(), !given_mirrors().empty()},
                     reporter);
}

Driver Context::known_driver() const {
  const auto noted = home ? noted_driver(home->driver(), users_environment()) : std::nullopt;
  return noted ? *noted : probe_driver();
}

void Context::note_machine(const std::optional<Driver>& driver) {
  compilers().save_cache();
  if (driver && home) {
    note_driver(home->driver(), *driver, users_environment());
  }
}

}  // namespace cudaup
