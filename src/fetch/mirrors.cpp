#include "fetch/mirrors.hpp"

#include <fmt/format.h>

#include <random>

#include "base/error.hpp"
#include "catalog/nvidia_servers.hpp"
#include "os/files.hpp"

namespace cudaup {
namespace {

using namespace std::chrono_literals;
using enum Attempt::Outcome;

constexpr auto longest_retry_after = 120s;
// A cut transfer that got further is not counted as a failure, up to this many times.
constexpr int most_resumes = 200;

Attempt read_from_folder(const Origin& origin, const std::string& path, Receiver& receiver, const Cancel& cancel) {
  auto position = receiver.wanted().first;
  const auto full_path = path.empty() ? origin.folder : origin.folder / path;
  if (fs::is_directory(full_path)) {
    receiver.take(join(os::list_folder(full_path), "\n"));
    return {};
  }
  const auto file = os::File::open_if_present(full_path);
  if (!file) {
    return !path.empty() && !fs::is_directory(origin.folder)
               ? Attempt{hopeless, "the mirror's folder does not exist", "check --mirror and CUDAUP_MIRROR"}
               : Attempt{missing, "no such file"};
  }
  receiver.begin(file->size(), false);
  std::vector<char> buffer(256 * kibibyte);
  while (const auto count = file->read_at(position, buffer)) {
    cancel.check();
    position += count;
    if (!receiver.take({buffer.data(), count})) {
      break;
    }
  }
  receiver.flush();
  return {};
}

// Doubling, and spread out so that a fleet that failed together does not return together.
std::chrono::milliseconds backoff(int failures) {
  std::random_device random;
  const auto base = 200ms * (1U << static_cast<unsigned>(std::min(failures, 7)));
  return base + base * (random() % 50) / 100;
}

Error failure_of_all(const Mirrors& mirrors, const std::string& path, const std::vector<Attempt>& attempts) {
  const auto name = path.empty() ? mirrors.origins.front().locate(path) : path;
  Error error(Fault::network, "cannot fetch " + name,
              "check the connection and any proxy, or name a mirror with --mirror; a second run resumes");
  for (std::size_t i = 0; i < attempts.size(); ++i) {
    error.causes.push_back(mirrors.origins[i].locate("") + ": " + attempts[i].reason);
    if (!attempts[i].hint.empty()) {
      error.hint = attempts[i].hint;
    }
    if (attempts[i].outcome == denied) {
      error.detail = Detail::refused;
    }
  }
  return error;
}

}  // namespace

Origin Origin::parse(std::string_view text) {
  text = trim(text);
  const bool is_file_url = take_prefix(text, "file://");
  if (!is_file_url && Url::looks_like(text)) {
    return {Url::parse_typed(text), {}};
  }
  // An address that has lost its scheme would be shown as a folder, password and all.
  const bool seems_secret = without_credentials(std::string(text)) != text || contains(text, '@');
  if (std::error_code absent; seems_secret && !fs::exists(text, absent)) {
    throw not_an_address(text);
  }
  return {std::nullopt, os::user_path(std::string(text))};
}

std::string Origin::locate(std::string_view path) const {
  if (path.empty()) {
    return url ? url->text() : os::display(folder);
  }
  return url ? url_of(path).text() : os::display(folder / path);
}

Url Origin::url_of(std::string_view path) const {
  const auto& server = second && path.starts_with(server_facts().second_root) ? *second : url.value();
  return path.empty() ? server : server.below(path);
}

std::vector<Origin> Mirrors::origins_from(const Strings& given) {
  if (given.empty()) {
    return {{Url::parse_typed(nvidia), {}, Url::parse_typed(server_facts().second_server)}};
  }
  return map_to(given, Origin::parse);
}

Fetcher::Fetcher(const Mirrors& mirrors, Reporter& reporter, std::size_t first)
    : mirrors_(mirrors),
      reporter_(reporter),
      current_(first % mirrors.origins.size()),
      connection_(mirrors.timeout, reporter) {}

Attempt Fetcher::attempt(const Origin& origin, const std::string& path, Receiver& receiver, const Cancel& cancel) {
  if (!origin.url) {
    return read_from_folder(origin, path, receiver, cancel);
  }
  if (mirrors_.offline) {
    return {hopeless, "not contacted, as cudaup is offline",
            "drop --offline and CUDAUP_OFFLINE, or name a folder with --mirror"};
  }
  return connection_.get(origin.url_of(path), receiver, cancel);
}

bool Fetcher::try_fetch(const std::string& path, Receiver& receiver, const Cancel& cancel, bool denied_is_missing) {
  const auto count = mirrors_.origins.size();
  std::vector<Attempt> last(count, {transient});
  const auto is_worth_retrying = [](const Attempt& one) {
    return one.outcome == transient && one.retry_after <= longest_retry_after;
  };
  for (int failures = 0, resumes = 0;;) {
    bool got_further = false;
    std::chrono::milliseconds pause{0};
    std::string trouble;
    for (std::size_t step = 0; step < count; ++step) {
      const auto index = (current_ + step) % count;
      if (!is_worth_retrying(last[index])) {
        continue;
      }
      const auto& result = last[index] = attempt(mirrors_.origins[index], path, receiver, cancel);
      if (result.outcome == done) {
        current_ = index;
        return true;
      }
      reporter_.debug(mirrors_.origins[index].locate(path) + ": " + result.reason);
      if (is_worth_retrying(result)) {
        got_further |= result.is_crowded_out || (result.got_further && receiver.wanted().first > 0);
        pause = std::max<std::chrono::milliseconds>(pause, result.retry_after);
        trouble = mirrors_.origins[index].locate(path) + ": " + result.reason;
      }
    }
    const bool resuming =
        got_further && (std::ranges::any_of(last, &Attempt::is_crowded_out) || ++resumes <= most_resumes);
    failures = resuming ? 0 : failures + 1;
    if (trouble.empty() || failures > mirrors_.retries) {
      break;
    }
    pause = std::max(pause, resuming ? 20ms : backoff(failures - 1));
    const bool is_routine = resuming && std::ranges::any_of(last, &Attempt::is_crowded_out);
    reporter_.say(is_routine ? Reporter::Level::debug : Reporter::Level::info,
                  fmt::format("{}; {} in {:.1f} s", trouble, resuming ? "resuming" : "trying again",
                              static_cast<double>(pause.count()) / 1000));
    cancel.sleep(pause);
  }
  if (std::ranges::any_of(last, [&](const Attempt& one) {
        return one.outcome != missing && !(denied_is_missing && one.outcome == denied);
      })) {
    throw failure_of_all(mirrors_, path, last);
  }
  if (std::ranges::any_of(last, [](const Attempt& one) { return one.outcome == denied; })) {
    denial_ = failure_of_all(mirrors_, path, last);
  }
  return false;
}

void Fetcher::fetch(const std::string& path, Receiver& receiver, const Cancel& cancel) {
  if (!try_fetch(path, receiver, cancel)) {
    const Attempt absent{missing, "no such file",
                         "a mirror may lack it, and a new release can take a day to appear; try another --mirror"};
    throw failure_of_all(mirrors_, path, std::vector(mirrors_.origins.size(), absent));
  }
}

}  // namespace cudaup
