#include "resolve/component_list.hpp"

#include <map>

namespace cudaup {
namespace {

constexpr std::size_t longest_component_list = 16 * kibibyte;

// What is left of a name once each packaging's additions are gone: libcublas-dev-12-9 and cublas_dev are "cublas".
std::string essence(std::string_view name) {
  static const Strings additions{"cuda", "dev", "devel", "static", "impl", "linux", "win", "sbsa", "aarch64", "x86"};
  std::string result;
  for (const auto& part : split(lower(name), "-_.")) {
    if (!contains(additions, part) && !parse_number(part)) {
      result += part;
    }
  }
  if (result.starts_with("lib") && result != "libraries") {
    result.erase(0, 3);
  }
  return result.empty() && lower(name).starts_with("cuda") ? "cuda" : result;
}

using Names = std::map<std::string, ComponentRequest>;

void add_names(Names& names, const Strings& spellings, const ComponentRequest& requested) {
  for (const auto& spelling : spellings) {
    names.emplace(essence(spelling), requested);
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

std::optional<std::string> nearest_name(std::string_view typed, std::size_t max_edits) {
  Strings known;
  for (const auto* names : {&toolkit_names(), &library_names()}) {
    for (const auto& [name, requested] : *names) {
      known.push_back(name);
    }
  }
  return nearest(essence(typed), known, max_edits);
}

const ComponentRequest* look_up(const Names& names, const std::string& key) {
  const auto found = names.find(key);
  return found == names.end() ? nullptr : &found->second;
}

// apt and NVIDIA's Windows installer end a name with its release: cuda-nvcc-12-9, nvcc_12.9, libcudnn9-cuda-12.
VersionRange releases_in_name(const std::string& name) {
  const auto parts = split(lower(name), "-_.");
  const auto numbers =
      std::find_if(parts.rbegin(), parts.rend(), [](const std::string& part) { return !parse_number(part); }).base();
  const Strings release(numbers, parts.end());
  const bool is_release =
      numbers != parts.begin() && (release.size() == 2 || (release.size() == 1 && numbers[-1] == "cuda"));
  return is_release && release[0].size() == 2 ? VersionRange::parse(join(release, ".")) : VersionRange{};
}

ComponentRequest identify(const std::string& name, VersionRange& pin) {
  const auto key = essence(name);
  const bool is_stub = key == "driver" && lower(name).find("dev") != std::string::npos;
  if (!is_stub && std::ranges::any_of(component_facts().driver_parts,
                                      [&](const std::string& part) { return essence(part) == key; })) {
    throw Error(Fault::input, quote(name) + " is part of the driver, which cudaup never installs",
                "take the driver from the system's packages; the stub for linking -lcuda comes with cudart");
  }
  const auto* in_toolkit = look_up(toolkit_names(), key);
  if (in_toolkit != nullptr && pin.is_open()) {
    return *in_toolkit;
  }
  if (const auto* library = look_up(library_names(), key)) {
    // cuBLAS is released both ways. A pin from the first separate release on means the separate one.
    const auto& first = library->library->labels.front();
    if (in_toolkit == nullptr || pin.anchor().newest() >= Version::parse(first.series())) {
      return *library;
    }
  }
  if (in_toolkit != nullptr) {
    return *in_toolkit;
  }
  // apt writes the major version into the name: libcudnn9.
  const auto digits = key.find_last_not_of("0123456789") + 1;
  if (const auto* library = look_up(library_names(), key.substr(0, digits))) {
    pin = pin.is_open() ? VersionRange::parse(key.substr(digits)) : pin;
    return *library;
  }
  if (key.empty() || nearest_name(name, 2) || name.find_first_of("/\\:$`") != std::string::npos) {
    throw unknown_component(name);
  }
  return {.name = replace_all(lower(name), "-", "_")};
}

}  // namespace

std::vector<ComponentRequest> parse_components(std::string_view text) {
  if (text.size() > longest_component_list) {
    throw Error(Fault::input, "the list of components is longer than 16 KiB");
  }
  Strings items;
  for (const auto& item : split(text, ",; \t\r\n[]\"'")) {
    // A range holds commas too: cudnn@>=9.5,<9.11.
    const bool continues = !items.empty() && (item.find_first_of("<>!@") == 0 || items.back().ends_with('@'));
    if (continues) {
      items.back() += (item[0] == '@' || items.back().ends_with('@') ? "" : ",") + item;
    } else {
      items.push_back(item);
    }
  }
  if (items.empty()) {
    throw Error(Fault::input, quote(text) + " names no component", "write, for example, compiler,cublas");
  }
  return map_to(items, [](const std::string& item) {
    auto [name, pin] = Dependency::parse(item);
    auto requested = identify(name, pin);
    if (!pin.is_open() && component_facts().group(requested.name) != nullptr) {
      throw Error(Fault::input, "the group " + quote(name) + " has no version of its own",
                  "give the CUDA version as the first argument");
    }
    requested.typed = item;
    requested.pin = pin;
    requested.cuda = releases_in_name(name);
    return requested;
  });
}

bool is_component_name(std::string_view word) {
  if (word.find_first_of("0123456789") != std::string_view::npos) {
    return false;
  }
  const auto key = essence(word);
  return key != "cuda" && (toolkit_names().contains(key) || library_names().contains(key));
}

Error unknown_component(std::string_view typed) {
  const auto likely = nearest_name(typed, std::max<std::size_t>(typed.size() / 2, 2));
  return {Fault::input, "no component is called " + quote(typed),
          (likely ? "did you mean " + *likely + "? " : "") + "`cudaup list --components` shows every name"};
}

std::string short_name(std::string_view name) {
  take_prefix(name, "cuda_") || (name != "libraries" && take_prefix(name, "lib"));
  return std::string(name);
}

}  // namespace cudaup
