#include "resolve/arch_list.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace cudaup {
namespace {

constexpr std::size_t longest_list = 4096;

void add_target(std::vector<GpuCode>& targets, const GpuCode& added) {
  if (auto* known = find_first(targets, [&](const GpuCode& t) { return t.architecture == added.architecture; })) {
    known->cubin |= added.cubin;
    known->ptx |= added.ptx;
  } else {
    targets.push_back(added);
  }
}

// Empty where the item is not written as a number at all.
std::optional<GpuCode> parse_numbered(std::string_view item) {
  const std::string_view typed = item;
  const bool in_gencode = take_prefix(item, "code=");
  take_prefix(item, "arch=");
  const bool plus_ptx = take_suffix(item, "+ptx");
  const bool only_cubin = take_suffix(item, "-real");
  const bool only_ptx = take_suffix(item, "-virtual") || take_prefix(item, "compute_");
  take_prefix(item, "sm_") || take_prefix(item, "sm-") || take_prefix(item, "sm");
  const char suffix = take_suffix(item, "a") ? 'a' : take_suffix(item, "f") ? 'f' : '\0';
  const bool is_dotted = item.size() > 2 && item[item.size() - 2] == '.';
  std::string digits(item);
  if (is_dotted) {
    digits.erase(digits.size() - 2, 1);
  }
  const auto number = digits.size() <= 3 ? parse_number(digits) : std::nullopt;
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
    constexpr std::size_t longest_name = 6;
    const auto words = split(text, " \t");
    for (std::size_t at = 0; at < words.size();) {
      if (add_item(words[at])) {
        ++at;
        continue;
      }
      auto count = std::size_t{1};
      while (count < longest_name && at + count < words.size() && continues_name(words, at, count)) {
        ++count;
      }
      const auto first = words.begin() + static_cast<std::ptrdiff_t>(at);
      add_gpu(join({first, first + static_cast<std::ptrdiff_t>(count)}, " "));
      at += count;
    }
  }

 private:
  static std::string gpu_key(std::string name) {
    for (const char* noise : {" ", "-", "_", "nvidia", "geforce", "tesla"}) {
      name = replace_all(name, noise, "");
    }
    return name;
  }

  static const ArchitectureFacts::Gpu* find_gpu(const std::string& key) {
    return find_first(architecture_facts().gpus, [&](const auto& gpu) {
      return std::ranges::any_of(gpu.names, [&](const std::string& glob) { return matches_glob(key, glob); });
    });
  }

  // Once the words so far name a GPU, a word that means something by itself starts the next item.
  static bool continues_name(const Strings& words, std::size_t first, std::size_t count) {
    const auto begin = words.begin() + static_cast<std::ptrdiff_t>(first);
    const auto so_far = gpu_key(join({begin, begin + static_cast<std::ptrdiff_t>(count)}, ""));
    const auto& next = words[first + count];
    if (so_far.starts_with("rtx") && (next == "ada" || next == "blackwell")) {
      return true;
    }
    const bool starts_item = find_gpu(gpu_key(next)) != nullptr || architecture_facts().generations.contains(next) ||
                             contains(Strings{"rtx", "gtx", "quadro", "titan", "jetson", "nvidia", "geforce"}, next) ||
                             (next.size() != 4 && next.find_first_of("0123456789") != std::string::npos &&
                              !next.ends_with("gb") && !next.starts_with("hbm"));
    return find_gpu(so_far) == nullptr || !starts_item;
  }

  bool add_item(std::string_view item) {
    using enum ArchList::Keyword;
    if (item == "-gencode" || item == "--generate-code" || item == "-arch" || item == "--gpu-architecture") {
      return true;
    }
    take_prefix(item, "-arch=") || take_prefix(item, "--gpu-architecture=");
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

  void add_gpu(const std::string& name) {
    const auto& facts = architecture_facts();
    const auto key = gpu_key(name);
    if (const auto meanings = facts.ambiguous_gpus.find(key); meanings != facts.ambiguous_gpus.end()) {
      throw Error(Fault::input, quote(name) + " names more than one GPU", "write " + meanings->second);
    }
    const auto* gpu = find_gpu(key);
    if (gpu == nullptr) {
      throw Error(Fault::input, quote(name) + " is neither an architecture nor a GPU that cudaup knows",
                  "write it as 90, sm_90a, 8.6+PTX, a100, native, all or all-major");
    }
    if (gpu->unconfirmed) {
      list_.warnings.push_back(fmt::format("{} is taken to be sm_{}, which is unconfirmed", name, gpu->number));
    }
    add_target(list_.targets, {facts.find(gpu->number)});
  }

  ArchList& list_;
};

// In nvcc's "arch=compute_90,code=[sm_90,compute_90]" only `code` says what is built. Gives each its own "code=".
std::string flatten_gencode(std::string text) {
  for (const char* noise : {"-gencode=", "--generate-code=", "\\", "\"", "'"}) {
    text = replace_all(text, noise, "");
  }
  for (auto code = text.find(",code="); code != std::string::npos; code = text.find(",code=", code + 1)) {
    if (const auto arch = text.rfind("arch=", code); arch != std::string::npos) {
      std::fill(text.begin() + static_cast<std::ptrdiff_t>(arch), text.begin() + static_cast<std::ptrdiff_t>(code),
                ' ');
    }
  }
  for (auto open = text.find("code=["); open != std::string::npos; open = text.find("code=[")) {
    const auto inside = text.substr(open + 6, text.find(']', open) - open - 6);
    text.replace(open, inside.size() + 7, "code=" + replace_all(replace_all(inside, "[", ""), ",", " code="));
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
  for (const auto& gpu : architecture_facts().targets) {
    if (gpu.suffix == 0 && gpu.number >= own.number && (by_jit || (gpu.number / 10 == own.number / 10 && !gpu.tegra))) {
      numbers.push_back(gpu.number);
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

std::string pytorch_list(const std::vector<GpuCode>& targets) {
  std::vector<GpuCode> known;
  for (const auto& target : targets) {
    const auto& own = *target.architecture;
    if (!contains(architecture_facts().unknown_to_pytorch, own.number)) {
      // PyTorch has no `f` targets, and no way to ask for PTX alone.
      add_target(known, {own.suffix == 'f' ? architecture_facts().find(own.number) : &own, true, target.ptx});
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
