#include "ship/check.hpp"

#include <fmt/format.h>

#include "binary/library_search.hpp"
#include "catalog/releases.hpp"
#include "catalog/shipping.hpp"
#include "os/files.hpp"
#include "request/infer/inference.hpp"
#include "ship/published_symbols.hpp"

namespace cudaup {
namespace {

const Platform& platform_of(const ShippedFile& file) {
  return platform_named(platform_name(file.binary.platform()));
}

// By its SONAME, which a copy keeps under any name.
std::optional<LibraryName> own_name_of(const ShippedFile& file) {
  return LibraryName::read(file.binary.soname.empty() ? file.path.filename().string() : file.binary.soname);
}

bool is_nvidias(const ShippedFile& file) {
  const auto name = own_name_of(file);
  return name && name->is_cudas();
}

std::string run_path_from(const ShippedFile& file, const Path& folder) {
  const auto relative = folder.lexically_relative(file.path.parent_path()).generic_string();
  return relative == "." ? "$ORIGIN" : "$ORIGIN/" + relative;
}

class Checker {
 public:
  Checker(const Shipment& shipment, const ShipmentPlace& place, Context& context)
      : shipment_(shipment),
        place_(place),
        context_(context),
        platform_(main_platform()),
        requirements_(requirements_in(shipment.metadata, platform_)),
        loader_(shipment, {place.search_path(shipment, platform_), [this](const Path& one) { return is_there(one); }}),
        lookups_(loader_.load_all()) {}

  LoadReport check() {
    for (const auto& file : shipment_.files) {
      check_file(file);
    }
    check_majors();
    for (const auto& lookup : lookups_) {
      note_library(lookup, judge(lookup));
    }
    for (const auto& [project, wanted] : wanted_wheels_) {
      check_published(wanted.wheel, wanted.imports);
    }
    if (shipment_.is_wheel && !report_.run_paths.empty()) {
      report_.notes.emplace_back(
          "a library that Python code loads first, as with ctypes, needs no run path; cudaup "
          "cannot see whether it does");
    }
    std::ranges::stable_sort(report_.libraries, {}, &LoadReport::Library::name);
    std::ranges::sort(report_.auditwheel_excludes);
    return std::move(report_);
  }

 private:
  struct Outcome {
    bool loads;
    std::string from;
  };
  struct WantedWheel {
    NvidiaWheel wheel;
    std::vector<CudaImport> imports;
  };

  // A wheel for Linux may carry launchers for Windows.
  [[nodiscard]] const Platform& main_platform() const {
    const auto* file = find_first(shipment_.files, [](const ShippedFile& one) {
      return !cuda_imports_of(one.binary, "", [](const std::string&) { return true; }).empty();
    });
    return file != nullptr ? platform_of(*file) : platforms().front();
  }

  // A wheel takes nothing of this machine along, and a program no folder that only its build had.
  [[nodiscard]] bool is_there(const Path& folder) const {
    const auto holds_it = [&](const Path& place) { return !place.empty() && os::is_within(folder, place); };
    if (holds_it(place_.prefix) || holds_it(place_.environment) || shipment_.is_wheel) {
      return holds_it(place_.prefix) || holds_it(place_.environment);
    }
    const auto names_it = [&](const ShippedFile& file) {
      return std::ranges::any_of(file.binary.run_path, [&](const std::string& entry) {
        return (Path(entry) / "").lexically_normal() == folder / "" &&
               !place_.objection_to(entry, shipment_, context_.home).empty();
      });
    };
    return std::ranges::none_of(shipment_.files, names_it);
  }

  void add_problem(const char* kind, const std::string& file, const std::string& message) {
    add_once(report_.problems, {kind, file, message});
  }

  // False for a stub or a part of the driver.
  bool check_is_real(const ShippedFile& file) {
    const auto name = own_name_of(file);
    const bool is_drivers = name && name->is_drivers;
    const bool is_stub = file.binary.is_stub && is_nvidias(file);
    if (is_drivers) {
      add_problem("driver", file.shown,
                  fmt::format("{} is {} library, which must be the machine's own; leave it out", file.shown,
                              is_stub ? "a stub of the driver's" : "the driver's"));
    } else if (is_stub) {
      add_problem("stub", file.shown, file.shown + " is a link stub, whose functions do nothing; leave it out");
    }
    return !is_drivers && !is_stub;
  }

  void check_file(const ShippedFile& file) {
    check_is_real(file);
    for (const auto& entry : is_nvidias(file) ? Strings{} : file.binary.run_path) {
      if (const auto objection = place_.objection_to(entry, shipment_, context_.home); !objection.empty()) {
        add_problem("foreign-run-path", file.shown,
                    fmt::format("{} has the run path {}, which leads into {}; link it without that", file.shown,
                                printable(entry), objection));
      }
    }
  }

  // A wheel has one set of requirements. In a folder, each program may have its own CUDA.
  void check_majors() {
    std::map<const ShippedFile*, const CudaImport*> narrowest;
    for (const auto& lookup : lookups_) {
      const auto& import = lookup.first();
      const auto releases = import.library.releases();
      if (releases.is_open()) {
        continue;
      }
      const auto* scope = shipment_.is_wheel ? nullptr : lookup.root;
      auto*& known = narrowest.try_emplace(scope, &import).first->second;
      if (known != nullptr && !overlap(known->library.releases(), releases)) {
        add_problem("two-majors", import.importer,
                    fmt::format("{} needs {}, of CUDA {}, and {} needs {}, of CUDA {}; ship a separate build for each",
                                known->importer, printable(known->file), known->library.releases().in_words(),
                                import.importer, printable(import.file), releases.in_words()));
        known = nullptr;
      } else if (known != nullptr && major_of(known->library) == 0) {
        known = &import;
      }
    }
  }

  // Zero where several majors have a library of this name.
  static std::uint32_t major_of(const LibraryName& library) {
    std::set<std::uint32_t> majors;
    const auto releases = library.releases();
    for (const auto& release : release_facts().releases) {
      if (releases.holds(release.since)) {
        majors.insert(release.since[0]);
      }
    }
    return majors.size() == 1 ? *majors.begin() : majors.empty() ? releases.anchor()[0] : 0;
  }

  // By its name, else by what is loaded beside it, else by the requirements.
  std::uint32_t cuda_major_for(const Lookup& wanted) {
    auto major = major_of(wanted.first().library);
    for (const bool in_any_file : {false, true}) {
      for (const auto& lookup : lookups_) {
        if (major == 0 && (in_any_file || lookup.root == wanted.root)) {
          major = major_of(lookup.first().library);
        }
      }
    }
    major = major != 0 ? major : cuda_major_of(requirements_).value_or(0);
    if (major == 0) {
      major = release_facts().newest()[0];
      add_once(report_.notes, fmt::format("nothing says which CUDA it was built with, so {} is assumed", major));
    }
    return major;
  }

  void note_library(const Lookup& lookup, const Outcome& outcome) {
    const auto& import = lookup.first();
    const auto name = printable(import.file);
    auto* known = find_first(report_.libraries, [&](const LoadReport::Library& one) {
      return one.name == name && one.from == outcome.from;
    });
    if (known == nullptr) {
      const auto* row = import.library.row;
      report_.libraries.push_back({name, row != nullptr ? row->component : "", {}, outcome.loads, outcome.from});
      known = &report_.libraries.back();
    }
    for (const auto& one : lookup.imports) {
      add_once(known->needed_by, one.importer);
    }
    const bool is_carried = lookup.found != nullptr && lookup.found->is_shipped && outcome.loads;
    if (shipment_.is_wheel && !platform_.is_windows() && lookup.importer->is_shipped && !is_carried) {
      const auto number = import.library.number ? "." + import.library.number->text() : "";
      add_once(report_.auditwheel_excludes,
               import.library.is_renamed ? printable(import.library.stem + ".so" + number) : name);
    }
  }

  Outcome judge(const Lookup& lookup) {
    const auto& library = lookup.first().library;
    if (lookup.found != nullptr) {
      return judge_found(lookup, *lookup.found);
    }
    if (library.is_drivers && !library.is_renamed) {
      return {true, "the machine's driver"};
    }
    if (const auto* framework = framework_that_loads(library)) {
      add_once(report_.notes,
               fmt::format("import {} first, as it loads libraries that this does not find alone", framework->project));
      return {true, framework->project + ", which loads it"};
    }
    const auto folder = folder_nearby(lookup);
    if (!folder.empty()) {
      return lacks_path(lookup, folder);
    }
    const auto wheel = place_.installs(shipment_) && !library.is_renamed
                           ? NvidiaWheel::with(library, cuda_major_for(lookup))
                           : std::nullopt;
    return wheel ? judge_required(lookup, *wheel) : judge_absent(lookup);
  }

  Outcome judge_found(const Lookup& lookup, const ShippedFile& found) {
    Outcome outcome{check_is_real(found), found.is_shipped ? found.shown : printable(os::display(found.path))};
    for (const auto& import : outcome.loads ? lookup.imports : std::vector<CudaImport>{}) {
      if (const auto missing = import.missing_from(found.binary); !missing.empty()) {
        add_problem(
            "missing-symbol", import.importer,
            fmt::format("{} imports {}, which {} lacks; take that library from the release that it was built with",
                        import.importer, some_of(missing), outcome.from));
        outcome.loads = false;
      }
    }
    return outcome;
  }

  [[nodiscard]] const Requirement* framework_that_loads(const LibraryName& library) const {
    const auto& loaded_by = shipping_facts().loaded_by;
    return find_first(requirements_, [&](const Requirement& one) {
      const auto is_it = [&](const std::string& stem) { return stem_matches(library.stem, stem); };
      return loaded_by.contains(one.project) && std::ranges::any_of(loaded_by.at(one.project), is_it);
    });
  }

  // One that has the library, and that the loader did not search.
  [[nodiscard]] Path folder_nearby(const Lookup& lookup) const {
    const auto& name = lookup.first().file;
    if (const auto* shipped = find_first(shipment_.files, [&](const ShippedFile& one) {
          return (lower(one.path.filename().string()) == lower(name) || one.binary.soname == name) &&
                 !one.binary.is_stub && !contains(lookup.searched, one.path.parent_path());
        })) {
      return shipped->path.parent_path();
    }
    const auto own = lookup.root->path.parent_path();
    for (const auto& folder : {place_.deployed_to, own, own / "lib", own.parent_path() / "lib"}) {
      if (!shipment_.is_wheel && !folder.empty() && !contains(lookup.searched, folder) && library_in(folder, name)) {
        return folder;
      }
    }
    return {};
  }

  static std::string need_of(const Lookup& lookup) {
    const auto& import = lookup.first();
    return fmt::format("{} needs {}{}", import.importer, printable(import.file),
                       import.is_delayed ? " at its first call" : "");
  }

  // A library of NVIDIA's is not ours to link again, so the file that loads it must pass its own run path on.
  static const ShippedFile& file_to_link(const Lookup& lookup) {
    return is_nvidias(*lookup.importer) ? *lookup.root : *lookup.importer;
  }

  Outcome lacks_path(const Lookup& lookup, const Path& folder) {
    const auto& file = file_to_link(lookup);
    if (!file.binary.is_windows) {
      const auto path = printable(run_path_from(file, folder));
      add_once(report_.run_paths[file.shown], path);
      const auto remedy =
          &file != lookup.importer
              ? fmt::format("; give {} one that serves it too, with -Wl,--disable-new-dtags", file.shown)
              : "";
      add_problem("missing-run-path", file.shown,
                  fmt::format("{}, and has no run path to it{}", need_of(lookup), remedy));
      return {false, "no run path leads to it"};
    }
    if (place_.installs(shipment_)) {
      add_once(report_.dll_directories, printable(folder.lexically_relative(place_.site_packages).generic_string()));
      add_problem("missing-run-path", file.shown, need_of(lookup) + ", and no Python file calls os.add_dll_directory");
    } else {
      add_problem("missing-run-path", file.shown,
                  fmt::format("{}, and Windows does not look in {}; put it beside the program, or that folder on PATH",
                              need_of(lookup), printable(os::display(folder))));
    }
    return {false, "its folder is not searched"};
  }

  Outcome judge_required(const Lookup& lookup, const NvidiaWheel& wheel) {
    const auto folder = place_.site_packages / wheel.folder(platform_);
    const auto bringing = wheel.brought_by(requirements_);
    const bool is_installed = is_there(folder) && library_in(folder, lookup.first().file);
    Outcome outcome{true, bringing.empty() ? wheel.project() : "the requirement " + bringing.front().text};
    if (!contains(lookup.searched, folder) && !(platform_.is_windows() && shipment_.adds_dll_directory)) {
      outcome = lacks_path(lookup, folder);
    }
    if (is_installed) {
      return outcome;
    }
    append(wanted_wheels_.try_emplace(wheel.project(), WantedWheel{wheel}).first->second.imports, lookup.imports);
    if (bringing.empty()) {
      add_problem("missing-requirement", lookup.first().importer,
                  fmt::format("{}, which {}", need_of(lookup),
                              shipment_.is_wheel ? "no requirement brings" : "the environment lacks"));
      return {false, "no requirement brings it"};
    }
    return outcome;
  }

  Outcome judge_absent(const Lookup& lookup) {
    const auto& root = *lookup.root;
    const auto named = place_.prefix.empty() ? place_.environment : place_.prefix;
    const auto where = named.empty() ? "" : " in " + printable(os::display(named));
    auto remedy = fmt::format("`cudaup deploy {}` puts it beside it", shell_word(root.shown));
    if (shipment_.is_wheel || !named.empty()) {
      remedy = place_.prefix.empty() ? "bring it along" : "add it with `cudaup install --for PROGRAM --prefix DIR`";
    } else if (const auto own = root.path.parent_path(); !root.binary.is_windows && !contains(lookup.searched, own)) {
      add_once(report_.run_paths[file_to_link(lookup).shown], run_path_from(file_to_link(lookup), own));
    }
    add_problem("missing-library", lookup.first().importer,
                fmt::format("{}, and does not find it{}; {}", need_of(lookup), where, remedy));
    return {false, "it is not found"};
  }

  void check_published(const NvidiaWheel& wheel, const std::vector<CudaImport>& imports) {
    const bool is_required = !wheel.brought_by(requirements_).empty();
    auto named = wheel.named_in(requirements_);
    if (is_required && named.empty()) {
      named.push_back({wheel.project(), wheel.project()});  // NVIDIA's wheels take any version of each other.
    }
    const auto published = look_up_symbols(wheel, imports, named, platform_, context_);
    if (!published.unchecked.empty()) {
      report_.notes.push_back(fmt::format("the symbols of {} are not checked, as {}; --for ENV reads an installed copy",
                                          wheel.project(), published.unchecked));
    }
    if (!is_required || published.first_with_all) {
      report_.requirements.push_back(wheel.requirement(published.first_with_all));
    }
    if (!published.lacking_version || (!is_required && published.first_with_all)) {
      return;
    }
    add_problem("missing-symbol", published.importer,
                fmt::format("{} imports {}, which {} {} lacks{}", published.importer, some_of(published.missing),
                            wheel.project(), published.lacking_version->text(),
                            published.first_with_all ? "; replace the requirement that allows that version"
                                                     : ", as does every later version on the index"));
    for (auto& library : report_.libraries) {
      library.loads &= library.name != published.library;
    }
  }

  const Shipment& shipment_;
  const ShipmentPlace& place_;
  Context& context_;
  const Platform& platform_;
  std::vector<Requirement> requirements_;
  Loader loader_;
  std::vector<Lookup> lookups_;
  std::map<std::string, WantedWheel> wanted_wheels_;  // by project, those that are not at hand
  LoadReport report_;
};

}  // namespace

LoadReport check_shipment(const Shipment& shipment, const ShipmentPlace& place, Context& context) {
  return Checker(shipment, place, context).check();
}

}  // namespace cudaup
