#include "ship/published_symbols.hpp"

#include "catalog/frameworks.hpp"
#include "choose/planning.hpp"
#include "resolve/request_text.hpp"
#include "source/link_parts.hpp"

namespace cudaup {
namespace {

Error not_readable(const std::string& why) {
  return {Fault::network, why};
}

class SymbolReader {
 public:
  SymbolReader(const NvidiaWheel& wheel, const std::vector<CudaImport>& imports, const Platform& platform,
               Context& context)
      : wheel_(wheel), imports_(imports), platform_(platform), context_(context) {}

  PublishedSymbols read(const std::vector<Requirement>& requirements) {
    const auto versions = listed_versions();
    VersionRange allowed;
    for (const auto& requirement : requirements) {
      allowed = allowed.within(requirement.project != framework_facts().toolkit_wheel
                                   ? requirement.versions
                                   : versions_in_toolkit(requirement.versions));
    }
    auto candidates = versions;
    std::erase_if(candidates, [&](const Version& version) { return !allowed.holds(version); });
    if (candidates.empty()) {
      throw not_readable("no index lists a version that is allowed");
    }
    const bool has_no_lower_bound = !requirements.empty() && allowed.holds(Version());
    auto result = symbols_of(has_no_lower_bound ? candidates.back() : candidates.front());
    if (result.lacking_version) {
      // A major version only ever gains symbols.
      const auto first =
          std::partition_point(std::ranges::upper_bound(versions, *result.lacking_version), versions.end(),
                               [&](const Version& version) { return symbols_of(version).lacking_version.has_value(); });
      result.first_with_all = first != versions.end() ? std::optional(*first) : std::nullopt;
    }
    return result;
  }

 private:
  [[nodiscard]] bool is_usable(const WheelLink& link) const {
    return link.platform == platform_.name && !link.is_yanked && wheel_.has_library(link.version);
  }

  std::vector<Version> listed_versions() {
    std::set<Version> versions;
    for (const auto& link : context_.servers().wheels_of(wheel_.project(), Servers::Pages::recent, Cancel::root())) {
      if (is_usable(link)) {
        versions.insert(link.version);
      }
    }
    return {versions.begin(), versions.end()};
  }

  // cuda-toolkit's version is a release, with a fourth number at times.
  VersionRange versions_in_toolkit(const VersionRange& releases) {
    if (releases.holds(Version())) {
      return {};
    }
    auto request = parse_request({{"components", wheel_.facts->component}, {"runtime-only", "true"}}, platform_.name);
    request.cuda = releases.within(VersionRange::parse(std::to_string(wheel_.cuda_major)));
    request.oldest = true;
    const auto plan = resolve_one(request, context_, Suggest::nothing).plan;
    const auto* component = plan && plan->is_complete() ? plan->selection.find(wheel_.facts->component) : nullptr;
    if (component == nullptr) {
      throw not_readable("no manifest says which version CUDA " + releases.text() + " has");
    }
    return VersionRange::parse(">=" + component->version);
  }

  LinkParts link_parts_of(const Version& version) {
    auto& servers = context_.servers();
    const auto is_it = [&](const WheelLink& link) { return is_usable(link) && link.version == version; };
    auto file = servers.find_wheel(wheel_.project(), is_it, Servers::Pages::recent, Cancel::root());
    const auto extent = file ? servers.measure(*file, Cancel::root()) : std::nullopt;
    if (file && extent) {
      file->size = extent->size;
      Progress unshown;
      if (auto parts = fetch_link_parts({*file}, servers, unshown, context_.reporter, Cancel::root())) {
        return std::move(*parts);
      }
    }
    throw not_readable("its version " + version.text() + " cannot be fetched in parts");
  }

  PublishedSymbols symbols_of(const Version& version) {
    const auto parts = link_parts_of(version);
    for (const auto& import : imports_) {
      const auto stub = parts.files.find("lib/" + import.file);
      const auto library = stub != parts.files.end() ? Binary::read(stub->second.bytes) : std::nullopt;
      if (!library) {
        throw not_readable("the symbols of its " + printable(import.file) + " cannot be read");
      }
      if (auto missing = import.missing_from(*library); !missing.empty()) {
        return {"", version, import.importer, import.file, std::move(missing)};
      }
    }
    return {};
  }

  const NvidiaWheel& wheel_;
  const std::vector<CudaImport>& imports_;
  const Platform& platform_;
  Context& context_;
};

}  // namespace

PublishedSymbols look_up_symbols(const NvidiaWheel& wheel, const std::vector<CudaImport>& imports,
                                 const std::vector<Requirement>& requirements, const Platform& platform,
                                 Context& context) {
  if (!wheel_facts().platforms.contains(platform.name)) {
    return {"cudaup reads only Linux wheels from an index"};
  }
  try {
    return SymbolReader(wheel, imports, platform, context).read(requirements);
  } catch (const Error& error) {
    if (error.fault != Fault::network && error.fault != Fault::integrity && error.fault != Fault::unsatisfiable) {
      throw;
    }
    return {error.summary()};
  }
}

}  // namespace cudaup
