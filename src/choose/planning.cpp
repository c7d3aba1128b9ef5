#include "choose/planning.hpp"

#include <fmt/format.h>

#include "catalog/releases.hpp"
#include "choose/this_machine.hpp"
#include "resolve/request_text.hpp"

namespace cudaup {
namespace {

// The built-in releases stand in for a missing listing, so a wrong address would end at the oldest, which need no
// manifest.
void require_some_manifest(Context& context) {
  const auto& manifests = context.loader().catalog().manifests;
  const auto& listings = context.loader().catalog().listings;
  const bool has_manifest = std::ranges::any_of(manifests, [](const auto& entry) { return entry.second != nullptr; });
  const bool has_listing = std::ranges::any_of(listings, [](const auto& entry) { return !entry.second.empty(); });
  if (const auto& denial = context.loader().denial(); denial && !has_manifest) {
    throw Error(*denial);
  }
  if (manifests.contains({toolkit_product, release_facts().newest().text()}) && !has_manifest && !has_listing) {
    throw Error(Fault::unsatisfiable, "there are no CUDA releases at " + context.mirrors().origins.front().locate(""),
                "a mirror is the address or folder that has cuda/redist under it; check --mirror and CUDAUP_MIRROR")
        .because("it has no cuda/redist/redistrib_<release>.json");
  }
}

Resolution resolve_with(const Request& request, const Catalog& catalog, Suggest suggest, const Selection* kept) {
  if (kept == nullptr) {
    return resolve(request, catalog, suggest);
  }
  auto merged = catalog;
  kept->lay_over(merged);
  return resolve(request, merged, suggest);
}

// Whether a release or a library that has come out since the listings were cached could end the conflict.
bool may_want_newer_listing(const Request& request, const Resolution& result) {
  if (!result.conflict) {
    return false;
  }
  const auto is_a_component = [](const Conflict::Demand& demand) { return demand.word->id == WordId::components; };
  const Catalog unread;
  CatalogView built_in(unread);
  return result.conflict->no_such_release || std::ranges::any_of(result.conflict->demands, is_a_component) ||
         search(request, built_in).plan;
}

bool fetching_could_help(const Conflict& conflict, const Request& request) {
  const auto is_the_compiler = [](const Conflict::Demand& demand) { return demand.word->id == WordId::host_compiler; };
  return !request.fetch_compiler && !is_windows(request.platform) &&
         std::ranges::any_of(conflict.demands, is_the_compiler);
}

// Gives whether any manifest may have changed.
bool look_into_gaps(const std::vector<Resolution>& results, CatalogLoader& loader) {
  Gaps gaps;
  for (const auto& result : results) {
    for (const auto& [id, gap] : result.gaps) {
      gaps[id] = std::max(gaps[id], result.conflict ? Gap::decisive : gap);
    }
  }
  return loader.fill(gaps);
}

// Resolves those that are not final yet, and gives what their answers had to assume.
std::set<ManifestId> resolve_open(const std::vector<const Request*>& requests, std::vector<Resolution>& results,
                                  std::vector<bool>& is_final, const Catalog& catalog, Suggest suggest,
                                  const Selection* kept) {
  std::set<ManifestId> assumed;
  // A missing listing is fetched at once, since every answer so far is a guess without it.
  for (std::size_t i = 0; i < requests.size() && std::ranges::none_of(assumed, &ManifestId::is_listing); ++i) {
    if (!is_final[i]) {
      results[i] = resolve_with(*requests[i], catalog, suggest, kept);
      assumed.insert(results[i].assumed.begin(), results[i].assumed.end());
      is_final[i] = results[i].assumed.empty();
    }
  }
  return assumed;
}

}  // namespace

Request request_for(const Component& component, const Selection& earlier, Request request) {
  const auto& product = component.manifest.product;
  const auto* library = product == toolkit_product ? nullptr : library_named(product);
  const auto& contents = component.contents;
  // A name that brings its static form unasked does not do so beside stubs.
  const auto with_static = contents.has_stubs() ? StaticLibraries::required : StaticLibraries::where_published;
  request.components = {{.typed = component.name,
                         .name = component.name,
                         .library = library,
                         .with_libraries = false,
                         .static_libraries = contents.static_libraries ? with_static : StaticLibraries::no}};
  request.without.clear();
  request.static_libraries.reset();
  request.link_only = contents.has_stubs();
  request.runtime_only = !contents.headers;
  request.target = component.platform == earlier.platform ? "" : component.platform;
  request.compat = false;
  request.loaded_from = contents.loaded_from;
  return request;
}

std::vector<Resolution> resolve_all(const std::vector<const Request*>& requests, Context& context, Suggest suggest,
                                    const Selection* kept) {
  auto& loader = context.loader();
  std::vector<Resolution> results(requests.size());
  std::vector<bool> is_final(requests.size());
  while (true) {
    std::set<ManifestId> assumed;
    try {
      assumed = resolve_open(requests, results, is_final, loader.catalog(), suggest, kept);
    } catch (const Error& error) {
      // A name that only NVIDIA's manifest knows may be in a fuller copy of it.
      if (error.detail != Detail::unknown_component || !loader.fill_all()) {
        throw;
      }
      continue;
    }
    // Gaps first: once they are filled, the older releases that were assumed may not be needed.
    if (look_into_gaps(results, loader)) {
      is_final.assign(requests.size(), false);
      continue;
    }
    if (!assumed.empty() && loader.load(assumed)) {
      continue;
    }
    bool wants_listing = false;
    for (std::size_t i = 0; i < requests.size() && !wants_listing; ++i) {
      wants_listing = may_want_newer_listing(*requests[i], results[i]);
    }
    if (!wants_listing || !(loader.distrust_listings() || loader.add_second_servers_releases())) {
      require_some_manifest(context);
      return results;
    }
    is_final.assign(requests.size(), false);
  }
}

Resolution resolve_one(const Request& request, Context& context, Suggest suggest, const Selection* kept) {
  return std::move(resolve_all({&request}, context, suggest, kept).front());
}

Error conflict_error(const Conflict& conflict, const UserRequest& user, const Request& request,
                     const Context& context) {
  auto error = conflict.as_error();
  for (const auto& [word, description] : conflict.demands) {
    if (user.names(word->id) && !user.is_from(Rank::flags, word->id)) {
      error.causes.push_back(fmt::format("{} comes from {}", description, user.source_of(word->id).name));
    }
  }
  if (const auto& nearest = conflict.nearest) {
    auto words = respelled(user.words, request, nearest->request);
    // With --for, -c only adds. What must be given up is then spelled out without it.
    if (value_of(words, "components") != value_of(user.words, "components") ||
        !std::ranges::all_of(request.claims,
                             [&](const ReleaseClaim& claim) { return claim.accepted.holds(nearest->release); })) {
      words.erase(for_key);
      if (user.inference) {
        words["components"] = word_with(WordId::components).demands.spell(nearest->request);
      }
    }
    if (contains(nearest->request.platforms, nearest->request.platform)) {
      words.erase("platform");
    }
    const auto arguments = as_arguments(words);
    error.hint = fmt::format("the nearest request that works gives CUDA {}: {}{}", nearest->release.text(),
                             context.suggested_command, arguments.empty() ? "latest" : arguments);
  }
  if (fetching_could_help(conflict, request)) {
    error.causes.emplace_back("--fetch-compiler installs a compiler that this machine lacks, without root");
  }
  return error;
}

Resolution resolve_for_this_machine(const Request& request, Context& context) {
  auto result = resolve_one(narrowed_to_machine(request, probe_driver(), context), context);
  if (!result.conflict) {
    return result;
  }
  const bool could_fetch = fetching_could_help(*result.conflict, request);
  const auto warning = "no release suits all of this machine: " + join(result.conflict->reasons, "; ") +
                       (could_fetch ? "; --fetch-compiler brings a compiler that fits" : "");
  const auto nearest = result.conflict->nearest;
  const auto spell_components = word_with(WordId::components).demands.spell;
  const bool keeps_request = nearest && spell_components(nearest->request) == spell_components(request) &&
                             nearest->request.compat == request.compat && nearest->request.platform == request.platform;
  result = resolve_one(keeps_request ? nearest->request : request, context);
  if (result.plan) {
    result.plan->warnings.push_back(warning);
  }
  return result;
}

void carry_over(const Selection& earlier, const Request& request, Plan& plan, Context& context) {
  auto& selection = plan.selection;
  for (const auto& component : earlier.components) {
    const auto* planned = selection.find(component);
    if (component.source<Environment>() != nullptr ||
        (planned != nullptr && planned->contents.covers(component.contents))) {
      continue;
    }
    if (component.contents.has_stubs() && !request.allows_stubs()) {
      plan.warnings.push_back(fmt::format("the link stubs of {} are not carried over: add --link-only to have them",
                                          short_name(component.name)));
      continue;
    }
    auto one = request_for(component, earlier, request.at(selection.release));
    one.kept_labels = selection.library_labels();
    const auto result = resolve_one(one, context, Suggest::nothing);
    if (result.plan && selection.can_take(result.plan->selection)) {
      selection.add(result.plan->selection);
    } else {
      plan.warnings.push_back(
          fmt::format("{} of CUDA {} is not carried over: {}", short_name(component.name), earlier.release.text(),
                      result.conflict ? join(result.conflict->reasons, "; ") : "it clashes with the request"));
    }
  }
}

std::vector<Version> available_releases(Request request, Context& context) {
  // With a second bound, even an exact version is looked up in the listing.
  request.cuda = request.releases().within(VersionRange::parse(">=0"));
  context.loader().load({{toolkit_product, ""}});
  CatalogView catalog(context.loader().catalog());
  auto releases = candidate_releases(request, catalog);
  std::erase_if(releases, [&](const Version& release) { return platform_at(request.platform, release) == nullptr; });
  return releases;
}

void require_complete(const Plan& plan) {
  if (!plan.is_complete()) {
    throw Error(
        Fault::network,
        fmt::format("the manifests for CUDA {} are not cached, and cudaup is offline", plan.selection.release.text()),
        "drop --offline and CUDAUP_OFFLINE, or name a folder with --mirror");
  }
}

void warn_of(const Plan& plan, Reporter& reporter) {
  for (const auto& warning : plan.warnings) {
    reporter.warn(warning);
  }
}

}  // namespace cudaup
