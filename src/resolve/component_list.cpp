#include "resolve/component_list.hpp"

#include <fmt/format.h>

#include <span>

#include "catalog/library_names.hpp"
#include "catalog/names.hpp"
#include "catalog/releases.hpp"
#include "catalog/usage.hpp"
#include "resolve/package_name.hpp"
#include "resolve/spec.hpp"

namespace cudaup {
namespace {

constexpr std::size_t longest_component_list = 16 * kibibyte;

// What is left of a name once each packager's additions are gone: libcublas-dev and cublas_dev are "cublas".
std::string core_name(const Strings& words) {
  const auto& facts = name_facts();
  std::string core;
  for (std::string_view word : words) {
    if (core.empty() && word != "libraries" && word != "libcudacxx") {
      take_prefix(word, "lib");
    }
    if (!contains(facts.vendor_words, word) && !contains(facts.role_words, word)) {
      core += replace_all(std::string(word), ".", "");
    }
  }
  return core.empty() && contains(words, "cuda") ? "cuda" : core;
}

using Names = std::map<std::string, ComponentRequest>;

void add_names(Names& names, const Strings& spellings, const ComponentRequest& meaning) {
  for (const auto& spelling : spellings) {
    names.emplace(core_name(split(spelling, "-_")), meaning);
  }
}

const Names& toolkit_names() {
  static const Names all = [] {
    Names names;
    const auto add_all = [&](const auto& rows) {
      for (const auto& row : rows) {
        add_names(names, {row.name}, {.name = row.name});
        add_names(names, row.aliases, {.name = row.name});
      }
    };
    add_all(component_facts().groups);
    add_all(component_facts().components);
    for (const auto& [name, parts] : name_facts().parts) {
      add_names(names, parts, {.name = name});
    }
    return names;
  }();
  return all;
}

const Names& library_names() {
  static const Names all = [] {
    Names names;
    for (const auto& library : libraries()) {
      for (const auto& component : library.components) {
        add_names(names, {component}, {.name = component, .library = &library});
      }
      for (const auto& package : library.packages) {
        add_names(names, package.aliases, {.name = package.component, .library = &library});
      }
      ComponentRequest whole{.name = library.components.front(), .library = &library};
      add_names(names, {library.product}, whole);
      add_names(names, library.aliases, whole);
      whole.with_libraries = false;
      add_names(names, library.aliases_without_libraries, whole);
    }
    return names;
  }();
  return all;
}

const ComponentRequest* look_up(const Names& names, const std::string& core) {
  const auto found = names.find(core);
  return found == names.end() ? nullptr : &found->second;
}

bool is_known(const std::string& core) {
  return toolkit_names().contains(core) || library_names().contains(core);
}

std::optional<std::string> likely_meant(const std::string& core) {
  Strings known;
  for (const auto* names : {&toolkit_names(), &library_names()}) {
    for (const auto& [name, meaning] : *names) {
      known.push_back(name);
    }
  }
  return nearest(core, known, core.size() < 7 ? 1 : 2);
}

// Our own short names, which `env` should not have to read a grammar's data for.
std::optional<ComponentRequest> plain_name(const std::string& item) {
  if (component_facts().group(item) != nullptr) {
    const bool is_all = item == "all";
    return ComponentRequest{.typed = item,
                            .name = item,
                            .static_libraries = is_all ? StaticLibraries::where_published : StaticLibraries::no};
  }
  const auto* info = find_first(component_facts().components, [&](const ComponentInfo& one) {
    return one.name == item || short_name(one.name) == item;
  });
  return info != nullptr ? std::optional(ComponentRequest{.typed = item, .name = info->name}) : std::nullopt;
}

// A header, a CMake target, a linker flag, or a library's file as a loader's error names it. Empty for anything else.
std::optional<UsageFacts::Linked> used_as(const std::string& item) {
  const auto folded = lower(item);
  if (std::string_view name = folded; take_prefix(name, "cuda::") || take_prefix(name, "-l")) {
    return usage_facts().with_library(name);
  }
  if (const auto library = LibraryName::read(item)) {
    return UsageFacts::Linked{library->row};
  }
  const bool is_header = folded.ends_with(".h") || folded.ends_with(".hpp") || folded.ends_with(".cuh");
  return is_header ? std::optional(UsageFacts::Linked{usage_facts().with_header(item)}) : std::nullopt;
}

class Reader {
 public:
  explicit Reader(const std::string& item)
      : item_(item), package_(PackageName::parse(item)), pin_(package_.pin), cuda_(package_.cuda) {}

  std::vector<ComponentRequest> read() {
    auto meaning = identify();
    const bool is_group = meaning.name.empty() || component_facts().group(meaning.name) != nullptr;
    read_numbers(meaning.library != nullptr);
    if ((is_group || is_pinned_to_a_release()) && !pin_.is_open()) {  // A metapackage has its release's version.
      cuda_ = cuda_.within(VersionRange::parse(std::exchange(pin_, {}).text(), read_release));
    }
    // cuBLAS is released both ways. A pin from the first separate release on means the separate one.
    if (const auto* separate = pin_.is_open() ? nullptr : look_up(library_names(), core_);
        separate != nullptr && meaning.library == nullptr && pin_.anchor().size() > 1 &&
        pin_.anchor().newest() >= Version::parse(separate->library->labels.front().series())) {
      meaning = *separate;
    }
    meaning.pin = pin_;
    meaning.static_libraries = static_libraries_of(meaning);
    if (package_.extras.empty()) {
      return {completed(meaning)};
    }
    if (meaning.name != "all") {
      throw not_understood("[" + join(package_.extras, ",") + "]", item_);
    }
    std::vector<ComponentRequest> extras;
    for (const auto& extra : package_.extras) {
      for (const auto& one : Reader(extra).read()) {
        extras.push_back(completed(one));
      }
    }
    return extras;
  }

 private:
  // conda has metapackages such as cuda-nvcc_linux-64, whose version is the release's and not nvcc's own.
  [[nodiscard]] bool is_pinned_to_a_release() const {
    const auto* exact = pin_.single();
    const auto is_it = [&](const auto& row) { return row.since == *exact; };
    return contains(package_.words, "cuda") && exact != nullptr && exact->size() == 3 &&
           std::ranges::any_of(release_facts().releases, is_it);
  }

  // A name holds what its namesake in apt or dnf holds.
  [[nodiscard]] StaticLibraries static_libraries_of(const ComponentRequest& meaning) const {
    const auto& words = package_.words;
    if (contains(words, "static")) {
      return StaticLibraries::required;
    }
    const bool is_whole = meaning.name == "all" || contains(words, "dev") || contains(words, "devel");
    return is_whole ? StaticLibraries::where_published : StaticLibraries::no;
  }

  [[nodiscard]] ComponentRequest completed(ComponentRequest request) const {
    request.typed = item_;
    request.cuda = request.cuda.within(cuda_);
    request.built_for = package_.built_for;
    request.wanted_on = package_.wanted_on;
    return request;
  }

  ComponentRequest identify() {
    const auto& facts = name_facts();
    auto words = package_.words;
    const auto is_trailing = [&](const std::string& word) {
      return word == "cuda" || contains(facts.role_words, word);
    };
    for (auto rest = words; !rest.empty(); rest.pop_back()) {
      if (const auto listed = facts.packages.find(join(rest, "-")); listed != facts.packages.end()) {
        return {.name = listed->second};
      }
      if (!is_trailing(rest.back())) {
        break;
      }
    }
    if (!is_known(core_name(words))) {
      take_major_from(words);
    }
    core_ = core_name(words);
    for (const auto* names : {&toolkit_names(), &library_names()}) {
      if (const auto* meaning = look_up(*names, core_)) {
        return *meaning;
      }
    }
    const auto is_it = [&](const NameFacts::NotOffered& row) {
      return matches_any(core_, row.names) || matches_any(join(words, ""), row.names);
    };
    if (const auto* row = find_first(facts.not_offered, is_it)) {
      throw Error(Fault::input, quote(item_) + " is " + row->what, row->advice);
    }
    if (core_.empty() || likely_meant(core_) || item_.find_first_of("/\\:$`") != std::string::npos) {
      throw unknown_component(item_);
    }
    return {.name = join(words, "_")};
  }

  // A shared library's package has its major version in its name: libcudnn9, libcudart11.0.
  void take_major_from(Strings& words) {
    for (auto& word : words) {
      const auto whole = word;
      const auto [stem, number] = split_off_number(whole);
      word = stem;
      if (const auto version = Version::try_parse(number); version && is_known(core_name(words))) {
        const bool is_shared = contains(name_facts().shared_sonames, version->text());
        major_ = VersionRange::parse(is_shared ? std::to_string((*version)[0]) : version->text());
        return;
      }
      word = whole;
    }
  }

  // A release as "12", "12-6" or "12.6", then a version, then its revision. A library's number is its own version,
  // unless it follows "cuda".
  void read_numbers(bool is_library) {
    auto rest = std::span(package_.numbers);
    const auto take = [&] { return std::exchange(rest, rest.subspan(1)).front(); };
    const auto next_has_size = [&](std::size_t size) {
      return !rest.empty() && Version::parse(rest.front()).size() == size;
    };
    if ((!is_library || package_.numbers_follow_cuda) && (next_has_size(1) || next_has_size(2))) {
      auto release = take();
      release += Version::parse(release).size() == 1 && next_has_size(1) ? "." + take() : "";
      const auto version = read_release(release);
      if (!version || (*version)[0] < 10 || (*version)[0] > 99) {
        pin_ = pin_.within(VersionRange::parse(release));  // nsight-compute-2024.1
      } else {
        cuda_ = cuda_.within(VersionRange::of(*version));
      }
    }
    if (!rest.empty() && (!next_has_size(1) || (is_library && !package_.numbers_follow_cuda))) {
      const bool may_have_revision = !next_has_size(1);
      pin_ = pin_.within(VersionRange::parse(take()));
      if (may_have_revision && next_has_size(1)) {
        take();
      }
    }
    if (!rest.empty()) {
      throw not_understood(rest.front(), item_);
    }
    // A full version already says its major, and a library's manifests are looked up by that one version.
    if (pin_.single() == nullptr || !major_.holds(*pin_.single())) {
      pin_ = pin_.within(major_);
    }
  }

  const std::string& item_;
  PackageName package_;
  VersionRange pin_;
  VersionRange cuda_;
  VersionRange major_;
  std::string core_;
};

}  // namespace

std::vector<ComponentRequest> parse_components(std::string_view text) {
  if (text.size() > longest_component_list) {
    throw Error(Fault::input, "the list of components is longer than 16 KiB");
  }
  std::vector<ComponentRequest> components;
  for (const auto& item : split_packages(text)) {
    const auto use = used_as(item);
    if (use && use->row == nullptr) {
      throw Error(Fault::input, "no component that cudaup knows has " + quote(item),
                  "`cudaup list --components` shows every name");
    }
    const auto& name = use ? use->row->component : item;
    if (auto plain = plain_name(name)) {
      components.push_back(std::move(*plain));
    } else {
      append(components, Reader(name).read());
    }
    if (use) {
      components.back().typed = item;
      components.back().static_libraries = use->is_static ? StaticLibraries::required : StaticLibraries::no;
    }
  }
  if (components.empty()) {
    throw Error(Fault::input, quote(text) + " names no component", "write, for example, compiler,cublas");
  }
  return components;
}

ComponentRequest component_named(const std::string& name) {
  auto request = plain_name(name).value_or(ComponentRequest{});
  if (request.name.empty()) {
    request = library_names().at(core_name(split(name, "-_")));
  }
  request.typed = short_name(name);
  return request;
}

std::string join_lists(const Strings& lists) {
  const auto runs_on = [](const std::string& list) { return list.find_first_of(";#") != std::string::npos; };
  return join(lists, std::ranges::any_of(lists, runs_on) ? "\n" : ",");
}

bool stands_for(const std::string& group_or_component, const std::string& name) {
  const auto* group = component_facts().group(group_or_component);
  return group_or_component == name ||
         (group != nullptr &&
          std::ranges::any_of(group->members, [&](const std::string& member) { return stands_for(member, name); }));
}

bool is_component_name(std::string_view word) {
  if (word.find_first_of(digits) != std::string_view::npos || word == "latest" || word == "local") {
    return false;
  }
  const auto core = core_name(split(lower(word), "-_"));
  return core != "cuda" && is_known(core);
}

Error unknown_component(std::string_view typed) {
  const auto likely = likely_meant(core_name(PackageName::parse(typed).words));
  return {Fault::input, "no component is called " + quote(typed),
          (likely ? "did you mean " + *likely + "? " : "") + "`cudaup list --components` shows every name"};
}

std::string short_name(std::string_view name) {
  if (!take_prefix(name, "cuda_") && name != "libraries") {
    take_prefix(name, "lib");
  }
  return std::string(name);
}

}  // namespace cudaup
