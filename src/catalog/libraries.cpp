#include "catalog/libraries.hpp"

#include "catalog/data.hpp"

namespace cudaup {
static void from_json(const Json& json, Library::Doubt& row) {
  data::Row(json)
      .optional("sm", row.sm)
      .optional("cuda", row.cuda)
      .optional("linux_driver", row.linux_driver)
      .required("why", row.why)
      .finish();
}

static void from_json(const Json& json, Library::Support& row) {
  data::Row(json)
      .required("since", row.since)
      .optional("cuda", row.cuda)
      .optional("unconfirmed", row.unconfirmed)
      .optional("sm_min", row.sm_min)
      .optional("sm_max", row.sm_max)
      .optional("glibc", row.glibc)
      .optional("needs", row.needs)
      .optional("doubts", row.doubts)
      .finish();
}

static void from_json(const Json& json, Library::Package& row) {
  data::Row(json)
      .required("component", row.component)
      .required("deb", row.deb)
      .optional("holds", row.holds)
      .optional("with", row.with)
      .optional("aliases", row.aliases)
      .finish();
}

static void from_json(const Json& json, Library::Unlisted& row) {
  data::Row(json)
      .required("label", row.label)
      .required("platform", row.platform)
      .required("path", row.path)
      .required("sha256", row.sha256)
      .finish();
}

static void from_json(const Json& json, Library& row) {
  data::Row(json)
      .required("product", row.product)
      .required("title", row.title)
      .required("components", row.components)
      .optional("together", row.together)
      .optional("exclusive", row.exclusive)
      .optional("aliases", row.aliases)
      .optional("aliases_without_libraries", row.aliases_without_libraries)
      .optional("only_when_pinned", row.only_when_pinned)
      .optional("system", row.platforms.system)
      .optional("processor", row.platforms.processor)
      .optional("needs", row.needs)
      .optional("variables", row.variables)
      .optional("digest_note", row.digest_note)
      .optional("license", row.license)
      .optional("packages", row.packages)
      .optional("apt_only_for_static", row.apt_only_for_static)
      .optional("is_for_one_series", row.is_for_one_series)
      .optional("unlisted", row.unlisted)
      .required("labels", row.labels)
      .required("versions", row.versions)
      .finish();
}

void from_json(const Json& json, LibraryFacts& facts) {
  data::Row(json).required("libraries", facts.libraries).finish();
}

const Library::Support& Library::support_at(const Version& label) const {
  return data::row_at(versions, label);
}

const Library::Package* Library::package(std::string_view component) const {
  return find_first(packages, [&](const Package& one) { return one.component == component; });
}

// The stubs of the other shared libraries come with those of the one that was named.
bool Library::Package::is_needed_for(const Contents& contents) const {
  const bool is_real = contents.shared == Contents::Shared::real;
  const std::map<std::string, bool> needed{{"headers", contents.headers},
                                           {"static", contents.static_libraries},

                                           {"shared", is_real},
                                           {"programs", is_real && contents.headers}};
  return needed.at(holds);
}

const std::vector<Library>& libraries() {
  static const auto facts = data::load<LibraryFacts>("manifests/libraries.json");
  return facts.libraries;
}

const Library* library_named(std::string_view product) {
  return find_first(libraries(), [&](const Library& library) { return library.product == product; });
}

}  // namespace cudaup
