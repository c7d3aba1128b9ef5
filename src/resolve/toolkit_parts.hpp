#pragma once

#include "resolve/catalog_view.hpp"
#include "resolve/request.hpp"
#include "resolve/selection.hpp"
#include "resolve/verdict.hpp"

namespace cudaup {

// Gathers components of one release for one platform, each with all that it needs.
class ToolkitParts {
 public:
  // Without a manifest, the built-in data says what the release has.
  ToolkitParts(const Request& request, const Manifest* manifest, const Platform& platform, Selection& selection,
               CatalogView& catalog);

  // A release that lacks what was asked for by name is refused.
  void add_requested(const ComponentRequest& requested, Verdict& verdict);
  // A component or group, as far as the release has it. `item` says with which contents.
  void add(const std::string& name, const ComponentRequest& item);
  [[nodiscard]] bool offers(const std::string& name) const;

 private:
  void add_alone(const std::string& name, const ComponentRequest& item);
  void check_pin(const ComponentRequest& requested, const std::string& provider, Verdict& verdict) const;
  // Whether NVIDIA has it and this manifest has not. That is noted in the catalog.
  bool is_gap(const std::string& name, Gap gap);
  // The component that holds this one's files in this release; empty where none does.
  [[nodiscard]] std::string provider(const std::string& name) const;
  [[nodiscard]] std::string why_absent(const std::string& name) const;

  const Request& request_;
  const Manifest* manifest_;
  const Platform& platform_;
  Selection& selection_;
  CatalogView& catalog_;
  std::vector<std::pair<std::string, Contents>> visited_;
};

// `entry` is null where the manifest has not been read.
Component make_component(const std::string& name, const Manifest::Entry* entry, const ManifestId& manifest,
                         const Platform& platform, const Version& cuda, const Contents& contents);

// The item for what `dependent` needs: real libraries need real ones, and a static library needs no other.
ComponentRequest dependency_of(const ComponentRequest& dependent);
Component::Demand demand_of(const ComponentRequest& requested);

}  // namespace cudaup
