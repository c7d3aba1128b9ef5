#include "fetch/servers.hpp"

#include <fmt/format.h>

#include "base/safe_path.hpp"
#include "fetch/document.hpp"
#include "fetch/page_cache.hpp"
#include "fetch/transfer.hpp"
#include "os/files.hpp"

namespace cudaup {
namespace {

constexpr std::chrono::seconds a_moment{3};

std::string folder_at(const WheelIndex& index, const std::string& project) {
  return index.is_a_mirror ? wheel_folder(project) : project + "/";
}

Origin file_at(const WheelIndex& index, const std::string& project, const std::optional<Url>& moved_to,
               const WheelLink& wheel) {
  const auto folder = folder_at(index, project);
  const auto& url = index.origin.url;
  if (!url) {
    return Url::looks_like(wheel.link)
               ? Origin::parse(wheel.link)
               : Origin{std::nullopt, index.origin.folder / folder / percent_decoded(wheel.link)};
  }
  // A file beside its page needs the token that the index's own address may end in.
  if (!moved_to && percent_decoded(wheel.link) == wheel.file) {
    return {url->below(folder + wheel.file), {}};
  }
  return {moved_to.value_or(url->below(folder)).linked_to(wheel.link), {}};
}

// Asks for one byte, and so learns the size.
class SizeProbe : public Receiver {
 public:
  std::pair<std::uint64_t, std::uint64_t> wanted() override { return {1, 2}; }
  void on_range_ignored() override { extent.has_ranges = false; }
  void begin(std::optional<std::uint64_t> size, bool /*has_ranges*/) override { extent.size = size.value_or(0); }
  bool take(std::string_view /*bytes*/) override { return false; }

  Servers::Extent extent;
};

}  // namespace

std::vector<WheelIndex> WheelIndex::all_for(const std::optional<std::string>& given, const Strings& mirrors) {
  std::vector<WheelIndex> indexes;
  if (given || mirrors.empty()) {
    indexes.push_back({Origin::parse(given ? *given : wheel_facts().index)});
  }
  for (const auto& mirror : mirrors) {
    indexes.push_back({Origin::parse(mirror), true});
  }
  return indexes;
}

Servers::Servers(const Mirrors& mirrors, std::vector<WheelIndex> indexes, std::optional<Path> cache, Reporter& reporter)
    : mirrors_(mirrors), indexes_(std::move(indexes)), cache_(std::move(cache)), reporter_(reporter) {}

std::optional<Path> Servers::page_file(const WheelIndex& index, const std::string& project) const {
  return cache_ ? std::optional(*cache_ / fingerprint(index.origin.locate("/")) / (project + ".html")) : std::nullopt;
}

std::optional<Path> Servers::size_file(const Archive& wheel) const {
  return cache_ ? std::optional(*cache_ / "wheel-sizes" / fingerprint(wheel.path + wheel.sha256.hex())) : std::nullopt;
}

Servers::Page Servers::fetch_page(const WheelIndex& index, const std::string& project, bool is_needed,
                                  const Cancel& cancel) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto known = fetched_.find({&index, project}); known != fetched_.end()) {
      return known->second;
    }
  }
  const Mirrors one{{index.origin},
                    mirrors_.offline,
                    is_needed ? mirrors_.timeout : std::min(mirrors_.timeout, a_moment),
                    is_needed ? mirrors_.retries : 0};
  Fetcher fetcher(one, reporter_);
  Page page;
  // A server of plain files has no page for a folder, or one without digests.
  Strings paths{folder_at(index, project) + "index.html"};
  if (index.origin.url && !index.is_a_mirror) {
    paths.insert(paths.begin(), folder_at(index, project));
  }
  for (const auto& path : paths) {
    if (Document html(path); page.wheels.empty() && fetcher.try_fetch(path, html, cancel, true)) {
      page = {wheels_on_page(html.text), fetcher.redirected_to()};
    }
  }
  const auto as_link = [](const WheelLink& wheel) {
    return fmt::format("<a href=\"{}#sha256={}\">\n", wheel.file, wheel.sha256.hex());
  };
  if (!page.wheels.empty()) {
    write_cached(page_file(index, project), join(map_to(page.wheels, as_link), ""), reporter_);
  }
  const std::lock_guard lock(mutex_);
  return fetched_[{&index, project}] = page;
}

std::vector<WheelLink> Servers::wheels_at(const WheelIndex& index, const std::string& project, Pages pages,
                                          const Cancel& cancel) {
  const auto file = page_file(index, project);
  const auto cached = pages == Pages::fresh ? std::nullopt : read_cached(file);
  const bool is_recent = file && cached && index.origin.url && is_fresh(*file, false);
  std::unique_lock lock(mutex_);
  const bool can_ask = !unreachable_.contains(&index) && !(mirrors_.offline && index.origin.url);
  lock.unlock();
  try {
    if (pages != Pages::cached_only && can_ask && !is_recent) {
      return fetch_page(index, project, false, cancel).wheels;
    }
  } catch (const Error& error) {
    if (error.fault == Fault::interrupted) {
      throw;
    }
    lock.lock();
    if (unreachable_.insert(&index).second) {
      reporter_.warn("going on without one index's wheels: " + error.summary());
    }
  }
  return wheels_on_page(cached.value_or(""));
}

std::vector<WheelLink> Servers::wheels_of(const std::string& project, Pages pages, const Cancel& cancel) {
  std::vector<WheelLink> wheels;
  for (const auto& index : indexes_) {
    const auto listed = has_given_up_ ? std::vector<WheelLink>{} : wheels_at(index, project, pages, cancel);
    wheels.insert(wheels.begin(), listed.begin(), listed.end());
  }
  return wheels;
}

std::optional<Servers::Extent> Servers::measure(const Archive& wheel, const Cancel& cancel) {
  SizeProbe probe;
  try {
    auto address = address_of(wheel, cancel);
    address.mirrors.retries = 0;
    address.mirrors.timeout = std::min(mirrors_.timeout, a_moment);
    if (!Fetcher(address.mirrors, reporter_).try_fetch("", probe, cancel) || probe.extent.size > largest_archive) {
      return std::nullopt;
    }
    write_cached(size_file(wheel), std::to_string(probe.extent.size), reporter_);
  } catch (const Error& error) {
    if (error.fault != Fault::network) {
      throw;
    }
    reporter_.debug("its size is unknown: " + error.summary());  // The download has retries.
  }
  return probe.extent;
}

std::uint64_t Servers::known_size(const Archive& wheel) const {
  return parse_number(read_cached(size_file(wheel)).value_or("")).value_or(0);
}

Address Servers::address_of(const Archive& archive, const Cancel& cancel) {
  if (!archive.is_wheel()) {
    return {mirrors_, archive.path};
  }
  const auto project = project_in(archive.path);
  const std::string file(name_of(archive.path));
  Address address{{{}, mirrors_.offline, mirrors_.timeout, mirrors_.retries}, ""};
  Error failure(Fault::network, "no index lists " + file,
                "name an index that has it with --wheel-index, or a mirror that has it");
  for (const auto& index : indexes_) {
    try {
      const auto page = fetch_page(index, project, true, cancel);
      const auto* wheel = find_first(page.wheels, [&](const WheelLink& one) { return one.file == file; });
      if (wheel != nullptr && wheel->sha256 == archive.sha256) {
        address.mirrors.origins = {file_at(index, project, page.redirected_to, *wheel)};
        return address;
      }
      if (wheel != nullptr) {
        failure = not_the_expected_file(
            archive, fmt::format("{} lists it with the SHA-256 {} instead of {}", index.origin.locate(""),
                                 wheel->sha256.hex(), archive.sha256.hex()));
      }
    } catch (const Error& error) {
      if (error.fault == Fault::interrupted) {
        throw;
      }
      failure.causes.push_back(error.summary());
    }
  }
  throw Error(failure);
}

std::string WheelIndex::usual_address(const Archive& wheel) const {
  return origin.locate(folder_at(*this, project_in(wheel.path)) + std::string(name_of(wheel.path)));
}

std::string Servers::shown_address(const Archive& archive) {
  if (!archive.is_wheel()) {
    return mirrors_.origins.front().locate(archive.path);
  }
  const auto project = project_in(archive.path);
  const std::lock_guard lock(mutex_);
  for (const auto& index : indexes_) {
    const auto page = fetched_.find({&index, project});
    const auto is_it = [&](const WheelLink& wheel) { return wheel.sha256 == archive.sha256; };
    if (const auto* wheel = page != fetched_.end() ? find_first(page->second.wheels, is_it) : nullptr) {
      return file_at(index, project, page->second.redirected_to, *wheel).locate("");
    }
  }
  return indexes_.front().usual_address(archive);
}

}  // namespace cudaup
