#include "resolve/gpu_name.hpp"

namespace cudaup {
namespace {

std::string with_numbers_masked(std::string_view word) {
  std::string masked;
  for (const char letter : word) {
    if (!contains(digits, letter)) {
      masked += letter;
    } else if (!masked.ends_with('#')) {
      masked += '#';
    }
  }
  return masked;
}

// With its brand, then without.
Strings keys_of(std::string_view name) {
  const auto& facts = gpu_facts();
  std::string branded;
  std::string bare;
  for (const auto& word : split(lower(name), " \t-_()")) {
    // A number with a letter is the model where none has come yet, as in "RTX 2000E" beside "H20-3e".
    const bool has_model = bare.find_first_of(digits) != std::string::npos || bare.size() > 3;
    if (contains(facts.trims, word) ||
        (has_model && word.size() < 9 && contains(facts.trims, with_numbers_masked(word)))) {
      continue;
    }
    std::string_view model = word;
    while (model.size() > 5 && (take_suffix(model, "ti") || take_suffix(model, "super"))) {
    }
    branded += model;
    bare += contains(facts.brands, word) ? "" : model;
  }
  return {branded, bare, bare.size() == 4 && parse_number(bare) ? "rtx" + bare : ""};
}

}  // namespace

const GpuFacts::Row* find_gpu(std::string_view name) {
  for (const auto& key : keys_of(name)) {
    if (const auto* row =
            find_first(gpu_facts().gpus, [&](const GpuFacts::Row& one) { return contains(one.names, key); })) {
      return row;
    }
  }
  return nullptr;
}

std::string gpus_sharing(std::string_view name) {
  return value_of(gpu_facts().ambiguous, keys_of(name)[1]);
}

}  // namespace cudaup
