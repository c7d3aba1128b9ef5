#include "resolve/request_text.hpp"

#include <fmt/format.h>

namespace cudaup {
namespace {

constexpr std::uint32_t oldest_driver = 100;  // but for a Jetson's

// The compiler and cudart always keep their static libraries, so only runtime-only takes those away.
void require_room_for_static(const Request& request) {
  if (request.runtime_only && request.static_libraries == StaticLibraries::required) {
    throw Error(Fault::input, "static and runtime-only do not go together", "drop one of them");
  }
  for (const auto& one : request.components) {
    const bool is_left_out =
        request.runtime_only || (request.static_libraries == StaticLibraries::no && one.name != "cuda_cudart");
    if (one.static_libraries == StaticLibraries::required && is_left_out) {
      const auto* filter = request.runtime_only ? "--runtime-only" : "--no-static";
      throw Error(Fault::unsatisfiable,
                  fmt::format("{} names static libraries, which {} leaves out", one.typed, filter),
                  fmt::format("drop {}, or write {}", filter, short_name(one.name)));
    }
  }
}

void require_none_named_and_left_out(const Request& request) {
  for (const auto& one : request.components) {
    if (one.is_required() && !one.name.empty() && request.leaves_out(one.name)) {
      throw Error(
          Fault::input,
          fmt::format("{} cannot be left out, as {}", one.typed, one.why.empty() ? "the components name it" : one.why),
          "take it out of `without`" + std::string(one.why.empty() ? ", or out of the components" : ""));
    }
  }
}

}  // namespace

Request parse_words(const Words& words) {
  Request request;
  for (const auto& word : vocabulary()) {
    if (const auto given = words.find(word.name); given != words.end()) {
      word.parse(trim(given->second), request);
    }
  }
  return request;
}

void finish_request(Request& request, const std::string& platform) {
  if (request.platform.empty()) {
    request.platform = platform_name(platform);
  }
  if (request.link_only && request.runtime_only) {
    throw Error(Fault::input, "link-only and runtime-only do not go together",
                "one is for building and the other for running; drop one, or turn it off with =false");
  }
  require_room_for_static(request);
  require_none_named_and_left_out(request);
  std::erase_if(request.components, [&](const ComponentRequest& one) { return request.leaves_out(one.name); });
  if (std::ranges::all_of(request.components, [](const ComponentRequest& one) { return one.name.empty(); })) {
    request.use_default_components();
  }
  if (request.target == request.platform) {
    request.target.clear();
  }
  if (request.driver && (*request.driver)[0] < oldest_driver && !request.is_for_jetson()) {
    throw not_a_driver(request.driver->text());
  }
}

Request parse_request(const Words& words, const std::string& platform) {
  auto request = parse_words(words);
  finish_request(request, platform);
  return request;
}

void check_word(const std::string& name, const std::string& value) {
  const auto* word = find_word(name);
  if (word == nullptr || word->name != name) {
    throw Error(Fault::input, "a request has no option " + quote(name), "a newer cudaup may know it");
  }
  Request request;
  word->parse(trim(value), request);
  if (!request.from_machine.compiler_path.empty()) {
    throw Error(Fault::input, "a file may not name a compiler by its path, as cudaup would run it",
                "write a name such as gcc-12, or give the path with --host-compiler");
  }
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
