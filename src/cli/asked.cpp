#include "cli/asked.hpp"

#include <fmt/format.h>

#include "host/driver.hpp"
#include "host/machine.hpp"
#include "os/files.hpp"
#include "os/machine.hpp"
#include "store/installed.hpp"

namespace cudaup {
namespace {

// Each gives an empty word where this machine has nothing to say.
std::string native_architectures() {
  Strings numbers;
  for (const auto& gpu : probe_driver().gpus) {
    add_once(numbers, std::to_string(gpu.capability));
  }
  return join(numbers, ",");
}

std::string native_driver() {
  return probe_driver().version ? probe_driver().version->text() : "";
}

std::string native_compilers(Session& session) {
  return join(map_to(session.compilers().all(), [](const HostCompiler& compiler) { return compiler.word(); }), "|");
}

std::string fill_in(Session& session, const std::string& name, const std::string& value) {
  const auto no_driver = [] {
    return probe_driver().trouble.empty() ? "no NVIDIA driver answers" : probe_driver().trouble;
  };
  if (name == "arch") {
    if (auto found = native_architectures(); !found.empty()) {
      return found;
    }
    throw Error(Fault::unsatisfiable, "--arch native needs a GPU, and none was found",
                "name the architectures, such as --arch 80,90")
        .because(probe_driver().version ? "the driver reports no GPU" : no_driver());
  }
  if (name == "host-compiler" && is_path(value)) {
    if (const auto compiler = session.compilers().probe(user_path(value))) {
      return compiler->word();
    }
    throw Error(Fault::input, quote(value) + " is not gcc, clang or MSVC", "give the path of g++, clang++ or cl.exe");
  }
  auto found = name == "driver"  ? native_driver()
               : name == "glibc" ? os::glibc_version().value_or("")
                                 : native_compilers(session);
  if (found.empty() && name != "glibc") {
    session.console.warn(
        fmt::format("--{} auto is ignored, as {}", name, name == "driver" ? no_driver() : "no compiler was found"));
  }
  return found;
}

void complete(Session& session, Asked& asked) {
  auto words = asked.words;
  const auto spec = lower(trim(value_of(words, "cuda")));
  asked.is_local = spec == "local";
  if (spec.find('-') != std::string::npos && release_in_name(spec)) {
    asked.toolkit_name = spec;
  }
  if (asked.names_a_toolkit()) {
    words.erase("cuda");
  }
  for (const auto& name : machine_words(words)) {
    if ((words[name] = fill_in(session, name, words[name])).empty()) {
      words.erase(name);
    }
  }
  asked.request = Request::parse(words, native_platform());
}

}  // namespace

bool Asked::has_wishes() const {
  return any(
      Strings{"cuda", "arch", "host-compiler", "std", "driver", "glibc", "pick", "platform", "target", "components"},
      [&](const std::string& word) { return words.contains(word); });
}

Words words_from_flags(const Arguments& arguments) {
  Words words;
  for (const auto& word : vocabulary()) {
    if (const auto values = arguments.values(word.name); !values.empty()) {
      words[word.name] = word.kind == Word::Kind::list ? join(values, ",") : values.back();
    }
  }
  if (!arguments.operands.empty()) {
    const auto& spec = words["cuda"] = arguments.operands.front();
    if (is_component_name(spec)) {
      throw Error(
          Fault::input, quote(spec) + " is a component, where the CUDA version belongs",
          fmt::format("components go after -c, with commas: cudaup {} 12.9 -c compiler,{}", arguments.command, spec));
    }
  }
  for (const auto& [name, value] : words) {
    if (trim(value).empty()) {
      throw Error(Fault::input, (name == "cuda" ? "the version" : "--" + name) + " is empty",
                  "give it a value, or leave it out");
    }
  }
  return words;
}

bool names_content(const Words& words) {
  return words.contains("components") || words.contains("no-static") || words.contains("runtime-only");
}

Asked gather(Session& session, Sources sources) {
  Asked asked{.flags = words_from_flags(session.arguments)};
  const auto take = [&](const Words& words, const std::string& source) {
    asked.why = asked.why.empty() && words.contains("cuda") ? source : asked.why;
    asked.words.insert(words.begin(), words.end());
  };
  take(asked.flags, "the command line");
  if (const auto spec = sources.project ? os::variable("CUDAUP_CUDA") : std::nullopt) {
    take({{"cuda", *spec}}, "CUDAUP_CUDA");
  }
  std::error_code no_folder;
  if (const auto here = fs::current_path(no_folder);
      sources.project && !no_folder && (asked.project = Project::find(here))) {
    const auto lock_path = asked.project->folder / lock_file;
    asked.lock = Lock::read(lock_path);
    const bool lock_is_current = asked.lock && asked.lock_is_current();
    take(lock_is_current ? asked.lock->request : asked.project->words,
         os::display(lock_is_current ? lock_path : asked.project->cuda_source));
  }
  // A lock speaks for the whole request, whatever this user's default is.
  if (session.home && sources.default_toolkit && !asked.lock) {
    take(session.home->default_words(), "the default, set by `cudaup use`");
  }
  complete(session, asked);
  return asked;
}

Asked gather_for_use(Session& session) {
  const bool is_managed = !session.prefix();
  return gather(session, {.project = is_managed, .default_toolkit = is_managed});
}

Asked asked_with(Session& session, const Words& words) {
  Asked asked{.words = words, .flags = words};
  complete(session, asked);
  return asked;
}

Request request_for_this_machine(Session& session, const Asked& asked) {
  auto words = asked.words;
  const auto is_known = [](const Gpu& gpu) { return architecture_facts().find(gpu.capability) != nullptr; };
  const auto& gpus = probe_driver().gpus;
  words["arch"] = std::all_of(gpus.begin(), gpus.end(), is_known) ? native_architectures() : "";
  words["driver"] = native_driver();
  words["host-compiler"] = native_compilers(session);
  words["glibc"] = os::glibc_version().value_or("");
  std::erase_if(words, [](const auto& word) { return word.second.empty(); });
  session.console.debug("this machine: " + as_arguments(words));
  return Request::parse(words, native_platform());
}

}  // namespace cudaup
