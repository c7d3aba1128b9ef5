#include "request/layer.hpp"

#include <fmt/format.h>

#include "resolve/request_text.hpp"

namespace cudaup {
namespace {

// Whether a higher layer has said the same thing, or its opposite, with another word.
bool is_overruled(WordId word, const Request& own, const Request& higher) {
  switch (word) {
    case WordId::static_libraries:
    case WordId::no_static:
      return higher.static_libraries || (higher.runtime_only && own.static_libraries == StaticLibraries::required);
    case WordId::link_only:
      return own.link_only && higher.runtime_only;
    case WordId::runtime_only:
      return own.runtime_only && higher.link_only;
    default:
      return false;
  }
}

bool is_above(const Layer& merged, WordId word, Rank rank) {
  return merged.names(word) && merged.source_of(word).rank < rank;
}

WordId static_word_of(const Layer& merged) {
  return merged.names(WordId::no_static) ? WordId::no_static : WordId::static_libraries;
}

// Fits components that were given at `rank` to the words of the other layers.
void reconcile(std::vector<ComponentRequest>& components, Rank rank, Layer& merged) {
  auto& request = merged.request;
  const auto static_word = static_word_of(merged);
  for (auto& component : components) {
    if (request.runtime_only && is_above(merged, WordId::runtime_only, rank)) {
      component.static_libraries = StaticLibraries::no;
    }
    if (component.is_required() && component.why.empty() && merged.names(WordId::without) &&
        merged.source_of(WordId::without).rank > rank) {
      std::erase_if(request.without, [&](const ComponentRequest& one) { return one.name == component.name; });
    }
  }
  const auto is_named_static = [](const ComponentRequest& one) {
    return one.static_libraries == StaticLibraries::required;
  };
  if (request.static_libraries == StaticLibraries::no && merged.source_of(static_word).rank > rank &&
      std::ranges::any_of(components, is_named_static)) {
    // The lower `no-static` goes on holding for the rest.
    for (auto* list : {&components, &request.components}) {
      for (auto& component : *list) {
        component.static_libraries = is_named_static(component) ? StaticLibraries::required : StaticLibraries::no;
      }
    }
    request.static_libraries.reset();
    merged.forget(static_word);
  }
}

void add_found(const Layer& inferred, Layer& merged) {
  auto found = inferred.found;
  reconcile(found, Rank::inferred, merged);
  append(merged.request.components, found);
  append(merged.request.claims, inferred.request.claims);
  append(merged.request.bounds, inferred.request.bounds);
  merged.request.expectations.add(inferred.request.expectations);
  append(merged.notes, inferred.notes);
}

}  // namespace

Layer Layer::from(const Words& words, const WordSource& source) {
  Layer layer{parse_words(words), words};
  for (const auto& [name, text] : words) {
    layer.sources[name] = source;
  }
  return layer;
}

void Layer::note_word(WordId word, const std::string& text, const WordSource& source) {
  words[word_with(word).name] = text;
  sources[word_with(word).name] = source;
}

void Layer::forget(WordId word) {
  words.erase(word_with(word).name);
  sources.erase(word_with(word).name);
}

Layer merge(const std::vector<Layer>& layers) {
  Layer merged;
  for (const auto& layer : layers) {
    const auto higher = merged.request;
    for (const auto& [name, text] : layer.words) {
      const auto* word = find_word(name);
      if (merged.words.contains(name) || (word != nullptr && is_overruled(word->id, layer.request, higher))) {
        continue;
      }
      if (word != nullptr) {
        word->copy(layer.request, merged.request);
      }
      merged.words[name] = text;
      merged.sources[name] = layer.sources.at(name);
    }
  }
  if (merged.names(WordId::components)) {
    reconcile(merged.request.components, merged.source_of(WordId::components).rank, merged);
  }
  for (const auto& layer : layers) {
    add_found(layer, merged);
  }
  return merged;
}

}  // namespace cudaup
