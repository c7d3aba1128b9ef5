#include "resolve/conflict.hpp"

#include <fmt/format.h>

namespace cudaup {
namespace {

// One thing that was asked for: a word, or one item of `arch` or `components`.
struct Wish {
  std::string word;
  std::size_t item = 0;
  bool operator==(const Wish&) const = default;
};
using Wishes = std::vector<Wish>;

// In the order in which a suggestion gives them up.
Wishes wishes_of(const Request& request) {
  Wishes wishes;
  for (const char* word : {"cuda", "host-compiler", "std", "driver", "glibc"}) {
    if (request.words.contains(word)) {
      wishes.push_back({word});
    }
  }
  for (std::size_t i = 0; i < request.arch.targets.size(); ++i) {
    wishes.push_back({"arch", i});
  }
  for (std::size_t i = request.components.size(); i-- > 0;) {
    wishes.push_back({"components", i});
  }
  if (!request.target.empty()) {
    wishes.push_back({"target"});
  }
  if (request.platform != platforms().front().name) {
    wishes.push_back({"platform"});
  }
  return wishes;
}

// The request with only these wishes. Its words are left empty.
Request keeping(const Request& full, const Wishes& kept) {
  Request request{.allow_unsupported_compiler = full.allow_unsupported_compiler,
                  .oldest = full.oldest,
                  .platform = platforms().front().name,
                  .filter = full.filter,
                  .compat = full.compat};
  for (const auto& [word, item] : kept) {
    if (word == "cuda") {
      request.cuda = full.cuda;
    } else if (word == "host-compiler") {
      request.compilers = full.compilers;
    } else if (word == "std") {
      request.standard = full.standard;
    } else if (word == "driver") {
      request.driver = full.driver;
    } else if (word == "glibc") {
      request.glibc = full.glibc;
    } else if (word == "arch") {
      request.arch.targets.push_back(full.arch.targets[item]);
    } else if (word == "components") {
      request.components.insert(request.components.begin(), full.components[item]);
    } else if (word == "target") {
      request.target = full.target;
    } else {
      request.platform = full.platform;
    }
  }
  // Windows goes with its compiler, or giving up the platform would make a conflict of its own.
  if (!request.compilers.empty() && request.compilers.front().family == "msvc") {
    request.platform = full.platform;
  }
  return request;
}

// The words for `request`, which holds the `kept` wishes of `full`.
Words words_for(const Request& full, const Wishes& kept) {
  const auto request = keeping(full, kept);
  auto words = full.words;
  for (const auto& wish : wishes_of(full)) {
    if (!contains(kept, wish)) {
      words.erase(wish.word);
    }
  }
  if (!words.contains("arch") && !request.arch.targets.empty()) {
    words["arch"] = replace_all(cmake_list(request.arch.targets), ";", ",");
  }
  Strings names;
  for (const auto& wish : request.components) {
    if (wish.typed != "--compat") {
      names.push_back(wish.typed);
    }
  }
  if (full.words.contains("components") && !names.empty()) {
    words["components"] = join(names, ",");
  }
  if (names.size() == request.components.size()) {
    words.erase("compat");
  }
  return words;
}

std::string describe(const Request& request, const Wish& wish) {
  if (wish.word == "arch") {
    return "sm_" + request.arch.targets[wish.item].architecture->name;
  }
  if (wish.word == "components") {
    return request.components[wish.item].typed;
  }
  if (wish.word == "host-compiler") {
    return join(map_to(request.compilers, [](const Compiler& compiler) { return compiler.title(); }), " or ");
  }
  if (wish.word == "std") {
    return fmt::format("C++{}", request.standard);
  }
  if (wish.word == "platform") {
    return request.platform;
  }
  return (wish.word == "cuda" ? "CUDA" : wish.word) + " " + std::string(trim(request.words.at(wish.word)));
}

Wishes without(Wishes wishes, const Wish& dropped) {
  std::erase(wishes, dropped);
  return wishes;
}

class Explainer {
 public:
  Explainer(const Request& request, const Catalog& catalog) : request_(request), catalog_(catalog) {}

  [[nodiscard]] Search attempt(const Wishes& wishes) const {
    CatalogView view(catalog_);
    return search(keeping(request_, wishes), view);
  }

  [[nodiscard]] Wishes smallest_clash(const Wishes& all) const {
    // Dropping one at a time gives a set that cannot shrink; a smaller one may still lie elsewhere.
    // The version is dropped last, as until then it keeps each search to a few releases.
    Wishes clash = all;
    for (const auto& wish : Wishes(all.rbegin(), all.rend())) {
      if (auto rest = without(clash, wish); !rest.empty() && !attempt(rest).plan) {
        clash = std::move(rest);
      }
    }
    constexpr std::size_t most_wishes_to_combine = 24;
    for (std::size_t size = 1; size < clash.size() && (size == 1 || all.size() <= most_wishes_to_combine); ++size) {
      if (Wishes smaller; clash_of_size(all, 0, size, smaller)) {
        return smaller;
      }
    }
    return clash;
  }

  // Gives up wishes of the clash, and of any further one behind it, until the rest can be met.
  [[nodiscard]] std::optional<Wishes> nearest(Wishes kept, Wishes clash) const {
    while (!clash.empty()) {
      if (const auto* enough =
              find_first(clash, [&](const Wish& w) { return attempt(without(kept, w)).plan.has_value(); })) {
        return without(kept, *enough);
      }
      kept = without(kept, clash.front());
      clash = smallest_clash(kept);
    }
    return std::nullopt;
  }

 private:
  bool clash_of_size(const Wishes& all, std::size_t from, std::size_t size, Wishes& chosen) const {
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
};

// Where the version has to give, the closest series serves the user better than the newest.
std::optional<Plan> closest_plan(Request request, const Version& wanted, CatalogView& catalog) {
  for (const auto& range : {wanted.series(), ">=" + wanted.series(), "<" + wanted.series()}) {
    request.cuda = VersionRange::parse(range);
    request.oldest = range.starts_with('>');
    if (auto plan = search(request, catalog).plan) {
      return plan;
    }
  }
  return std::nullopt;
}

// Likewise where the compiler has to give: the closest version of the same one.
std::optional<Compiler> closest_compiler(Request request, const Compiler& wanted, const Catalog& catalog) {
  constexpr int furthest = 20;
  const bool is_msvc = wanted.family == "msvc";
  for (int step = 1; step <= 2 * furthest; ++step) {
    const auto number =
        static_cast<int>(wanted.version[is_msvc ? 1 : 0]) + (step % 2 == 1 ? -(step + 1) / 2 : step / 2);
    request.compilers = {
        {wanted.family, Version::parse(fmt::format("{}{}", is_msvc ? "19." : "", std::max(number, 0)))}};
    CatalogView view(catalog);
    if (const auto plan = search(request, view).plan; plan && !plan->doubtful) {
      return request.compilers.front();
    }
  }
  return std::nullopt;
}

}  // namespace

Conflict explain_conflict(const Request& request, const Catalog& catalog, Suggest suggest,
                          std::set<ManifestId>& assumed) {
  const Explainer explainer(request, catalog);
  const auto all = wishes_of(request);
  const auto clash = explainer.smallest_clash(all);

  Conflict conflict;
  conflict.wishes = map_to(clash, [&](const Wish& wish) { return describe(request, wish); });
  conflict.no_such_release = clash == Wishes{{"cuda"}};
  for (const auto& passed : explainer.attempt(clash).passed_over) {
    for (const auto& reason : passed.reasons) {
      add_once(conflict.reasons, reason);
    }
  }
  if (conflict.no_such_release) {
    conflict.reasons = {"no such release is published, or the mirror lacks it; `cudaup list --available` shows them"};
  }

  const auto kept = suggest == Suggest::nearest ? explainer.nearest(all, clash) : std::nullopt;
  if (!kept) {
    return conflict;
  }
  auto words = words_for(request, *kept);
  CatalogView view(catalog);
  if (!contains(*kept, Wish{"platform"}) && request.platform != platforms().front().name) {
    words["platform"] = keeping(request, *kept).platform;
  }
  auto relaxed = Request::parse(words, request.platform);
  if (request.words.contains("cuda") && !words.contains("cuda")) {
    if (const auto closest = closest_plan(relaxed, request.cuda.anchor(), view)) {
      words["cuda"] = closest->selection.release.series();
      relaxed.cuda = VersionRange::parse(words["cuda"]);
    }
  }
  if (request.compilers.size() == 1 && relaxed.compilers.empty()) {
    if (const auto closest = closest_compiler(relaxed, request.compilers.front(), catalog)) {
      words["host-compiler"] = closest->word();
      relaxed.compilers = {*closest};
    }
  }
  if (const auto plan = search(relaxed, view).plan) {
    conflict.nearest = words;
    conflict.nearest_release = plan->selection.release;
  }
  assumed.insert(view.assumed.begin(), view.assumed.end());
  return conflict;
}

Error Conflict::as_error(const std::string& command) const {
  constexpr std::size_t most_reasons = 8;
  std::string message = "nothing satisfies " + wishes.back();
  if (wishes.size() > 1) {
    message =
        fmt::format("{} and {} do not go together", join({wishes.begin(), wishes.end() - 1}, ", "), wishes.back());
  }
  Error error(Fault::unsatisfiable, message, "see what can be had with `cudaup list --available`");
  error.causes.assign(reasons.begin(),
                      reasons.begin() + static_cast<std::ptrdiff_t>(std::min(reasons.size(), most_reasons)));
  if (nearest) {
    const auto arguments = as_arguments(*nearest);
    error.hint = fmt::format("the nearest request that works gives CUDA {}: {}{}", nearest_release.text(), command,
                             arguments.empty() ? "latest" : arguments);
  }
  return error;
}

}  // namespace cudaup
