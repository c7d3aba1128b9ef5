#include "mirror/mirror_folder.hpp"

#include <fmt/format.h>

#include "base/parallel.hpp"
#include "base/safe_path.hpp"
#include "catalog/nvidia_servers.hpp"
#include "catalog/wheels.hpp"
#include "fetch/download.hpp"
#include "os/files.hpp"
#include "os/process.hpp"
#include "os/workspace.hpp"
#include "source/acquire.hpp"
#include "unpack/buffer.hpp"

namespace cudaup {
namespace {

bool is_present(const Path& folder, const Archive& archive) {
  const auto file = os::File::open_if_present(folder / archive.path);
  if (!file || (archive.size != 0 && file->size() != archive.size)) {
    return false;
  }
  return os::sha256_of_file(*file) == archive.sha256;
}

void copy_archive(const Archive& archive, const Path& folder, const Path& work, Servers& servers, Progress& progress,
                  Reporter& reporter, const Cancel& cancel) {
  // Two paths may hold the same bytes, and be copied at once.
  const auto name = fingerprint(archive.path + archive.sha256.hex());
  const os::Discarded draft(work / name);
  download(archive, work / (name + ".part"), servers.address_of(archive, cancel), progress, reporter, cancel,
           [&](ByteSource& source, const Cancel& stop) {
             os::remove_all(draft.path());
             const auto file = os::File::create(draft.path());
             file.prefer_unbuffered(archive.size);
             const Buffer buffer(2 * mebibyte);
             std::uint64_t offset = 0;
             std::size_t count = 0;
             while ((count = source.read(offset, buffer.all(), stop)) == buffer.all().size()) {
               file.write_at(offset, buffer.first(count));
               progress.unpacked = offset += count;
             }
             write_tail(file, offset, buffer, count);
             file.sync();
           });
  os::make_folders((folder / archive.path).parent_path());
  os::rename(draft.path(), folder / archive.path);
  progress.done = true;
}

// Adds to what the folder's manifest has, in NVIDIA's format.
void add_to_manifest(const Path& folder, const Component& component, const Version& cuda,
                     std::map<ManifestId, Json>& manifests) {
  const auto& id = component.manifest;
  auto [found, is_new] = manifests.try_emplace(id, Json{{"release_label", id.label}, {"release_product", id.product}});
  if (const auto text = is_new ? os::read_file(folder / id.path()) : std::nullopt) {
    found->second =
        read_json(*text, os::display(folder / id.path()), Fault::integrity, [](const Json& json) { return json; });
  }
  auto& entry = found->second[component.name];
  entry["name"] = component.title;
  entry["license"] = component.license;
  entry["version"] = component.version;
  const Json archive{{"relative_path", relative_path_from(ManifestId{id.product, ""}.path(), component.archive.path)},
                     {"sha256", component.archive.sha256.hex()},
                     {"size", std::to_string(component.archive.size)}};
  auto& slot = entry[component.platform];
  if (id.product == toolkit_product || slot.contains("relative_path")) {
    slot = archive;
  } else {
    slot[fmt::format("cuda{}", cuda[0])] = archive;
  }
}

// Through the work folder, so that a kill leaves no draft among the files that are served.
void write_if_changed(const Path& path, const std::string& text, const Path& work) {
  if (os::read_file(path) != text) {
    os::replace_file(work / "draft", text);
    os::make_folders(path.parent_path());
    os::rename(work / "draft", path);
  }
}

void add_to_wheel_page(const Path& folder, const Archive& wheel, const Path& work) {
  const auto path = (folder / wheel.path).parent_path() / "index.html";
  auto wheels = wheels_on_page(os::read_file(path).value_or(""));
  std::erase_if(wheels, [&](const WheelLink& listed) { return listed.file == name_of(wheel.path); });
  if (auto added = WheelLink::read(std::string(name_of(wheel.path)))) {
    added->sha256 = wheel.sha256;
    wheels.push_back(std::move(*added));
  }
  std::ranges::sort(wheels, {}, &WheelLink::file);
  write_if_changed(path, page_of_wheels(project_in(wheel.path), wheels), work);
}

// A mirror holds whole files, also where an install takes only ranges of them.
const Archive& file_to_serve(const Component& component) {
  return file_of(component.parts.at(0).source);
}

void write_listing(const Path& folder, const std::string& product, const Path& work) {
  const auto redist = folder / ManifestId{product, ""}.path();
  std::string page = "<!DOCTYPE html>\n<title>" + product + "</title>\n";
  for (const auto& label : labels_in_listing(join(os::list_folder(redist), "\n"))) {
    page += fmt::format("<a href='redistrib_{0}.json'>redistrib_{0}.json</a><br>\n", label.text());
  }
  write_if_changed(redist / "index.html", page, work);
}

}  // namespace

MirrorReport update_mirror(const Path& folder, const std::vector<MirroredComponent>& components, Servers& servers,
                           Reporter& reporter) {
  os::Workspace workspace(folder / ".cudaup-work", "writing this mirror", reporter);
  const auto& work = workspace.path();
  std::vector<const Component*> distinct;
  std::map<ManifestId, Json> manifests;
  for (const auto& [component, cuda, is_confirmed] : components) {
    const auto& archive = file_to_serve(component);
    const auto* same = find_first(distinct, [&](const Component* c) { return file_to_serve(*c).path == archive.path; });
    if (same == nullptr) {
      distinct.push_back(&component);
    } else if (file_to_serve(**same).sha256 != archive.sha256) {
      throw Error(Fault::integrity, "two manifests give different digests for " + archive.path,
                  "mirror them into separate folders");
    }
    if (!is_confirmed && os::status(folder / archive.path) && !is_present(folder, archive)) {
      throw Error(Fault::integrity, "it already serves another file as " + archive.path + " than the lock names",
                  "mirror this project into a folder of its own");
    }
    if (is_confirmed && !component.archive.is_wheel() && !component.archive.is_installer()) {
      add_to_manifest(folder, component, cuda, manifests);
    }
  }

  std::vector<char> is_there(distinct.size());
  parallel_for(distinct.size(), downloads_at_once, Cancel::root(), [&](std::size_t i, const Cancel& /*cancel*/) {
    is_there[i] = is_present(folder, file_to_serve(*distinct[i])) ? 1 : 0;
  });

  MirrorReport report;
  std::vector<std::pair<const Archive*, std::shared_ptr<Progress>>> jobs;
  for (std::size_t i = 0; i < distinct.size(); ++i) {
    const auto& component = *distinct[i];
    if (is_there[i] == 0) {
      const auto size = file_to_serve(component).expected_size();
      jobs.emplace_back(&file_to_serve(component),
                        reporter.track(join({component.name, component.version, component.platform}, " "), size));
      report.copied_bytes += size;
    }
  }
  report.copied = jobs.size();
  report.present = distinct.size() - jobs.size();
  require_space(folder, report.copied_bytes);
  workspace.set_kept(true);  // If this fails, a second run resumes the downloads.
  parallel_for(jobs.size(), downloads_at_once, Cancel::root(), [&](std::size_t i, const Cancel& cancel) {
    copy_archive(*jobs[i].first, folder, work, servers, *jobs[i].second, reporter, cancel);
  });

  for (const auto* component : distinct) {
    if (file_to_serve(*component).is_wheel()) {
      add_to_wheel_page(folder, file_to_serve(*component), work);
    }
  }
  for (const auto& [id, json] : manifests) {
    write_if_changed(folder / id.path(), pretty(json), work);
  }
  for (const auto& [id, json] : manifests) {
    write_listing(folder, id.product, work);
  }
  workspace.set_kept(false);
  return report;
}

}  // namespace cudaup
