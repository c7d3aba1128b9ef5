#include "ship/deploy.hpp"

#include "binary/library_search.hpp"
#include "choose/planning.hpp"
#include "jobs/install.hpp"
#include "os/files.hpp"
#include "request/infer/programs.hpp"
#include "ship/check.hpp"
#include "toolkit/loaded_libraries.hpp"

namespace cudaup {
namespace {

// The files to copy, by their paths below the folder.
using Copies = std::map<std::string, Path>;

// `scratch` becomes a prefix where no toolkit at hand has the libraries.
Provided libraries_for(const UserRequest& user, const Words& flags, const Settings& settings, const Path& scratch,
                       Context& context) {
  const auto decision = decide(user, settings, settings.prefix ? Purpose::activate : Purpose::run, context);
  if (const auto* installed = std::get_if<UseInstalled>(&decision)) {
    warn_of(installed->plan, context.reporter);
    return {*installed};
  }
  const Settings in_scratch{.prefix = scratch, .locked = settings.locked, .upgrade = settings.upgrade};
  auto slim = read_request(flags, in_scratch, Purpose::install, context);
  if (const auto& install = std::get<Install>(decision);
      !install.is_locked && !slim.is_from(Rank::flags, WordId::cuda)) {
    const auto& release = install.plan.selection.release;
    slim.request = slim.request.at(release);
    slim.note_word(WordId::cuda, release.text(), {Rank::inferred, "the toolkit that is installed"});
  }
  return provide(slim, in_scratch, Purpose::install, context);
}

void add_licence(const Toolkit& toolkit, const std::string& component, Copies& copies, Reporter& reporter) {
  // NVIDIA's installers have one licence for all.
  for (const auto& path : {toolkit.root / "share/licenses" / component / "LICENSE", toolkit.root / "EULA.txt"}) {
    if (os::status(path)) {
      copies["licenses/" + component + "/LICENSE"] = path;
      return;
    }
  }
  reporter.warn("the toolkit has no licence for " + component + " to copy");
}

// Each library goes under the one name that a loader looks for.
Copies copies_from(const Provided& provided, const UserRequest& user, const Words& flags, Reporter& reporter) {
  auto files = library_files(provided.toolkit);
  // The tree may hold more than this request would have brought.
  std::erase_if(files, [&](const LibraryFile& file) {
    return !file.component.empty() && provided.plan.selection.find(file.component) == nullptr;
  });
  const auto stems = libraries_to_keep(user.inference.value(), Layer::from_flags(flags).request.components);
  const LoadedLibraries loaded(files, stems.empty() ? Strings{"*"} : stems);
  Copies copies;
  for (const auto& file : files) {
    const auto binary = loaded.keeps(file.component, file.name) ? Binary::read_file(file.path) : std::nullopt;
    const bool has_that_name = binary && (binary->soname.empty() || binary->soname == file.name);
    if (has_that_name && !binary->is_stub && !LibraryName::read(file.name).value().is_drivers) {
      copies[file.name] = file.path;
      if (!file.component.empty()) {
        add_licence(provided.toolkit, file.component, copies, reporter);
      }
    }
  }
  for (const auto& import : user.inference->imports) {
    if (std::ranges::none_of(copies, [&](const auto& one) { return lower(one.first) == lower(import.file); })) {
      throw Error(Fault::unsatisfiable,
                  os::display(provided.toolkit.root) + " has no real " + printable(import.file) + " to copy",
                  "leave out --prefix, and cudaup fetches it");
    }
  }
  return copies;
}

bool has_the_same_bytes(const Path& one, const Path& other) {
  std::error_code absent;
  return fs::is_regular_file(one, absent) && fs::file_size(one) == fs::file_size(other) &&
         os::sha256_of_file(os::File::open(one)) == os::sha256_of_file(os::File::open(other));
}

std::vector<Deployment::File> plan_copies(const Copies& copies, const Path& folder) {
  std::vector<Deployment::File> files;
  std::uint64_t new_bytes = 0;
  for (const auto& [path, source] : copies) {
    const auto there = os::status(folder / path) ? std::optional(folder / path) : library_in(folder, path);
    if (there && !has_the_same_bytes(*there, source)) {
      throw Error(Fault::input, os::display(*there) + " differs from the file that would be copied there",
                  "delete it, or name another folder with --to; nothing has been copied");
    }
    files.push_back({path, fs::file_size(source), !there});
    new_bytes += there ? 0 : files.back().size;
  }
  require_space(folder, new_bytes);
  return files;
}

// Never a link, as what is deployed gets stripped, patched and signed.
void copy_whole(const Path& source, const Path& path) {
  os::make_folders(path.parent_path());
  const os::Discarded draft(os::temporary_beside(path));
  {
    const auto from = os::File::open(source);
    const auto to = os::File::create(draft.path(), {.executable = path.filename() != "LICENSE"});
    if (!to.clone_from(from)) {
      to.copy_from(from);
    }
  }
  os::rename(draft.path(), path);
}

}  // namespace

Deployment deploy(const std::string& program, const std::optional<Path>& folder, Words flags, const Settings& settings,
                  Context& context) {
  auto place = ShipmentPlace::nowhere();
  const auto shipment = Shipment::read(program, place.site_packages);
  if (shipment.is_wheel) {
    throw Error(Fault::input, "deploy takes a program, a library or a folder, and " + quote(program) + " is a wheel",
                "`cudaup check` prints the requirements that bring a wheel's libraries");
  }
  const auto path = fs::canonical(os::user_path(program));
  Deployment deployment{folder.value_or(fs::is_directory(path) ? path : path.parent_path())};
  flags[for_key] = (program == "python" ? "./python" : program) + "\n";
  const auto user = read_request(flags, settings, Purpose::run, context);
  if (user.inference.value().builds()) {
    throw Error(Fault::input, quote(program) + " holds sources or a Python environment", "name the program itself");
  }
  if (!user.request.components.empty()) {
    os::make_folders(deployment.folder);
    const os::Discarded scratch(os::temporary_beside(deployment.folder / "cuda"));
    const auto provided = libraries_for(user, flags, settings, scratch.path() / "cuda", context);
    const auto copies = copies_from(provided, user, flags, context.reporter);
    deployment.release = provided.toolkit.selection.release;
    deployment.files = plan_copies(copies, deployment.folder);
    for (const auto& file : deployment.files) {
      Cancel::root().check();
      if (file.is_new) {
        copy_whole(copies.at(file.path), deployment.folder / file.path);
      }
    }
    place.deployed_to = fs::canonical(deployment.folder);
  }
  deployment.report = check_shipment(shipment, place, context);
  return deployment;
}

}  // namespace cudaup
