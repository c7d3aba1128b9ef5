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
  // A component or group, as far as the release has it.
  void add(const std::string& name);

 private:
  // Whether NVIDIA has it and this manifest has not. That is noted in the catalog.
  bool is_gap(const std::string& name, Gap gap);
  [[nodiscard]] bool offers(const std::string& name) const;
  // The component that holds this one's files in this release; empty where none does.
  [[nodiscard]] std::string provider(const std::string& name) const;
  [[nodiscard]] std::string why_absent(const std::string& name) const;

  const Request& request_;
  const Manifest* manifest_;
  const Platform& platform_;
  Selection& selection_;
  CatalogView& catalog_;
  Strings visited_;
};

// `entry` is null where the manifest has not been read.
Component make_component(const std::string& name, const Manifest::Entry* entry, const ManifestId& manifest,
                         const Platform& platform, const Version& cuda, const Request& request);

}  // namespace cudaup
