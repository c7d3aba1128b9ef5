#include "source/library_files.hpp"

#include <fmt/format.h>

#include "base/embedded.hpp"
#include "base/safe_path.hpp"
#include "catalog/wheels.hpp"
#include "elf/stub.hpp"
#include "source/patches.hpp"
#include "unpack/staged_files.hpp"

namespace cudaup {
namespace {

const Layout& layout_for(const Acquired& piece) {
  return layout_of(platform_named(piece.component.platform));
}

std::vector<LinkedLibrary> libraries_in(const std::vector<Addition>& files, const std::string& folder) {
  Strings names;
  for (const auto& file : files) {
    if ((!file.record.link || file.record.is_outside_link()) && parent_of(file.record.path) == folder) {
      names.emplace_back(name_of(file.record.path));
    }
  }
  return libraries_among(names);
}

Addition* file_at(std::vector<Addition>& files, const std::string& path) {
  return find_first(files, [&](const Addition& file) { return file.record.path == path; });
}

// Empty for what is no shared library after all.
std::optional<elf::Exports> exports_of(const Addition& library) {
  const auto file =
      os::File::open(library.record.link ? Path(*library.record.link)
                                         : StagedFiles::files_in(library.piece->entry.folder) / library.source);
  const auto image = elf::Image::of(file);
  return image ? elf::exports_of(*image) : std::nullopt;
}

Addition stub_for(const LinkedLibrary& library, const elf::Exports& exports, const Layout& layout) {
  return Addition::with_text({.path = layout.lib + "/stubs/" + library.stem + ".so", .executable = true},
                             elf::make_stub(exports));
}

// The linker takes the real library where there is one, and else the stub.
void add_pkg_config(std::vector<Addition>& files, const Acquired& piece, const Version& release) {
  const auto* facts = wheel_facts().library(piece.component.name);
  const auto& layout = layout_for(piece);
  for (const auto& name : facts != nullptr ? facts->pkg_config : Strings{}) {
    const auto text = fmt::format(
        "cudaroot=/usr/local/cuda\nlibdir=${{cudaroot}}/{0}\nincludedir=${{cudaroot}}/{1}\n\nName: {2}\nDescription: "
        "{3}\nVersion: {4}\n"
        "Libs: -L${{libdir}}{5} -l{6}\nCflags: -I${{includedir}}\n",
        layout.lib, layout.include, lower(name), printable(piece.component.title), release.series(),
        piece.part.contents.has_stubs() ? " -L${libdir}/stubs" : "", name);
    files.push_back(Addition::with_text({.path = fmt::format("pkgconfig/{}-{}.pc", lower(name), release.series())},
                                        rewrite_pkg_config(text, release)));
  }
}

void add_cmake_package(std::vector<Addition>& files, const Acquired& piece) {
  const auto* facts = wheel_facts().library(piece.component.name);
  if (facts == nullptr || facts->cmake_package.empty()) {
    return;
  }
  for (const std::string kind : {"config", "config-version"}) {
    std::string text(embedded("src/source/cmake/" + kind + ".cmake"));
    text = replace_all(replace_all(text, "@name@", facts->cmake_package), "@version@", piece.component.version);
    files.push_back(Addition::with_text(
        {.path = fmt::format("{0}/cmake/{1}/{1}-{2}.cmake", layout_for(piece).lib, facts->cmake_package, kind)}, text));
  }
}

// In a wheel the file has the SONAME. In a classic tree that is a link to a file with the whole version.
void add_links(std::vector<Addition>& files, const LinkedLibrary& library, const Acquired& piece, std::size_t numbers) {
  const auto folder = layout_for(piece).lib + "/";
  auto version = split(piece.component.version, ".");
  version.resize(std::min(numbers, version.size()));
  const auto full_name = folder + library.stem + ".so." + join(version, ".");
  if (numbers > 0 && !library.file.ends_with(".so") && file_at(files, full_name) == nullptr) {
    file_at(files, folder + library.file)->record.path = full_name;
    files.push_back({{.path = folder + library.file, .link = full_name}});
  }
  if (const auto unversioned = folder + library.stem + ".so"; file_at(files, unversioned) == nullptr) {
    files.push_back({{.path = unversioned, .link = folder + library.file}});
  }
}

}  // namespace

void complete_wheel(std::vector<Addition>& files, const Acquired& piece, const Version& release) {
  const auto* facts = wheel_facts().library(piece.component.name);
  const auto& layout = layout_for(piece);
  const bool is_built_against = piece.part.contents.headers;
  for (const auto& library : libraries_in(files, layout.lib)) {
    const bool has_stub = is_built_against && facts != nullptr && facts->has_stubs &&
                          !matches_any(library.stem, wheel_facts().without_stub);
    if (const auto exports = has_stub ? exports_of(*file_at(files, layout.lib + "/" + library.file)) : std::nullopt) {
      files.push_back(stub_for(library, *exports, layout));
    }
    add_links(files, library, piece, facts != nullptr ? facts->file_numbers : 0);
  }
  if (is_built_against) {
    add_pkg_config(files, piece, release);
    add_cmake_package(files, piece);
  }
}

void reduce_to_link_only(std::vector<Addition>& files, const Acquired& piece, const Version& release) {
  const auto& layout = layout_for(piece);
  std::vector<Addition> kept;
  for (const auto& library : libraries_in(files, layout.lib)) {
    const auto& file = *file_at(files, layout.lib + "/" + library.file);
    const auto unversioned = library.stem + ".so";
    if (const auto exports = exports_of(file); exports && exports->soname != unversioned) {
      kept.push_back(stub_for(library, *exports, layout));
      kept.push_back({{.path = stubs_by_soname + "/" + safe_name(exports->soname), .link = kept.back().record.path}});
      continue;
    }
    // The loader would take a stub for this one, or none can be made.
    kept.push_back(file);
    if (library.file != unversioned) {
      kept.push_back({{.path = layout.lib + "/" + unversioned, .link = file.record.path}});
    }
  }
  std::erase_if(files, [&](const Addition& file) { return !layout.keeps(file.source, piece.part.contents); });
  append(files, kept);
  add_pkg_config(files, piece, release);
  add_cmake_package(files, piece);
}

}  // namespace cudaup
