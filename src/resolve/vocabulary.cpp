#include "resolve/vocabulary.hpp"

#include <fmt/format.h>

#include <functional>

#include "catalog/compilers.hpp"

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

Word flag(const char* name, const char* help, void (*parse)(Text, Request&)) {
  return {.name = name, .kind = Word::Kind::flag, .help = help, .parse = parse};
}

Word cuda_word() {
  return {
      .name = "cuda",
      .kind = Word::Kind::text,
      .placeholder = "SPEC",
      .help = "12, 12.9, 12.9.1, latest, '>=12.4,<13' or local",
      .parse = [](Text text, Request& r) { r.cuda = parse_spec(text); },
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
  static constexpr auto typed = [](const Request& r) {
    return map_to(r.components, [](const ComponentRequest& component) { return component.typed; });
  };
  return {.name = "components",
          .kind = Word::Kind::list,
          .placeholder = "LIST",
          .help = "such as compiler,cublas,cudnn@9.10; the default is compiler",
          .parse = [](Text text, Request& r) { r.components = parse_components(text); },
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
                            r.components.erase(r.components.end() - 1 - static_cast<std::ptrdiff_t>(i));
                          },
                      .spell =
                          [](const Request& r) {
                            auto names = typed(r);
                            names.erase(std::unique(names.begin(), names.end()),
                                        names.end());  // One item may name several.
                            return join(names, ",");
                          }}};
}

Word arch_word() {
  return {.name = "arch",
          .kind = Word::Kind::list,
          .placeholder = "LIST",
          .help = "GPUs to build for: 90a, sm_121, 8.6+PTX, a100, native, all, all-major",
          .parse = [](Text text, Request& r) { r.arch = ArchList::parse(text); },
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

void parse_host_compiler(Text text, Request& request) {
  if (is_auto(text)) {
    request.from_machine.compiler = true;
  } else if (is_path(text)) {
    request.from_machine.compiler_path = text;
  } else {
    request.compilers = {Compiler::parse(text)};
  }
}

Word host_compiler_word() {
  return {
      .name = "host-compiler",
      .kind = Word::Kind::text,
      .placeholder = "NAME",
      .help = "gcc-12, clang-16, msvc-19.44, auto or a path",
      .parse = parse_host_compiler,
      .narrows_release = always,
      .asks_machine = [](const Request& r) { return r.from_machine.compiler || !r.from_machine.compiler_path.empty(); },
      .demands = {
          .firmness = 1,
          .describe =
              [](const Request& r) {
                return one_if(!r.compilers.empty(), join(map_to(r.compilers, std::mem_fn(&Compiler::title)), " or "));
              },
          .give_up = [](Request& r, std::size_t) { r.compilers.clear(); },
          .spell = [](const Request& r) { return join(map_to(r.compilers, std::mem_fn(&Compiler::word)), " "); }}};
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
  return {.name = "std",
          .kind = Word::Kind::text,
          .placeholder = "N",
          .help = "the C++ standard: 11, 14, 17, 20 or 23",
          .parse = parse_standard,
          .narrows_release = always,
          .demands = {
              .firmness = 2,
              .describe = [](const Request& r) { return one_if(r.standard != 0, fmt::format("C++{}", r.standard)); },
              .give_up = [](Request& r, std::size_t) { r.standard = 0; },
              .spell = [](const Request& r) { return r.standard == 0 ? "" : std::to_string(r.standard); }}};
}

constexpr std::uint32_t oldest_jetson_driver = 28;
constexpr std::uint32_t oldest_driver = 100;

Error not_a_driver(Text text) {
  return {Fault::input, quote(text) + " is not a driver version",
          "write the \"Driver Version\" that nvidia-smi shows, such as 535.104.05 or 580, or auto"};
}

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
  return {.name = "driver",
          .kind = Word::Kind::text,
          .placeholder = "VERSION",
          .help = "the driver to run on: 535.104.05, 580 or auto",
          .parse = parse_driver,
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
  return {.name = "glibc",
          .kind = Word::Kind::text,
          .placeholder = "VERSION",
          .help = "the glibc to run on: 2.17 or auto",
          .parse = parse_glibc,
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
  return {.name = "pick",
          .kind = Word::Kind::text,
          .placeholder = "WHICH",
          .help = "newest (the default) or oldest of the releases that fit",
          .parse = parse_pick,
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
  return {.name = "platform",
          .kind = Word::Kind::text,
          .placeholder = "NAME",
          .help = "linux-x86_64, linux-sbsa, windows-x86_64...; the default is this machine",
          .parse = [](Text text, Request& r) { r.platform = platform_name(text); },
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
  return {.name = "platforms",
          .kind = Word::Kind::list,
          .placeholder = "LIST",
          .help = "the platforms to cover",
          .parse = parse_platforms};
}

Word target_word() {
  return {.name = "target",
          .kind = Word::Kind::text,
          .placeholder = "NAME",
          .help = "a second platform to cross-compile for",
          .parse = [](Text text, Request& r) { r.target = platform_name(text); },
          .narrows_release = always,
          .demands = {.firmness = 8,
                      .describe = [](const Request& r) { return one_if(!r.target.empty(), "target " + r.target); },
                      .give_up = [](Request& r, std::size_t) { r.target.clear(); },
                      .spell = [](const Request& r) { return r.target; }}};
}

Word compat_word() {
  auto word = flag("compat", "add the forward-compatibility driver, used where it helps",
                   [](Text text, Request& r) { r.compat = parse_flag("compat", text); });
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
  return {.name = "source",
          .kind = Word::Kind::text,
          .placeholder = "WHICH",
          .help = "auto (the default), or redist, which forbids wheels",
          .parse = parse_source};
}

template <Filter filter>
void parse_filter(Text text, Request& request) {
  if (parse_flag(filter_name(filter), text)) {
    request.filter = std::max(request.filter, filter);
  }
}

}  // namespace

const std::vector<Word>& vocabulary() {
  static const std::vector<Word> words{
      cuda_word(),
      components_word(),
      arch_word(),
      host_compiler_word(),
      flag(
          "allow-unsupported-compiler", "lift the compiler check, here and in nvcc",
          [](Text text, Request& r) { r.allow_unsupported_compiler = parse_flag("allow-unsupported-compiler", text); }),
      flag("fetch-compiler", "on Linux, install the host compiler too, where this machine has none that fits",
           [](Text text, Request& r) { r.fetch_compiler = parse_flag("fetch-compiler", text); }),
      standard_word(),
      driver_word(),
      glibc_word(),
      pick_word(),
      platform_word(),
      platforms_word(),
      target_word(),
      flag("no-static", "leave out static libraries, except those that nvcc links", parse_filter<Filter::no_static>),
      flag("runtime-only", "keep only shared libraries and licences", parse_filter<Filter::runtime_only>),
      flag("link-only", "of libraries, keep only headers and link stubs; for machines that only build",
           [](Text text, Request& r) { r.link_only = parse_flag("link-only", text); }),
      source_word(),
      flag("library-path", "set LD_LIBRARY_PATH; --library-path=false leaves it alone",
           [](Text text, Request& r) { r.library_path = parse_flag("library-path", text); }),
      compat_word(),
  };
  return words;
}

const Word* find_word(std::string_view spelling) {
  const auto name = folded_key(spelling);
  return find_first(vocabulary(), [&](const Word& word) { return word.name == name; });
}

Request parse_request(const Words& words, const std::string& platform) {
  Request request;
  if (!words.contains("platform")) {
    request.platform = platform_name(platform);
  }
  for (const auto& word : vocabulary()) {
    if (const auto given = words.find(word.name); given != words.end()) {
      word.parse(trim(given->second), request);
    }
  }
  if (std::ranges::all_of(request.components, [](const ComponentRequest& one) { return one.name.empty(); })) {
    request.use_default_components();
  }
  if (request.link_only && request.filter == Filter::runtime_only) {
    throw Error(Fault::input, "link-only and runtime-only do not go together",
                "one is for building and the other for running; drop one, or turn it off with =false");
  }
  if (request.target == request.platform) {
    request.target.clear();
  }
  if (request.driver && (*request.driver)[0] < oldest_driver && !request.is_for_jetson()) {
    throw not_a_driver(request.driver->text());
  }
  return request;
}

void check_word(const std::string& name, const std::string& value) {
  const auto* word = find_word(name);
  if (word == nullptr || word->name != name) {
    throw Error(Fault::input, "a request has no word " + quote(name), "a newer cudaup may know it");
  }
  Request request;
  word->parse(trim(value), request);
  if (!request.from_machine.compiler_path.empty()) {
    throw Error(Fault::input, "a file may not name a compiler by its path, as cudaup would run it",
                "write a name such as gcc-12, or give the path with --host-compiler");
  }
}

bool narrows_release(const Words& words, const Request& request) {
  return std::ranges::any_of(vocabulary(), [&](const Word& word) {
    return word.narrows_release != nullptr && words.contains(word.name) && word.narrows_release(request);
  });
}

Strings machine_words(const Request& request) {
  Strings names;
  for (const auto& word : vocabulary()) {
    if (word.asks_machine != nullptr && word.asks_machine(request)) {
      names.push_back(word.name);
    }
  }
  return names;
}

std::string as_arguments(const Words& words) {
  Strings arguments;
  for (const auto& word : vocabulary()) {
    const auto found = words.find(word.name);
    if (found == words.end()) {
      continue;
    }
    if (word.kind == Word::Kind::flag) {
      arguments.push_back("--" + word.name + (parse_flag(word.name, found->second) ? "" : "=false"));
    } else {
      const std::string option = word.name == "components" ? "-c " : "--" + word.name + " ";
      arguments.push_back((word.name == "cuda" ? "" : option) + shell_word(found->second));
    }
  }
  for (const auto& path : split(value_of(words, for_key), "\r\n")) {
    arguments.push_back("--for " + shell_word(path));
  }
  return join(arguments, " ");
}

Words respelled(Words words, const Request& request, const Request& changed) {
  for (const auto& word : vocabulary()) {
    const auto spell = word.demands.spell;
    if (spell == nullptr || spell(request) == spell(changed)) {
      continue;
    }
    words[word.name] = spell(changed);
    if (words[word.name].empty()) {
      words.erase(word.name);
    }
  }
  return words;
}

}  // namespace cudaup
