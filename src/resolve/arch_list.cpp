#include "resolve/arch_list.hpp"

#include <fmt/format.h>

#include <span>

#include "base/error.hpp"
#include "resolve/gpu_name.hpp"

namespace cudaup {
namespace {

constexpr std::size_t longest_list = 4096;

void add_target(std::vector<GpuCode>& targets, const GpuCode& added) {
  if (auto* known = find_first(targets, [&](const GpuCode& t) { return t.architecture == added.architecture; })) {
    known->cubin |= added.cubin;
    known->ptx |= added.ptx;
    if (added.gpu != nullptr && (known->gpu == nullptr || added.gpu->is_geforce)) {
      known->gpu = added.gpu;
    }
  } else {
    targets.push_back(added);
  }
}

char take_feature_suffix(std::string_view& item) {
  const char last = item.empty() ? '\0' : item.back();
  return take_suffix(item, "a") || take_suffix(item, "f") ? last : '\0';
}

// Empty where the item is not written as a number at all.
std::optional<GpuCode> parse_numbered(std::string_view item) {
  const std::string_view typed = item;
  const bool in_gencode = take_prefix(item, "code=");
  take_prefix(item, "arch=");
  const bool plus_ptx = take_suffix(item, "+ptx");
  const bool only_cubin = take_suffix(item, "-real");
  const bool only_ptx = take_suffix(item, "-virtual") || take_prefix(item, "compute_");
  if (take_prefix(item, "sm") && !take_prefix(item, "_")) {
    take_prefix(item, "-");
  }
  const char suffix = take_feature_suffix(item);
  const bool is_dotted = item.size() > 2 && item[item.size() - 2] == '.';
  std::string undotted(item);
  if (is_dotted) {
    undotted.erase(undotted.size() - 2, 1);
  }
  const auto number = undotted.size() <= 3 ? parse_number(undotted) : std::nullopt;
  if (!number) {
    return std::nullopt;
  }
  const auto* architecture = architecture_facts().find(static_cast<int>(*number), suffix);
  if (architecture == nullptr) {
    const auto names = map_to(architecture_facts().targets, [](const Architecture& known) { return known.name; });
    throw Error(Fault::input, "CUDA has no architecture " + quote(typed),
                architecture_facts().find(static_cast<int>(*number * 10)) != nullptr
                    ? fmt::format("write {0}.0 as {0}0, or in quotes", *number)
                    : "the architectures are " + join(names, " "));
  }
  return GpuCode{architecture, !only_ptx, only_ptx || plus_ptx || !(only_cubin || is_dotted || in_gencode)};
}

class ListParser {
 public:
  explicit ListParser(ArchList& list) : list_(list) {}

  // A GPU's name may hold spaces, and so may a list, so the longest name wins.
  void add_words(std::string_view text) {
    const auto words = split(text, " \t");
    for (auto rest = std::span(words); !rest.empty();) {
      rest = rest.subspan(add_item(rest.front()) ? 1 : add_gpu(rest));
    }
  }

 private:
  bool add_item(std::string_view item) {
    using enum ArchList::Keyword;
    if (item == "-gencode" || item == "--generate-code" || item == "-arch" || item == "--gpu-architecture") {
      return true;
    }
    if (!take_prefix(item, "-arch=")) {
      take_prefix(item, "--gpu-architecture=");
    }
    if (item == "all" || item == "all-major" || item == "native") {
      list_.keyword = item == "all" ? all : item == "native" ? native : all_major;
      return true;
    }
    if (const auto found = architecture_facts().generations.find(std::string(item));
        found != architecture_facts().generations.end()) {
      add_words(lower(found->second));
      return true;
    }
    const auto target = parse_numbered(item);
    if (target) {
      add_target(list_.targets, *target);
    }
    return target.has_value();
  }

  // Gives how many words the name has.
  std::size_t add_gpu(std::span<const std::string> words) {
    constexpr std::size_t longest_name = 10;
    const auto name_of_first = [&](std::size_t count) {
      return join({words.begin(), words.begin() + static_cast<std::ptrdiff_t>(count)}, " ");
    };
    for (auto count = std::min(words.size(), longest_name); count > 0; --count) {
      const auto name = name_of_first(count);
      if (const auto* gpu = find_gpu(name)) {
        if (gpu->unconfirmed) {
          list_.warnings.push_back(fmt::format("{} is taken to be sm_{}, which is unconfirmed", name, gpu->number));
        }
        add_target(list_.targets, {.architecture = architecture_facts().find(gpu->number), .gpu = gpu});
        return count;
      }
      if (const auto meanings = gpus_sharing(name); !meanings.empty()) {
        throw Error(Fault::input, quote(name) + " names more than one GPU", "write " + meanings);
      }
    }
    throw Error(Fault::input,
                quote(name_of_first(std::min(words.size(), longest_name))) +
                    " is neither an architecture nor a GPU that cudaup knows",
                "write it as 90, sm_90a, 8.6+PTX, a100, native, all or all-major");
  }

  ArchList& list_;
};

// In nvcc's "arch=compute_100f,code=[sm_100,compute_100f]", `code` says what is built, and `arch` lends it its `a` or
// `f`. Gives each item its own "code=".
std::string flatten_gencode(std::string text) {
  for (const auto& [spelling, plain] :
       std::initializer_list<std::pair<const char*, const char*>>{{"-gencode=", ""},
                                                                  {"--generate-code=", ""},
                                                                  {"\\", ""},
                                                                  {"\"", ""},
                                                                  {"'", ""},
                                                                  {" -code=", ",code="},
                                                                  {" --gpu-code=", ",code="}}) {
    text = replace_all(text, spelling, plain);
  }
  for (auto code = text.find(",code="); code != std::string::npos; code = text.find(",code=")) {
    const auto arch = text.rfind("compute_", code);
    const bool has_arch = arch != std::string::npos && text.find_first_of(" ,;", arch) == code;
    const auto start = has_arch ? text.find_last_of(" ,;\t\r\n", arch) + 1 : code;
    std::string_view virtual_target = std::string_view(text).substr(start, code - start);
    const char suffix = take_feature_suffix(virtual_target);
    const auto first = code + std::string_view(",code=").size();
    auto end = std::min(text.find_first_of(text[first] == '[' ? "]" : " ;\t\r\n", first), text.size());
    end = std::min({end, text.find(",arch=", first), text.find(",-", first), text.find(",code=", first)});
    std::string items;
    for (const auto& item : split(text.substr(first, end - first), "[,")) {
      items += " code=" + item + (suffix != 0 && contains(digits, item.back()) ? std::string(1, suffix) : "");
    }
    text.replace(start, end - start, items + " ");
  }
  return text;
}

}  // namespace

ArchList ArchList::parse(std::string_view text) {
  if (text.size() > longest_list) {
    throw Error(Fault::input, "the list of architectures is longer than 4096 characters");
  }
  ArchList list;
  for (const auto& words : split(flatten_gencode(lower(text)), ",;[]\r\n")) {
    ListParser(list).add_words(words);
  }
  if ((list.keyword == Keyword::none) == list.targets.empty()) {
    throw Error(Fault::input, quote(text) + " is not a list of architectures",
                "name at least one; all, all-major and native must stand alone");
  }
  for (const auto& target : list.targets) {
    const auto is_plain_twin = [&](const GpuCode& other) {
      return other.cubin && other.architecture == architecture_facts().find(target.architecture->number);
    };
    if (target.cubin && target.architecture->suffix == 'f' && std::ranges::any_of(list.targets, is_plain_twin)) {
      throw Error(Fault::input, fmt::format("nvcc cannot build both sm_{0} and sm_{0}f", target.architecture->number),
                  fmt::format("keep {}f, which runs wherever the other does", target.architecture->number));
    }
  }
  return list;
}

std::vector<GpuCode> ArchList::targets_in(const Version& release) const {
  std::vector<GpuCode> result;
  for (const auto& target : targets) {
    if (const auto* architecture = architecture_in(*target.architecture, release)) {
      add_target(result, {architecture, target.cubin, target.ptx});
    }
  }
  if (keyword == Keyword::all || keyword == Keyword::all_major) {
    std::size_t last_major = 0;
    for (const auto& architecture : architecture_facts().targets) {
      if (architecture.suffix != 0 || !architecture.cuda.holds(release)) {
        continue;
      }
      const bool starts_major = result.empty() || architecture.number / 10 > result.back().architecture->number / 10;
      last_major = starts_major ? result.size() : last_major;
      if (starts_major || keyword == Keyword::all) {
        result.push_back({&architecture, true, false});
      }
    }
    result.at(last_major).ptx = true;
  }
  return result;
}

std::string GpuCode::for_cmake() const {
  return architecture->name + (cubin && ptx ? "" : cubin ? "-real" : "-virtual");
}

std::vector<int> GpuCode::runs_on(bool by_jit) const {
  const auto& own = *architecture;
  if (by_jit ? !ptx : !cubin) {
    return {};
  }
  if (own.suffix != 0 || (own.tegra && !by_jit)) {
    return own.family.empty() ? std::vector{own.number} : own.family;
  }
  std::vector<int> numbers;
  for (const auto& other : architecture_facts().targets) {
    if (other.suffix == 0 && other.number >= own.number &&
        (by_jit || (other.number / 10 == own.number / 10 && !other.tegra))) {
      numbers.push_back(other.number);
    }
  }
  return numbers;
}

const Architecture* architecture_in(const Architecture& architecture, const Version& release) {
  if (architecture.cuda.holds(release)) {
    return &architecture;
  }
  const auto* twin =
      architecture.twin != 0 ? architecture_facts().find(architecture.twin, architecture.suffix) : nullptr;
  return twin != nullptr && twin->cuda.holds(release) ? twin : nullptr;
}

std::string cmake_list(const std::vector<GpuCode>& targets) {
  return join(map_to(targets, [](const GpuCode& target) { return target.for_cmake(); }), ";");
}

std::string pytorch_list(const std::vector<GpuCode>& targets, const Version& release) {
  const auto& facts = architecture_facts();
  std::vector<GpuCode> known;
  // PyTorch has no way to ask for PTX alone.
  const auto add = [&](const Architecture& architecture, bool ptx) {
    if (!contains(facts.unknown_to_pytorch, architecture.number)) {
      add_target(known, {&architecture, true, ptx});
    }
  };
  for (const auto& target : targets) {
    const auto& own = *target.architecture;
    if (own.suffix != 'f') {
      add(own, target.ptx);
      continue;
    }
    // It has no `f` targets either. Each member's `a` target has all of the family's features.
    for (const int number : own.family.empty() ? std::vector{own.number} : own.family) {
      if (const auto* member = facts.find(number, 'a'); member != nullptr && member->cuda.holds(release)) {
        add(*member, false);
      }
    }
  }
  const auto spell = [](const GpuCode& target) {
    const auto& own = *target.architecture;
    return dotted(own.number) + (own.suffix == 'a' ? "a" : "") + (target.ptx ? "+PTX" : "");
  };
  return join(map_to(known, spell), ";");
}

std::string dotted(int number) {
  return fmt::format("{}.{}", number / 10, number % 10);
}

}  // namespace cudaup
