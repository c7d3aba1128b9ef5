#include "cli/session.hpp"

#include "activate/switching.hpp"
#include "host/machine.hpp"
#include "os/files.hpp"
#include "store/installed.hpp"

namespace cudaup {
namespace {

int number_variable(const std::string& name, int least, int otherwise) {
  constexpr std::uint64_t most = 100'000;
  const auto text = os::variable(name);
  const auto number = text ? parse_number(trim(*text)) : std::nullopt;
  if (text && (!number || *number > most || static_cast<int>(*number) < least)) {
    throw Error(Fault::input, name + " cannot be " + quote(*text), "give a whole number from " + std::to_string(least));
  }
  return number ? static_cast<int>(*number) : otherwise;
}

// A folder's name may hold spaces and commas, so only line breaks separate folders.
Strings mirrors_in(const std::string& text) {
  Strings mirrors;
  for (const auto& line : split(text, "\r\n")) {
    const auto is_list = line.find("://") != line.rfind("://") || line.find(" /") != std::string::npos;
    const auto pieces = is_list ? split(line, " ,;") : Strings{line};
    mirrors.insert(mirrors.end(), pieces.begin(), pieces.end());
  }
  return mirrors;
}

}  // namespace

Session::Session(Arguments given, Console& output) : arguments(std::move(given)), console(output), home(Home::find()) {
  using enum Reporter::Level;
  console.set_threshold(arguments.flag("verbose") ? debug : arguments.flag("quiet") ? warning : info);
}

std::optional<Path> Session::prefix() const {
  const auto text = arguments.value("prefix");
  return text ? std::optional(user_path(*text)) : std::nullopt;
}

const Mirrors& Session::mirrors() {
  if (!mirrors_) {
    auto given = arguments.values("mirror");
    if (any(given, [](const std::string& mirror) { return trim(mirror).empty(); })) {
      throw Error(Fault::input, "--mirror is empty", "give an address or a folder");
    }
    given = given.empty() ? mirrors_in(os::variable("CUDAUP_MIRROR").value_or("")) : mirrors_in(join(given, "\n"));
    const Mirrors defaults;
    mirrors_ = {
        Mirrors::origins_from(given),
        parse_flag("offline", arguments.value("offline").value_or(os::variable("CUDAUP_OFFLINE").value_or("0"))),
        std::chrono::seconds(number_variable("CUDAUP_TIMEOUT", 1, static_cast<int>(defaults.timeout.count()))),
        number_variable("CUDAUP_RETRIES", 0, defaults.retries)};
  }
  return *mirrors_;
}

CatalogLoader& Session::loader() {
  if (!loader_) {
    // An install into a prefix leaves nothing else behind, so it only uses a cache that exists.
    const bool caches = home && (!prefix() || arguments.flag("store") || fs::exists(home->manifests()));
    loader_.emplace(mirrors(), caches ? std::optional(home->manifests()) : std::nullopt, console);
  }
  return *loader_;
}

CompilerFinder& Session::compilers() {
  if (!compilers_) {
    compilers_.emplace(deactivated(os::environment()), home ? std::optional(home->compilers()) : std::nullopt);
  }
  return *compilers_;
}

Installer Session::installer() {
  return {home, native_platform(), mirrors(), console};
}

std::vector<Toolkit> Session::installed() {
  return home ? installed_toolkits(*home, console) : std::vector<Toolkit>{};
}

Path user_path(const std::string& text) {
  if (trim(text).empty()) {
    throw Error(Fault::input, "a path is empty", "name a folder or file");
  }
  const auto home = os::variable("HOME");
  return os::absolute(home && (text == "~" || text.starts_with("~/")) ? *home + text.substr(1) : text);
}

}  // namespace cudaup
