#include "choose/program_fit.hpp"

#include <fmt/format.h>

#include "request/inferred_layer.hpp"
#include "toolkit/installed.hpp"

namespace cudaup {
namespace {

bool imports_from(const UserRequest& user, const Selection& plan) {
  if (!user.inference || user.inference->imports.empty()) {
    return false;
  }
  const auto& built_for = platform_named(user.inference->platform);
  return PlatformFilter{built_for.system, built_for.processor}.allows(platform_named(plan.platform));
}

// `has_all_of` says whether `files` has all the libraries that the plan gives of a component.
std::optional<Misfit> misfit_among(const LibraryFiles& files, const UserRequest& user, const Selection& plan,
                                   const std::function<bool(const Component&)>& has_all_of) {
  std::map<Path, std::optional<Binary>> binaries;
  const auto read = [&](const LibraryFile& file) -> const std::optional<Binary>& {
    if (!binaries.contains(file.path)) {
      binaries[file.path] = in_context("cannot read " + file.name, [&] { return Binary::read_file(file.path); });
    }
    return binaries[file.path];
  };
  for (const auto& import : user.inference.value().imports) {
    const auto* component = plan.find(import.library.row->component);
    if (component == nullptr || component->contents.has_stubs()) {
      continue;
    }
    const auto* file = find_first(files, [&](const LibraryFile& one) { return lower(one.name) == lower(import.file); });
    const auto may_be_it = [&](const LibraryFile& one) {
      return stem_matches(one.stem, import.library.stem) && !read(one);
    };
    auto missing = file != nullptr && read(*file) ? import.missing_from(read(*file).value()) : Strings{};
    if (!missing.empty() || (file == nullptr && has_all_of(*component) && std::ranges::none_of(files, may_be_it))) {
      return Misfit{import, std::move(missing), *component, plan.release};
    }
  }
  return std::nullopt;
}

bool is_the_toolkits(const Component& component) {
  return component.manifest.product == toolkit_product;
}

// The least change comes first. A version from a lower layer gives way, as it does to a program of another major.
std::vector<UserRequest> requests_past(const Misfit& misfit, UserRequest user) {
  if (misfit.symbols.empty() || user.lock || user.request.names_a_toolkit()) {
    return {};
  }
  user.notes.push_back("a later version is taken, as " + misfit.why());
  if (!is_the_toolkits(misfit.component)) {
    const auto& label = misfit.component.manifest.label;
    const auto later = VersionRange::parse(">" + label.substr(0, label.find('-')));
    bool is_named = false;
    for (auto& item : user.request.components) {
      if (item.name == misfit.component.name) {
        item.pin = item.pin.within(later);
        is_named = true;
      }
    }
    return is_named ? std::vector{user} : std::vector<UserRequest>{};
  }
  std::vector<UserRequest> requests;
  for (const auto& passed : {misfit.release.text(), misfit.release.series()}) {
    const auto later = VersionRange::parse(">" + passed);
    auto narrowed = user;
    narrowed.request.claims.push_back({later, later, misfit.why()});
    try {
      narrow_release(narrowed, std::nullopt);
      requests.push_back(std::move(narrowed));
    } catch (const Error&) {
      // The command line rules these releases out.
    }
  }
  return requests;
}

}  // namespace

std::string Misfit::why() const {
  const auto provider =
      is_the_toolkits(component) ? "CUDA " + release.text() : short_name(component.name) + " " + component.version;
  return symbols.empty() ? fmt::format("{} needs {}, which {} lacks", import.importer, printable(import.file), provider)
                         : fmt::format("{} imports {}, which the {} of {} lacks", import.importer, some_of(symbols),
                                       printable(import.file), provider);
}

Error Misfit::refusal() const {
  return Error(Fault::unsatisfiable, import.importer + " would not load with these libraries",
               "name the version that it was built with; in a project, change cudaup.yaml and any lock")
      .because(why())
      .with(Detail::misfit);
}

std::optional<Misfit> find_misfit(const UserRequest& user, const Selection& plan, const Toolkit& tree) {
  if (!imports_from(user, plan)) {
    return std::nullopt;
  }
  // A file that has been deleted is restored, and is no reason for another release.
  const auto has_all_of = [&](const Component& component) {
    return !tree.is_adopted && tree.selection.covers(component) && find_missing(tree).empty();
  };
  return misfit_among(library_files(tree), user, plan, has_all_of);
}

std::optional<Misfit> find_misfit(const UserRequest& user, const Selection& plan, const std::vector<Acquired>& pieces) {
  const auto has_all_of = [&](const Component& component) {
    return std::ranges::any_of(pieces, [&](const Acquired& piece) { return piece.component.same_place(component); });
  };
  return imports_from(user, plan) ? misfit_among(library_files(pieces), user, plan, has_all_of) : std::nullopt;
}

void repeat_until_it_fits(const UserRequest& user,
                          const std::function<std::optional<Misfit>(const UserRequest&)>& attempt) {
  const auto misfit = attempt(user);
  if (!misfit) {
    return;
  }
  auto failure = misfit->refusal();
  for (const auto& later : requests_past(*misfit, user)) {
    try {
      repeat_until_it_fits(later, attempt);
      return;
    } catch (const Error& error) {
      if (error.detail == Detail::misfit) {
        throw;
      }
      if (error.fault != Fault::unsatisfiable && error.fault != Fault::network) {
        throw error.because(misfit->why());
      }
      // That there is no later version is what the refusal says. The next request may mean one that is installed.
      if (error.fault == Fault::network || error.detail == Detail::not_installed) {
        failure = error.because(misfit->why());
      }
    }
  }
  throw Error(failure);
}

Decision decision_that_fits(const UserRequest& user, const std::function<Decision(const UserRequest&)>& decide_one) {
  std::optional<Decision> decision;
  repeat_until_it_fits(user, [&](const UserRequest& request) -> std::optional<Misfit> {
    const auto& plan = choice_of(decision.emplace(decide_one(request))).plan.selection;
    if (const auto* installed = std::get_if<UseInstalled>(&*decision)) {
      return find_misfit(request, plan, installed->toolkit);
    }
    const auto& root = std::get<Install>(*decision).root;
    const auto tree = imports_from(request, plan) && !root.empty() ? open_if_sound(root) : std::nullopt;
    return tree ? find_misfit(request, plan, *tree) : std::nullopt;
  });
  return std::move(decision).value();
}

}  // namespace cudaup
