#include "fetch/servers.hpp"

#include <fmt/format.h>

#include "base/safe_path.hpp"
#include "catalog/wheels.hpp"
#include "fetch/page_cache.hpp"
#include "fetch/transfer.hpp"
#include "os/files.hpp"
#include "os/filesystem.hpp"

namespace cudaup {
namespace {

constexpr std::chrono::seconds short_try{3};

// Asks for one byte of a zip's "PK", and so learns the size.
class SizeProbe : public Receiver {
 public:
  explicit SizeProbe(bool asks_for_range) : asks_for_range_(asks_for_range) {}

  std::pair<std::uint64_t, std::uint64_t> wanted() override {
    extent = {.has_ranges = asks_for_range_};
    return asks_for_range_ ? std::pair(1, 2) : std::pair(0, 0);
  }
  void on_range_ignored() override { extent.has_ranges = false; }
  void begin(std::optional<std::uint64_t> size, bool /*has_ranges*/) override { extent.size = size.value_or(0); }
  bool take(std::string_view bytes) override {
    is_zip = bytes.starts_with(asks_for_range_ ? 'K' : 'P');
    return false;
  }

  Servers::Extent extent;
  bool is_zip = false;

 private:
  bool asks_for_range_;
};

// One odd answer, such as a login page or an ignored range, is not taken for the server's last word.
std::optional<Servers::Extent> probe(const Archive& zip, const Address& address, bool asks_for_range,
                                     Reporter& reporter, const Cancel& cancel) {
  Fetcher fetcher(address.mirrors, reporter);
  for (std::size_t fetches = 1;; ++fetches) {
    SizeProbe answer(asks_for_range);
    if (!fetcher.try_fetch(address.path, answer, cancel)) {
      return std::nullopt;
    }
    const bool is_sound = answer.is_zip && answer.extent.size <= largest_archive;
    const bool is_last = !address.mirrors.may_fetch_damaged_again(fetches);
    if (is_sound && (answer.extent.has_ranges == asks_for_range || is_last)) {
      return answer.extent;
    }
    if (is_last) {
      throw not_the_expected_file(zip, "it is no zip file, or is larger than the limit of 64 GiB");
    }
  }
}

std::optional<Servers::Extent> probe_with_or_without_range(const Archive& zip, Address address, Reporter& reporter,
                                                           const Cancel& cancel) {
  try {
    return probe(zip, address, true, reporter, cancel);
  } catch (const Error& error) {
    if (error.fault != Fault::network || error.detail != Detail::refused) {
      throw;
    }
  }
  address.mirrors.retries = 0;  // Some servers answer a range with an error, and give the whole file.
  return probe(zip, address, false, reporter, cancel);
}

bool is_remote_index(const WheelIndex& index) {
  return index.origin.url.has_value();
}

std::string size_file_name(const Archive& wheel) {
  return fingerprint(wheel.path + wheel.sha256.hex());
}

}  // namespace

Error lacks_digest(const WheelLink& wheel) {
  return {Fault::integrity, "the index gives no SHA-256 for " + wheel.file,
          "use an index that gives one, or do without wheels with --source redist"};
}

Servers::Servers(const Mirrors& mirrors, std::vector<WheelIndex> indexes, std::optional<Path> cache, Reporter& reporter)
    : mirrors_(mirrors), indexes_(std::move(indexes)), cache_(std::move(cache)), reporter_(reporter) {}

std::optional<Path> Servers::cache_file(const std::string& folder, const std::string& name) const {
  return cache_ ? std::optional(*cache_ / folder / name) : std::nullopt;
}

std::optional<Path> Servers::cached_page_file(const WheelIndex& index, const std::string& project) const {
  return cache_file(fingerprint(index.origin.locate("/")), project + ".html");
}

const WheelIndex* Servers::named_index() const {
  return find_first(indexes_, [](const WheelIndex& index) { return index.kind == WheelIndex::Kind::named; });
}

bool Servers::is_dispensable(const WheelIndex& index) const {
  const bool has_another = index.kind == WheelIndex::Kind::mirror && mirrors_.origins.size() > 1;
  return index.kind == WheelIndex::Kind::nvidias ? patience_ == Patience::quick
                                                 : has_another && patience_ != Patience::for_all;
}

Mirrors Servers::settings_for(const WheelIndex& index) const {
  Mirrors settings{{}, mirrors_.offline, mirrors_.timeout, mirrors_.retries};
  if (is_dispensable(index)) {
    const bool is_nvidias = index.kind == WheelIndex::Kind::nvidias;
    settings.timeout = is_nvidias ? std::min(settings.timeout, short_try) : settings.timeout;
    settings.retries = std::min(settings.retries, is_nvidias ? 0 : 1);
  }
  return settings;
}

void Servers::go_without(const WheelIndex& index, const Error& error) {
  if (error.fault != Fault::network || !is_dispensable(index)) {
    throw Error(error);
  }
  const std::lock_guard lock(mutex_);
  if (unreachable_.insert(&index).second) {
    reporter_.warn("going on without the wheels of " + index.origin.locate("") + ": " + error.summary());
  }
}

bool Servers::went_without_an_index() {
  const std::lock_guard lock(mutex_);
  return !unreachable_.empty() || (mirrors_.offline && std::ranges::any_of(indexes_, is_remote_index));
}

WheelIndex::Page Servers::page_at(const WheelIndex& index, const std::string& project, const Mirrors& settings,
                                  const Cancel& cancel) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto known = fetched_.find({&index, project}); known != fetched_.end()) {
      return known->second;
    }
  }
  auto page = index.fetch_page(project, settings, reporter_, cancel);
  if (!page.wheels.empty()) {
    write_cached(cached_page_file(index, project), page_of_wheels(project, page.wheels), reporter_);
  }
  const std::lock_guard lock(mutex_);
  return fetched_[{&index, project}] = std::move(page);
}

std::vector<WheelLink> Servers::wheels_at(const WheelIndex& index, const std::string& project, Pages pages,
                                          const Cancel& cancel) {
  const auto file = cached_page_file(index, project);
  const auto cached = pages == Pages::fresh ? std::nullopt : read_cached(file);
  const bool is_recent = file && cached && index.origin.url && is_fresh(*file, false);
  std::unique_lock lock(mutex_);
  const bool can_ask =
      !unreachable_.contains(&index) && (patience_ == Patience::for_all || !mirrors_.offline || !index.origin.url);
  lock.unlock();
  try {
    if (pages != Pages::cached_only && can_ask && !is_recent) {
      return page_at(index, project, settings_for(index), cancel).wheels;
    }
  } catch (const Error& error) {
    go_without(index, error);
  }
  return wheels_on_page(cached.value_or(""));
}

// A folder of wheels has no page to give their digests.
void Servers::add_digest_of_local_file(const WheelIndex& index, WheelLink& wheel, const Cancel& cancel) {
  if (index.origin.url || !wheel.sha256.hex().empty()) {
    return;
  }
  const auto place = index.file_of(wheel, page_at(index, wheel.project, mirrors_, cancel));
  const auto file = place.url ? std::nullopt : os::File::open_if_present(place.folder);
  if (!file) {
    return;
  }
  const auto status = os::status(fs::canonical(place.folder)).value();
  const auto note = cache_file(
      "wheel-digests", fingerprint(fmt::format("{} {} {}", place.folder.string(), status.size, status.changed)));
  if (const auto noted = read_cached(note); noted && noted->size() == 64) {
    wheel.sha256 = Sha256::parse(*noted);
    return;
  }
  wheel.sha256 = os::sha256_of_file(*file);
  write_cached(note, wheel.sha256.hex(), reporter_);
}

std::vector<WheelLink> Servers::wheels_of(const std::string& project, Pages pages, const Cancel& cancel) {
  std::vector<WheelLink> wheels;
  for (const auto& index : indexes_) {
    auto listed = wheels_at(index, project, pages, cancel);
    for (auto& wheel : listed) {
      add_digest_of_local_file(index, wheel, cancel);
    }
    wheels.insert(wheels.begin(), listed.begin(), listed.end());
  }
  return wheels;
}

std::optional<Archive> Servers::find_wheel(const std::string& project,
                                           const std::function<bool(const WheelLink&)>& fits, Pages pages,
                                           const Cancel& cancel) {
  for (const auto& index : indexes_) {
    auto listed = wheels_at(index, project, pages, cancel);
    std::ranges::reverse(listed);
    auto* best = find_first(listed, fits);
    if (best == nullptr) {
      continue;
    }
    add_digest_of_local_file(index, *best, cancel);
    if (!best->sha256.hex().empty()) {
      return Archive::at(wheel_folder(project) + best->file, best->sha256, 0);
    }
    if (pages != Pages::cached_only) {
      throw lacks_digest(*best);
    }
  }
  return std::nullopt;
}

bool Servers::lists(const Archive& wheel, const Cancel& cancel) {
  return std::ranges::any_of(indexes_, [&](const WheelIndex& index) {
    const bool cannot_be_asked = mirrors_.offline && index.origin.url;
    return cannot_be_asked ||
           std::ranges::any_of(wheels_at(index, project_in(wheel.path), Pages::fresh, cancel),
                               [&](const WheelLink& one) { return one.file == name_of(wheel.path); });
  });
}

std::optional<Servers::Extent> Servers::measure(const Archive& zip, const Cancel& cancel) {
  if (!zip.is_wheel()) {
    return probe_with_or_without_range(zip, {mirrors_, zip.path}, reporter_, cancel);
  }
  if (mirrors_.offline && patience_ != Patience::for_all && std::ranges::all_of(indexes_, is_remote_index)) {
    return std::nullopt;
  }
  const auto [index, file] = place_of(zip, cancel);
  Address address{settings_for(*index), ""};
  address.mirrors.origins = {file};
  try {
    const auto extent = probe_with_or_without_range(zip, address, reporter_, cancel);
    if (extent) {
      write_cached(cache_file("wheel-sizes", size_file_name(zip)), std::to_string(extent->size), reporter_);
    }
    return extent;
  } catch (const Error& error) {
    go_without(*index, error);
    return std::nullopt;
  }
}

bool Servers::has(const Archive& archive, const Cancel& cancel) {
  const auto is_remote = [](const Origin& origin) { return origin.url.has_value(); };
  SizeProbe answer(true);
  return (mirrors_.offline && std::ranges::any_of(mirrors_.origins, is_remote)) ||
         Fetcher(mirrors_, reporter_).try_fetch(archive.path, answer, cancel, true);
}

std::uint64_t Servers::known_size(const Archive& wheel) const {
  return parse_number(read_cached(cache_file("wheel-sizes", size_file_name(wheel))).value_or("")).value_or(0);
}

std::pair<const WheelIndex*, Origin> Servers::place_of(const Archive& wheel, const Cancel& cancel) {
  const auto project = project_in(wheel.path);
  const std::string file(name_of(wheel.path));
  Error failure(Fault::network, "no index lists " + file,
                "name an index that has it with --wheel-index, or a mirror that has it");
  for (const auto& index : indexes_) {
    std::unique_lock lock(mutex_);
    const bool is_passed_over = unreachable_.contains(&index) && &index != &indexes_.back();
    lock.unlock();
    try {
      const auto page = is_passed_over ? WheelIndex::Page{} : page_at(index, project, mirrors_, cancel);
      const auto* listed = find_first(page.wheels, [&](const WheelLink& one) { return one.file == file; });
      if (listed != nullptr && (listed->sha256 == wheel.sha256 || listed->sha256.hex().empty())) {
        return {&index, index.file_of(*listed, page)};
      }
      if (listed != nullptr) {
        failure = not_the_expected_file(
            wheel, fmt::format("{} lists it with the SHA-256 {} instead of {}", index.origin.locate(""),
                               listed->sha256.hex(), wheel.sha256.hex()));
      }
    } catch (const Error& error) {
      if (error.fault == Fault::interrupted || (index.kind == WheelIndex::Kind::named && !mirrors_.offline)) {
        throw;
      }
      failure.causes.push_back(error.summary());
    }
  }
  throw Error(failure);
}

Address Servers::address_of(const Archive& archive, const Cancel& cancel) {
  if (!archive.is_wheel()) {
    return {mirrors_, archive.path};
  }
  return {{{place_of(archive, cancel).second}, mirrors_.offline, mirrors_.timeout, mirrors_.retries}, ""};
}

std::string Servers::shown_address(const Archive& archive) {
  if (!archive.is_wheel()) {
    return mirrors_.origins.front().locate(archive.path);
  }
  const std::lock_guard lock(mutex_);
  for (const auto& index : indexes_) {
    const auto page = fetched_.find({&index, project_in(archive.path)});
    const auto is_it = [&](const WheelLink& wheel) { return wheel.file == name_of(archive.path); };
    if (const auto* wheel = page != fetched_.end() ? find_first(page->second.wheels, is_it) : nullptr) {
      return index.file_of(*wheel, page->second).locate("");
    }
  }
  return indexes_.front().usual_address(archive);
}

}  // namespace cudaup
