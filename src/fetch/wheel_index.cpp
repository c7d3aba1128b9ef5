#include "fetch/wheel_index.hpp"

#include "base/safe_path.hpp"
#include "catalog/wheels.hpp"
#include "fetch/document.hpp"

namespace cudaup {
namespace {

class IndexPage : public Document {
 public:
  using Document::Document;
  // As pip asks.
  [[nodiscard]] std::string accepted_types() const override {
    return "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html; q=0.1, text/html; q=0.01";
  }
};

class PageReader {
 public:
  PageReader(const WheelIndex& index, const std::string& project, const Mirrors& settings, Reporter& reporter,
             const Cancel& cancel)
      : index_(index),
        project_(project),
        one_{{index.origin}, settings.offline, settings.timeout, settings.retries},
        fetcher_(one_, reporter),
        cancel_(cancel) {}

  // Empty where there is no such page.
  std::optional<WheelIndex::Page> projects_page(const std::string& folder, const std::string& file) {
    for (std::size_t fetches = 1;; ++fetches) {
      IndexPage document(folder + file);
      if (!fetcher_.try_fetch(folder + file, document, cancel_, true)) {
        return std::nullopt;
      }
      if (auto page = page_in(document.text, folder, file.empty()); page && is_about_project(*page, document.text)) {
        return page;
      }
      if (!one_.may_fetch_damaged_again(fetches)) {
        oddity_ = index_.origin.locate(folder + file) + " is not a package index's page; a login page, perhaps";
        return std::nullopt;
      }
    }
  }

  // A flat folder lists its wheels at the top. Any other index's top only shows that the address is right.
  std::optional<WheelIndex::Page> top_page() {
    IndexPage document("the index's top page");
    try {
      if (!fetcher_.try_fetch("", document, cancel_, true)) {
        return std::nullopt;
      }
    } catch (const Error& error) {
      if (error.fault != Fault::integrity) {
        throw;
      }
      return WheelIndex::Page{};  // It lists all of PyPI.
    }
    auto page = page_in(document.text, "", true).value_or(WheelIndex::Page{});
    const bool has_no_wheels_of_its_own = page.wheels.empty();
    return has_no_wheels_of_its_own && (fetcher_.denial() || !oddity_.empty()) ? std::nullopt : std::optional(page);
  }

  [[nodiscard]] Error failure() const {
    Error error(Fault::network, "the wheel index " + index_.origin.locate("") + " cannot be used",
                "check --wheel-index and CUDAUP_WHEEL_INDEX, or do without wheels with --source redist");
    if (const auto& denial = fetcher_.denial()) {
      error.hint = denial->hint;
      return error.because(denial->causes.back());
    }
    return error.because(oddity_.empty() ? "it has no page for " + project_ + ", and none at its top" : oddity_);
  }

 private:
  std::optional<WheelIndex::Page> page_in(const std::string& text, const std::string& folder, bool is_listing) const {
    WheelIndex::Page page{.folder = folder, .redirected_to = fetcher_.redirected_to()};
    try {
      if (index_.origin.url || !is_listing) {
        page.wheels = wheels_on_page(text);
      }
    } catch (const Error&) {
      return std::nullopt;
    }
    for (const auto& name : index_.origin.url || !is_listing ? Strings{} : split(text, "\n")) {
      if (auto wheel = WheelLink::read(name)) {
        page.wheels.push_back(std::move(*wheel));
      }
    }
    std::erase_if(page.wheels, [&](const WheelLink& wheel) { return wheel.project != project_; });
    sort_by_preference(page.wheels);
    return page;
  }

  // A page with no wheel of ours still names its project.
  [[nodiscard]] bool is_about_project(const WheelIndex::Page& page, const std::string& text) const {
    return !page.wheels.empty() || !index_.origin.url || folded_project(text).find(project_) != std::string::npos;
  }

  const WheelIndex& index_;
  const std::string& project_;
  Mirrors one_;
  Fetcher fetcher_;
  const Cancel& cancel_;
  std::string oddity_;
};

bool has_digests(const std::optional<WheelIndex::Page>& page) {
  return page && std::ranges::any_of(page->wheels, [](const WheelLink& one) { return !one.sha256.hex().empty(); });
}

}  // namespace

std::vector<WheelIndex> WheelIndex::all_for(const std::optional<std::string>& named, const Strings& mirrors) {
  std::vector<WheelIndex> indexes;
  if (named) {
    indexes.push_back({Origin::parse(*named), Kind::named});
  } else if (mirrors.empty()) {
    indexes.push_back({Origin::parse(wheel_facts().index), Kind::nvidias});
  }
  for (const auto& mirror : mirrors) {
    indexes.push_back({Origin::parse(mirror), Kind::mirror});
  }
  return indexes;
}

WheelIndex::Page WheelIndex::fetch_page(const std::string& project, const Mirrors& settings, Reporter& reporter,
                                        const Cancel& cancel) const {
  PageReader reader(*this, project, settings, reporter, cancel);
  if (kind == Kind::mirror) {
    return reader.projects_page(wheel_folder(project), "index.html").value_or(Page{});
  }
  auto page_in = [&](const std::string& folder) {
    auto page = reader.projects_page(folder, "");
    // A server of plain files has no page for a folder, or one without digests.
    auto file = has_digests(page) ? std::nullopt : reader.projects_page(folder, "index.html");
    return file ? file : page;
  };
  auto page = page_in(project + "/");
  // devpi answers at an index's own address only to the installers that it knows by name.
  if (!page && kind == Kind::named && origin.url) {
    page = page_in("+simple/" + project + "/");
  }
  if (!page && kind == Kind::named) {
    page = reader.top_page();
    if (!page) {
      throw reader.failure();
    }
  }
  return page.value_or(Page{});
}

Origin WheelIndex::file_of(const WheelLink& wheel, const Page& page) const {
  if (!origin.url) {
    return Url::looks_like(wheel.link)
               ? Origin::parse(wheel.link)
               : Origin{std::nullopt, origin.folder / page.folder / percent_decoded(wheel.link)};
  }
  // A file beside its page needs the token that the index's own address may end in.
  if (!page.redirected_to && percent_decoded(wheel.link) == wheel.file) {
    return {origin.url->below(page.folder + wheel.file), {}};
  }
  return {page.redirected_to.value_or(origin.url->below(page.folder)).linked_to(wheel.link), {}};
}

std::string WheelIndex::usual_address(const Archive& wheel) const {
  const auto project = project_in(wheel.path);
  return origin.locate((kind == Kind::mirror ? wheel_folder(project) : project + "/") +
                       std::string(name_of(wheel.path)));
}

}  // namespace cudaup
