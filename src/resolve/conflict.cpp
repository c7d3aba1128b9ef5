#include "resolve/conflict.hpp"

#include <fmt/format.h>

#include "resolve/checks.hpp"

namespace cudaup {
namespace {

// One thing that was asked for: a word, or one item of its list.
struct Demand {
  const Word* word;
  std::size_t item;

  bool operator==(const Demand&) const = default;
};
using Demands = std::vector<Demand>;

// In the order in which a suggestion gives them up.
Demands demands_of(const Request& request) {
  Demands demands;
  for (const auto& word : vocabulary()) {
    const auto count = word.demands.describe != nullptr ? word.demands.describe(request).size() : 0;
    for (std::size_t item = 0; item < count; ++item) {
      demands.push_back({&word, item});
    }
  }
  std::ranges::stable_sort(demands, {}, [](const Demand& demand) { return demand.word->demands.firmness; });
  return demands;
}

Demands without(Demands demands, const Demand& dropped) {
  std::erase(demands, dropped);
  return demands;
}

class Explainer {
 public:
  Explainer(const Request& request, const Catalog& catalog)
      : request_(request), catalog_(catalog), all_(demands_of(request)) {}

  // The request with only these demands.
  [[nodiscard]] Request keeping(const Demands& kept) const {
    Request request = request_;
    const Word* word = nullptr;
    std::size_t given_up = 0;  // of this word's items, each of which moves the later ones up
    for (const auto& demand : all_) {
      given_up = std::exchange(word, demand.word) == demand.word ? given_up : 0;
      if (!contains(kept, demand)) {
        word->demands.give_up(request, demand.item - given_up++);
      }
    }
    return request;
  }

  [[nodiscard]] Search attempt(const Demands& demands) const {
    CatalogView view(catalog_);
    return search(keeping(demands), view);
  }

  [[nodiscard]] Demands smallest_clash() const { return smallest_clash(all_); }

  // Gives up demands of the clash, and of any further one behind it, until the rest can be met.
  [[nodiscard]] std::optional<Request> nearest(Demands clash) const {
    auto kept = all_;
    while (!clash.empty()) {
      const auto is_enough = [&](const Demand& demand) { return attempt(without(kept, demand)).plan.has_value(); };
      if (const auto* enough = find_first(clash, is_enough)) {
        return keeping(without(kept, *enough));
      }
      kept = without(kept, clash.front());
      clash = smallest_clash(kept);
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] Demands smallest_clash(const Demands& all) const {
    // Dropping one at a time gives a set that cannot shrink; a smaller one may still lie elsewhere.
    // The version is dropped last, as until then it keeps each search to a few releases.
    Demands clash = all;
    for (const auto& demand : Demands(all.rbegin(), all.rend())) {
      if (auto rest = without(clash, demand); !rest.empty() && !attempt(rest).plan) {
        clash = std::move(rest);
      }
    }
    constexpr std::size_t most_to_combine = 24;
    for (std::size_t size = 1; size < clash.size() && (size == 1 || all.size() <= most_to_combine); ++size) {
      if (Demands smaller; clash_of_size(all, 0, size, smaller)) {
        return smaller;
      }
    }
    return clash;
  }

  bool clash_of_size(const Demands& all, std::size_t from, std::size_t size, Demands& chosen) const {
    if (chosen.size() == size) {
      return !attempt(chosen).plan;
    }
    for (auto i = from; i < all.size(); ++i) {
      chosen.push_back(all[i]);
      if (clash_of_size(all, i + 1, size, chosen)) {
        return true;
      }
      chosen.pop_back();
    }
    return false;
  }

  const Request& request_;
  const Catalog& catalog_;
  Demands all_;
};

// Where the version has to give, the closest series serves the user better than the newest.
std::optional<Version> closest_release(Request request, const Version& wanted, CatalogView& catalog) {
  for (const auto& range : {wanted.series(), ">=" + wanted.series(), "<" + wanted.series()}) {
    request.cuda = VersionRange::parse(range);
    request.oldest = range.starts_with('>');
    if (const auto plan = search(request, catalog).plan) {
      return plan->selection.release;
    }
  }
  return std::nullopt;
}

// Likewise where the compiler has to give: the closest version of the same one.
std::optional<Compiler> closest_compiler(Request request, const Compiler& wanted, const Catalog& catalog) {
  constexpr int furthest = 20;
  const bool is_msvc = wanted.family == "msvc";
  const auto number = static_cast<int>(wanted.version[is_msvc ? 1 : 0]);
  for (int distance = 1; distance <= furthest; ++distance) {
    for (const int other : {std::max(number - distance, 0), number + distance}) {
      request.compilers = {{wanted.family, Version::parse(fmt::format("{}{}", is_msvc ? "19." : "", other))}};
      CatalogView view(catalog);
      if (const auto plan = search(request, view).plan; plan && !plan->doubtful) {
        return request.compilers.front();
      }
    }
  }
  return std::nullopt;
}

// A component whose version is not available only loses its pin, and the release that its spelling named still stands.
void keep_what_was_asked(Request& relaxed, const Request& request, CatalogView& catalog) {
  const auto take_if_it_works = [&](const Request& other) {
    auto whole = other;
    if (whole.components.empty()) {
      whole.use_default_components();
    }
    relaxed = search(whole, catalog).plan ? other : relaxed;
  };
  std::size_t place = 0;
  for (const auto& asked : request.components) {
    if (std::ranges::count(relaxed.components, asked.typed, &ComponentRequest::typed) > 0) {
      ++place;
      continue;
    }
    const auto name = asked.typed.substr(0, asked.typed.find_first_of("@=<>!~ "));
    if (auto other = relaxed; name != asked.typed && asked.why.empty()) {
      const auto unpinned = parse_components(name);
      other.components.insert(
          other.components.begin() + static_cast<std::ptrdiff_t>(std::min(place, other.components.size())),
          unpinned.begin(), unpinned.end());
      take_if_it_works(other);
    }
    if (auto other = relaxed; !asked.cuda.is_open() && request.releases().is_open() &&
                              std::ranges::none_of(relaxed.components, &ComponentRequest::names_a_release)) {
      other.cuda = asked.cuda;
      take_if_it_works(other);
    }
  }
}

// Puts the closest version and compiler in place of those that `relaxed` gave up.
std::optional<Conflict::Suggestion> suggestion_from(Request relaxed, const Request& request, const Catalog& catalog,
                                                    CatalogView& view) {
  keep_what_was_asked(relaxed, request, view);
  if (relaxed.components.empty()) {
    relaxed.use_default_components();
  }
  if (!request.releases().is_open() && relaxed.releases().is_open()) {
    if (const auto closest = closest_release(relaxed, request.releases().anchor(), view)) {
      relaxed.cuda = VersionRange::parse(closest->series());
    }
  }
  if (request.compilers.size() == 1 && relaxed.compilers.empty()) {
    if (const auto closest = closest_compiler(relaxed, request.compilers.front(), catalog)) {
      relaxed.compilers = {*closest};
    }
  }
  const auto plan = search(relaxed, view).plan;
  return plan ? std::optional(Conflict::Suggestion{std::move(relaxed), plan->selection.release}) : std::nullopt;
}

}  // namespace

Conflict explain_conflict(const Request& request, const Catalog& catalog, Suggest suggest,
                          std::set<ManifestId>& assumed) {
  const Explainer explainer(request, catalog);
  const auto clash = explainer.smallest_clash();
  Conflict conflict;
  for (const auto& [word, item] : clash) {
    conflict.demands.push_back({word, word->demands.describe(request)[item]});
  }
  for (const auto& passed : explainer.attempt(clash).passed_over) {
    for (const auto& reason : passed.reasons) {
      add_once(conflict.reasons, reason);
    }
  }
  const auto is_a_reason = [&](const auto& finding) { return contains(conflict.reasons, finding.why); };
  const bool is_refused_by_findings =
      std::ranges::any_of(request.bounds, is_a_reason) || std::ranges::any_of(request.claims, is_a_reason);
  conflict.no_such_release = clash == Demands{{&word_with(WordId::cuda), 0}} && !is_refused_by_findings;
  if (conflict.no_such_release) {
    conflict.reasons = {"no such release is published, or the mirror lacks it; `cudaup list --available` shows them"};
  }
  conflict.way_out = other_build_needed(request);
  if (auto relaxed =
          suggest == Suggest::nearest && conflict.way_out.empty() ? explainer.nearest(clash) : std::nullopt) {
    CatalogView view(catalog);
    conflict.nearest = suggestion_from(std::move(*relaxed), request, catalog, view);
    assumed.insert(view.assumed.begin(), view.assumed.end());
  }
  return conflict;
}

Error Conflict::as_error() const {
  constexpr std::size_t most_reasons = 8;
  auto others = map_to(demands, [](const Demand& demand) { return demand.description; });
  const auto last = others.empty() ? "the request" : others.back();
  others.resize(others.empty() ? 0 : others.size() - 1);
  const auto message = others.empty() ? "nothing satisfies " + last
                                      : fmt::format("{} and {} do not go together", join(others, ", "), last);
  Error error(Fault::unsatisfiable, message,
              way_out.empty() ? "see what is available with `cudaup list --available`" : way_out);
  error.causes = reasons;
  error.causes.resize(std::min(reasons.size(), most_reasons));
  return error;
}

}  // namespace cudaup
