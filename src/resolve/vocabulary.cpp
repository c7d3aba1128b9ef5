#include "resolve/vocabulary.hpp"

#include <fmt/format.h>

#include <functional>

#include "catalog/compilers.hpp"
#include "catalog/components.hpp"

namespace cudaup {
namespace {

using Text = std::string_view;

bool always(const Request& /*request*/) {
  return true;
}

Strings one_if(bool is_given, const std::string& description) {
  return is_given ? Strings{description} : Strings{};
}

bool is_auto(Text text) {
  return lower(text) == "auto";
}

std::string spell_version(const std::optional<Version>& version, bool is_automatic) {
  if (!version) {
    return "";
  }
  return is_automatic ? "auto" : version->text();
}

template <auto... fields>
void copies(const Request& from, Request& to) {
  ((to.*fields = from.*fields), ...);
}

template <auto field, WordId id>
Word flag(const char* name, const char* help) {
  return {.id = id,
          .name = name,
          .kind = Word::Kind::flag,
          .help = help,
          .parse = [](Text text, Request& r) { r.*field = parse_flag(word_with(id).name, text); },
          .copy = copies<field>};
}

Word cuda_word() {
  return {
      .id = WordId::cuda,
      .name = "cuda",
      .kind = Word::Kind::text,
      .placeholder = "SPEC",
      .help = "12, 12.9, 12.9.1, latest, '>=12.4,<13' or local",
      .parse = [](Text text, Request& r) { r.cuda = parse_spec(text); },
      .copy = copies<&Request::cuda>,
      .narrows_release = always,
      .asks_machine = [](const Request& r) { return r.names_a_toolkit(); },
      .demands = {.firmness = 0,
                  .describe =
                      [](const Request& r) { return one_if(!r.releases().is_open(), "CUDA " + r.releases().text()); },
                  .give_up = [](Request& r, std::size_t) { r.cuda = VersionRange(); },
                  .spell = [](const Request& r) { return r.releases().is_open() ? "" : r.releases().text(); }}};
}

// Its demands run from the last component to the first, as people name the one that matters most first.
Word components_word() {
  // Incidental components come last, and never stand in the way.
  static constexpr auto typed = [](const Request& r) {
    Strings names;
    for (const auto& component : r.components) {
      if (component.presence != ComponentRequest::Presence::incidental) {
        names.push_back(component.typed);
      }
    }
    return names;
  };
  return {
      .id = WordId::components,
      .name = "components",
      .kind = Word::Kind::list,
      .placeholder = "LIST",
      .help = "such as compiler,cublas,cudnn@9.10; the default is compiler",
      .parse = [](Text text, Request& r) { r.components = parse_components(text); },
      .copy = copies<&Request::components>,
      .narrows_release =
          [](const Request& r) { return std::ranges::any_of(r.components, &ComponentRequest::names_a_release); },
      .demands = {.firmness = 7,
                  .describe =
                      [](const Request& r) {
                        auto names = typed(r);
                        std::ranges::reverse(names);
                        return names;
                      },
                  .give_up =
                      [](Request& r, std::size_t i) {
                        r.components.erase(r.components.begin() + static_cast<std::ptrdiff_t>(typed(r).size() - 1 - i));
                      },
                  .spell =
                      [](const Request& r) {
                        auto names = typed(r);
                        names.erase(std::unique(names.begin(), names.end()),
                                    names.end());  // One item may name several.
                        return join_lists(names);
                      }}};
}

Word arch_word() {
  return {.id = WordId::arch,
          .name = "arch",
          .kind = Word::Kind::list,
          .placeholder = "LIST",
          .help = "GPUs to build for: 90a, sm_121, 8.6+PTX, a100, native, all, all-major",
          .parse = [](Text text, Request& r) { r.arch = ArchList::parse(text); },
          .copy = copies<&Request::arch>,
          .narrows_release = always,
          .asks_machine = [](const Request& r) { return r.arch.keyword == ArchList::Keyword::native; },
          .demands = {.firmness = 5,
                      .describe =
                          [](const Request& r) {
                            return map_to(r.arch.targets,
                                          [](const GpuCode& code) { return "sm_" + code.architecture->name; });
                          },
                      .give_up =
                          [](Request& r, std::size_t i) {
                            r.arch.targets.erase(r.arch.targets.begin() + static_cast<std::ptrdiff_t>(i));
                          },
                      .spell = [](const Request& r) { return replace_all(cmake_list(r.arch.targets), ";", ","); }}};
}

// As in `module load gcc/11.2.1`.
bool is_module_name(std::string_view text) {
  const auto parts = split_exactly(text, '/');
  return parts.size() == 2 && starts_with_digit(parts[1]) && !parts[0].empty() && Compiler::try_parse(text);
}

void parse_host_compiler(Text text, Request& request) {
  if (is_auto(text)) {
    request.from_machine.compiler = true;
  } else if (is_path(text) && !is_module_name(text)) {
    request.from_machine.compiler_path = text;
  } else {
    request.compilers = {Compiler::parse(text)};
  }
}

Word host_compiler_word() {
  return {
      .id = WordId::host_compiler,
      .name = "host-compiler",
      .kind = Word::Kind::text,
      .placeholder = "NAME",
      .help = "gcc-12, clang-16, msvc-19.44, auto or a path",
      .parse = parse_host_compiler,
      .copy =
          [](const Request& from, Request& to) {
            to.compilers = from.compilers;
            to.from_machine.compiler = from.from_machine.compiler;
            to.from_machine.compiler_path = from.from_machine.compiler_path;
          },
      .narrows_release = always,
      .asks_machine = [](const Request& r) { return r.from_machine.compiler || !r.from_machine.compiler_path.empty(); },
      .demands = {.firmness = 1,
                  .describe =
                      [](const Request& r) {
                        return one_if(!r.compilers.empty(),
                                      join(map_to(r.compilers, std::mem_fn(&Compiler::title)), " or "));
                      },
                  .give_up = [](Request& r, std::size_t) { r.compilers.clear(); },
                  .spell =
                      [](const Request& r) { return join(map_to(r.compilers, std::mem_fn(&Compiler::word)), " "); }}};
}

void parse_standard(Text text, Request& request) {
  const auto lowered = lower(text);
  Text number = lowered;
  if (!take_prefix(number, "c++")) {
    take_prefix(number, "gnu++");
  }
  request.standard = number.size() == 2 ? static_cast<int>(parse_number(number).value_or(0)) : 0;
  if (compiler_facts().standard(request.standard) == nullptr) {
    const auto years = map_to(compiler_facts().standards, [](const auto& row) { return std::to_string(row.year); });
    throw Error(Fault::input, quote(text) + " is not a C++ standard that nvcc knows",
                "write one of " + join(years, ", "));
  }
}

Word standard_word() {
  return {.id = WordId::standard,
          .name = "std",
          .kind = Word::Kind::text,
          .placeholder = "N",
          .help = "the C++ standard: 11, 14, 17, 20 or 23",
          .parse = parse_standard,
          .copy = copies<&Request::standard>,
          .narrows_release = always,
          .demands = {
              .firmness = 2,
              .describe = [](const Request& r) { return one_if(r.standard != 0, fmt::format("C++{}", r.standard)); },
              .give_up = [](Request& r, std::size_t) { r.standard = 0; },
              .spell = [](const Request& r) { return r.standard == 0 ? "" : std::to_string(r.standard); }}};
}

constexpr std::uint32_t oldest_jetson_driver = 28;

void parse_driver(Text text, Request& request) {
  if (is_auto(text)) {
    request.from_machine.driver = true;
    return;
  }
  const auto lowered = lower(text);
  Text number = lowered;
  take_prefix(number, "r");
  request.driver = Version::try_parse(number);
  if (!request.driver || (*request.driver)[0] < oldest_jetson_driver) {
    throw not_a_driver(text);
  }
}

Word driver_word() {
  return {.id = WordId::driver,
          .name = "driver",
          .kind = Word::Kind::text,
          .placeholder = "VERSION",
          .help = "the driver to run on: 535.104.05, 580 or auto",
          .parse = parse_driver,
          .copy =
              [](const Request& from, Request& to) {
                to.driver = from.driver;
                to.from_machine.driver = from.from_machine.driver;
              },
          .narrows_release = always,
          .asks_machine = [](const Request& r) { return r.from_machine.driver; },
          .demands = {.firmness = 3,
                      .describe =
                          [](const Request& r) {
                            return one_if(r.driver.has_value(), "driver " + spell_version(r.driver, false));
                          },
                      .give_up = [](Request& r, std::size_t) { r.driver.reset(); },
                      .spell = [](const Request& r) { return spell_version(r.driver, r.from_machine.driver); }}};
}

void parse_glibc(Text text, Request& request) {
  if (is_auto(text)) {
    request.from_machine.glibc = true;
    return;
  }
  request.glibc = Version::try_parse(text);
  if (!request.glibc || (*request.glibc)[0] != 2 || request.glibc->size() < 2) {
    throw Error(Fault::input, quote(text) + " is not a glibc version", "write it as 2.28, or auto");
  }
}

Word glibc_word() {
  return {.id = WordId::glibc,
          .name = "glibc",
          .kind = Word::Kind::text,
          .placeholder = "VERSION",
          .help = "the glibc to run on: 2.17 or auto",
          .parse = parse_glibc,
          .copy =
              [](const Request& from, Request& to) {
                to.glibc = from.glibc;
                to.from_machine.glibc = from.from_machine.glibc;
              },
          .narrows_release = always,
          .asks_machine = [](const Request& r) { return r.from_machine.glibc; },
          .demands = {.firmness = 4,
                      .describe =
                          [](const Request& r) {
                            return one_if(r.glibc.has_value(), "glibc " + spell_version(r.glibc, false));
                          },
                      .give_up = [](Request& r, std::size_t) { r.glibc.reset(); },
                      .spell = [](const Request& r) { return spell_version(r.glibc, r.from_machine.glibc); }}};
}

void parse_pick(Text text, Request& request) {
  request.oldest = lower(text) == "oldest";
  if (!request.oldest && lower(text) != "newest") {
    throw Error(Fault::input, "pick cannot be " + quote(text), "write newest or oldest");
  }
}

Word pick_word() {
  return {.id = WordId::pick,
          .name = "pick",
          .kind = Word::Kind::text,
          .placeholder = "WHICH",
          .help = "newest (the default) or oldest of the releases that fit",
          .parse = parse_pick,
          .copy = copies<&Request::oldest>,
          .narrows_release = always};
}

// The first platform has every release and nearly every component, so it stands for no demand at all. Windows stays
// for as long as MSVC does, or giving it up would make a conflict of its own.
void give_up_platform(Request& request, std::size_t /*demand*/) {
  if (request.compilers.empty() || platforms().front().takes_compiler(request.compilers.front().family)) {
    request.platform = platforms().front().name;
  }
}

Word platform_word() {
  return {.id = WordId::platform,
          .name = "platform",
          .kind = Word::Kind::text,
          .placeholder = "NAME",
          .help = "linux-x86_64, linux-sbsa, windows-x86_64...; the default is this machine",
          .parse = [](Text text, Request& r) { r.platform = platform_name(text); },
          .copy = copies<&Request::platform>,
          .narrows_release = always,
          .demands = {
              .firmness = 9,
              .describe = [](const Request& r) { return one_if(r.platform != platforms().front().name, r.platform); },
              .give_up = give_up_platform,
              .spell = [](const Request& r) { return r.platform; }}};
}

void parse_platforms(Text text, Request& request) {
  for (const auto& spelling : split(text, ",; \t\r\n")) {
    add_once(request.platforms, platform_name(spelling));
  }
  if (request.platforms.empty()) {
    throw Error(Fault::input, quote(text) + " names no platform", "write, for example, linux-x86_64,linux-sbsa");
  }
}

Word platforms_word() {
  return {.id = WordId::platforms,
          .name = "platforms",
          .kind = Word::Kind::list,
          .placeholder = "LIST",
          .help = "the platforms to cover",
          .parse = parse_platforms,
          .copy = copies<&Request::platforms>};
}

Word target_word() {
  return {.id = WordId::target,
          .name = "target",
          .kind = Word::Kind::text,
          .placeholder = "NAME",
          .help = "a second platform to cross-compile for",
          .parse = [](Text text, Request& r) { r.target = platform_name(text); },
          .copy = copies<&Request::target>,
          .narrows_release = always,
          .demands = {.firmness = 8,
                      .describe = [](const Request& r) { return one_if(!r.target.empty(), "target " + r.target); },
                      .give_up = [](Request& r, std::size_t) { r.target.clear(); },
                      .spell = [](const Request& r) { return r.target; }}};
}

Word compat_word() {
  auto word = flag<&Request::compat, WordId::compat>(
      "compat", "add the forward-compatibility driver, which is used if the host's is older");
  word.demands = {.firmness = 6,
                  .describe = [](const Request& r) { return one_if(r.compat, "--compat"); },
                  .give_up = [](Request& r, std::size_t) { r.compat = false; },
                  .spell = [](const Request& r) { return std::string(r.compat ? "true" : ""); }};
  return word;
}

void parse_source(Text text, Request& request) {
  request.forbids_wheels = lower(text) == "redist";
  if (!request.forbids_wheels && !is_auto(text)) {
    throw Error(Fault::input, "source cannot be " + quote(text), "write auto or redist");
  }
}

Word source_word() {
  return {.id = WordId::source,
          .name = "source",
          .kind = Word::Kind::text,
          .placeholder = "WHICH",
          .help = "auto (the default), or redist to take no wheels",
          .parse = parse_source,
          .copy = copies<&Request::forbids_wheels>};
}

void parse_without(Text text, Request& request) {
  request.without = parse_components(text);
  for (const auto& one : request.without) {
    const auto& facts = component_facts();
    if (one.library == nullptr && facts.component(one.name) == nullptr && facts.group(one.name) == nullptr) {
      throw unknown_component(one.typed);
    }
    if (!one.pin.is_open() || one.static_libraries == StaticLibraries::required) {
      throw Error(Fault::input, "without takes whole components, and not " + quote(one.typed),
                  "write " + short_name(one.name) + "; no-static leaves out static libraries");
    }
  }
}

Word without_word() {
  return {
      .id = WordId::without,
      .name = "without",
      .kind = Word::Kind::list,
      .placeholder = "LIST",
      .help = "leave these out of a group, or of what --for finds",
      .parse = parse_without,
      .copy = copies<&Request::without>,
      .demands = {
          .firmness = 0,
          .describe =
              [](const Request& r) {
                return map_to(r.without, [](const ComponentRequest& one) { return "--without " + one.typed; });
              },
          .give_up = [](Request& r,
                        std::size_t i) { r.without.erase(r.without.begin() + static_cast<std::ptrdiff_t>(i)); },
          .spell =
              [](const Request& r) { return join(map_to(r.without, std::mem_fn(&ComponentRequest::typed)), ","); }}};
}

// `static` and `no-static` set the same thing, each the other way round.
template <WordId id>
Word static_word(const char* name, const char* help) {
  const auto parse = [](Text text, Request& request) {
    const bool is_wanted = parse_flag(word_with(id).name, text) == (id == WordId::static_libraries);
    const auto wanted = is_wanted ? StaticLibraries::required : StaticLibraries::no;
    if (request.static_libraries.value_or(wanted) != wanted) {
      throw Error(Fault::input, "static and no-static contradict each other", "keep one of them");
    }
    request.static_libraries = wanted;
  };
  return {.id = id,
          .name = name,
          .kind = Word::Kind::flag,
          .help = help,
          .parse = parse,
          .copy = copies<&Request::static_libraries>};
}

}  // namespace

const std::vector<Word>& vocabulary() {
  static const std::vector<Word> words{
      cuda_word(),
      components_word(),
      without_word(),
      arch_word(),
      host_compiler_word(),
      flag<&Request::allow_unsupported_compiler, WordId::allow_unsupported_compiler>(
          "allow-unsupported-compiler", "turn off the host compiler check, in cudaup and in nvcc"),
      flag<&Request::fetch_compiler, WordId::fetch_compiler>(
          "fetch-compiler", "on Linux, install the host compiler too, where this machine has none that fits"),
      standard_word(),
      driver_word(),
      glibc_word(),
      pick_word(),
      platform_word(),
      platforms_word(),
      target_word(),
      static_word<WordId::static_libraries>("static",
                                            "add the static form of every library; -c cublas-static adds one"),
      static_word<WordId::no_static>("no-static", "leave out the static libraries that `all` and -dev packages hold"),
      flag<&Request::runtime_only, WordId::runtime_only>("runtime-only", "keep only shared libraries and licences"),
      flag<&Request::link_only, WordId::link_only>(
          "link-only", "of libraries, keep only headers and link stubs; for machines that only build"),
      source_word(),
      flag<&Request::library_path, WordId::library_path>("library-path",
                                                         "set LD_LIBRARY_PATH; --library-path=false leaves it alone"),
      compat_word(),
  };
  return words;
}

Error not_a_driver(std::string_view text) {
  return {Fault::input, quote(text) + " is not a driver version",
          "write the \"Driver Version\" that nvidia-smi shows, such as 535.104.05 or 580, or auto"};
}

const Word& word_with(WordId id) {
  return vocabulary().at(static_cast<std::size_t>(id));
}

const Word* find_word(std::string_view spelling) {
  const auto name = folded_key(spelling);
  return find_first(vocabulary(), [&](const Word& word) { return word.name == name; });
}

}  // namespace cudaup
