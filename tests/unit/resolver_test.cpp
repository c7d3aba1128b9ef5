#include "resolve/resolver.hpp"

#include "catalog/compilers.hpp"
#include "catalog/installers.hpp"
#include "catalog/releases.hpp"
#include "os/files.hpp"
#include "resolve/request_text.hpp"
#include "unit/support.hpp"

namespace cudaup::test {
namespace {

Words random_words(Chance& chance) {
  static const std::map<std::string, Strings> choices{
      {"cuda", {"11", "12", "13", "12.4", "11.8", "12.9.1", ">=12.2,<13", "<12.6"}},
      {"arch", {"37", "70", "75;86", "90a", "100f", "110", "121", "60;120", "107"}},
      {"host-compiler", {"gcc-6", "gcc-9", "gcc-11", "gcc-13", "gcc-15", "clang-9", "clang-16", "clang-21"}},
      {"std", {"14", "17", "20", "23"}},
      {"driver", {"470", "535.104.05", "570.86.10", "580", "610"}},
      {"pick", {"oldest"}},
      {"platform", {"linux-sbsa", "linux-ppc64le"}},
      {"components", {"nvprof", "cusolver", "cudnn", "cutensornet,nvfatbin"}}};
  Words words;
  for (const auto& [name, values] : choices) {
    if (chance.one_in(name == "platform" || name == "components" ? 4 : 2)) {
      words[name] = chance.pick(values);
    }
  }
  return words;
}

// Straight from the tables, and not through the resolver's checks.
void require_wishes_met(const Request& request, const Plan& plan) {
  const auto& release = plan.selection.release;
  REQUIRE(request.releases().holds(release));
  REQUIRE(platform_named(request.platform).cuda.holds(release));
  REQUIRE(plan.code.size() == request.arch.targets.size());
  REQUIRE_FALSE(
      std::ranges::any_of(plan.code, [&](const GpuCode& target) { return !target.architecture->cuda.holds(release); }));
  const auto& hosts = compiler_facts().hosts_at(release);
  REQUIRE(request.standard <= hosts.newest_standard);
  for (const auto& compiler : request.compilers) {
    REQUIRE(hosts.supported.at(compiler.family).holds(compiler.version));
    const auto* standard = compiler_facts().standard(request.standard);
    REQUIRE((standard == nullptr || compiler.version >= standard->oldest.at(compiler.family)));
  }
  if (request.driver && request.driver->newest() < release_facts().at(release).driver.on_linux) {
    REQUIRE(plan.driver == DriverSupport::minor_version);
    REQUIRE_FALSE(plan.warnings.empty());
  }
  for (const auto& wish : request.components) {
    REQUIRE(plan.selection.find(wish.name == "compiler" ? "cuda_nvcc" : wish.name) != nullptr);
  }
}

void require_none_better(const Request& request, const std::optional<Plan>& chosen) {
  for (const auto& row : release_facts().releases) {
    auto exact = request;
    exact.cuda = VersionRange::parse(row.since.text());
    const Catalog none;
    CatalogView view(none);
    const bool is_preferred =
        !chosen || (request.oldest ? row.since < chosen->selection.release : row.since > chosen->selection.release);
    if (const auto other =
            is_preferred && request.releases().holds(row.since) ? search(exact, view).plan : std::nullopt) {
      CAPTURE(row.since.text());
      REQUIRE(chosen);
      REQUIRE(other->doubtful);
    }
  }
}

}  // namespace

TEST_CASE("property: every plan meets every demand, no preferred release would have, and every suggestion works") {
  Chance chance(2);
  int plans = 0;
  int conflicts = 0;
  for (int i = 0; i < 300; ++i) {
    const auto words = random_words(chance);
    const auto request = parse_request(words, "linux-x86_64");
    CAPTURE(as_arguments(words));
    const auto result = resolve(request, {});
    require_none_better(request, result.plan);
    if (result.plan) {
      require_wishes_met(request, *result.plan);
      ++plans;
    } else {
      const auto& conflict = result.conflict.value();
      REQUIRE_FALSE(conflict.reasons.empty());
      const auto& nearest = conflict.nearest.value();
      const auto suggested = parse_request(respelled(words, request, nearest.request), "linux-x86_64");
      REQUIRE(resolve(suggested, {}).plan.value().selection.release == nearest.release);
      ++conflicts;
    }
  }
  CHECK(std::min(plans, conflicts) > 60);
}

TEST_CASE("the built-in data names only what it defines") {
  const auto& facts = component_facts();
  const auto is_known = [&](const std::string& name) {
    return facts.component(name) != nullptr || facts.group(name) != nullptr;
  };
  Strings named = installer_facts().components;
  const auto add = [&](const Strings& names) { named.insert(named.end(), names.begin(), names.end()); };
  for (const auto& component : facts.components) {
    add(component.found_in);
    add(component.builds_with);
    add(map_to(component.needs, [](const Dependency& need) { return need.name; }));
  }
  std::for_each(facts.groups.begin(), facts.groups.end(), [&](const Group& group) { add(group.members); });
  for (const auto& library : libraries()) {
    add(library.needs);
    for (const auto& support : library.versions) {
      CHECK_FALSE(std::ranges::any_of(support.needs,
                                      [&](const Dependency& need) { return library_named(need.name) <= &library; }));
    }
  }
  std::erase_if(named, is_known);
  CAPTURE(named);
  CHECK(named.empty());
}

TEST_CASE("every real manifest parses, and the built-in data agrees with it", "[shared]") {
  const Path redist = Path(CUDAUP_SOURCE_DIR) / ".." / "shared" / "redist";
  if (!fs::exists(redist)) {
    WARN("skipped: NVIDIA's manifests are not beside the checkout");
    return;
  }
  std::size_t count = 0;
  for (const auto& product : os::list_folder(redist)) {
    for (const auto& label : labels_in_listing(join(os::list_folder(redist / product / "redist"), "\n"))) {
      const ManifestId id{product, label.text()};
      CAPTURE(id.path());
      const auto manifest = Manifest::parse(os::read_file(redist / id.path()).value(), product);
      ++count;
      if (product == toolkit_product && comes_as_installer(label)) {
        continue;  // These list only parts of the driver, in a shape of their own.
      }
      for (const auto& entry : manifest.components) {
        const auto& name = entry.first;
        CAPTURE(name);
        CHECK_FALSE(entry.second.defect);
        if (product == toolkit_product && !contains(component_facts().driver_parts, name)) {
          const auto* info = component_facts().component(name);
          CHECK((info != nullptr && info->cuda.holds(label)));
        }
      }
      for (const auto& platform : product == toolkit_product ? platforms() : std::vector<Platform>{}) {
        const Catalog catalog{.manifests = {{id, std::make_shared<Manifest>(manifest)}}};
        const auto result = resolve(parse_request({{"cuda", label.text()}, {"components", "all"}}, platform.name),
                                    catalog, Suggest::nothing);
        CAPTURE(platform.name);
        CHECK(result.gaps.empty());
      }
    }
  }
  CHECK(count >= 192);
}

}  // namespace cudaup::test
