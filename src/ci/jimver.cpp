#include "ci/jimver.hpp"

#include "catalog/jimver.hpp"

namespace cudaup {
namespace {

std::string take(RawInputs& inputs, const std::string& name) {
  auto entry = inputs.extract(name);
  return entry ? std::move(entry.mapped()) : "";
}

Strings take_list(RawInputs& inputs, const std::string& name) {
  const auto text = take(inputs, name);
  try {
    return text.empty() ? Strings{} : parse_json(text).get<Strings>();
  } catch (const std::exception&) {
    throw Error(Fault::input, name + " is not a JSON array of names", R"(write it as '["nvcc", "cudart"]')");
  }
}

Strings components_for(const Strings& packages, bool on_windows, Reporter& reporter) {
  const auto& facts = jimver_facts();
  Strings components;
  for (const auto& package : packages) {
    const auto name = replace_all(lower(package), "-", "_");
    if (contains(facts.left_out, name) || (!on_windows && contains(facts.only_on_windows, name))) {
      reporter.warn("the sub-package " + quote(package) + " is not part of a toolkit here, and is left out");
    } else {
      components.push_back(facts.renamed.contains(name) ? facts.renamed.at(name) : package);
    }
  }
  return components;
}

}  // namespace

RawInputs from_jimver(RawInputs inputs, bool on_windows, Reporter& reporter) {
  if (const auto method = take(inputs, "method"); !method.empty() && method != "local" && method != "network") {
    throw Error(Fault::input, "method cannot be " + quote(method), "write local or network; they now mean the same");
  }
  // These steer an installer, a log and a cache that there are none of here.
  take(inputs, "linux-local-args");
  take(inputs, "log-file-suffix");
  take(inputs, "use-local-cache");

  auto packages = take_list(inputs, "sub-packages");
  const auto libraries = take_list(inputs, "non-cuda-sub-packages");
  const bool wants_all = packages.empty();
  if (!on_windows) {
    append(packages, libraries);
  }
  if (wants_all) {
    packages.insert(packages.begin(), "all");
  }
  inputs["components"] = join(components_for(packages, on_windows, reporter), ",");
  inputs["cache"] = take(inputs, "use-github-cache");
  inputs["register-visual-studio"] = wants_all || contains(packages, "visual_studio_integration") ? "true" : "false";
  std::erase_if(inputs, [](const auto& input) { return input.second.empty(); });
  return inputs;
}

Activation as_jimver_activates(Activation activation) {
  std::erase_if(activation.changes, [](const Change& change) {
    return change.name != "PATH" && change.name != "LD_LIBRARY_PATH" && change.name != "CUDA_PATH";
  });
  const auto name = versioned_path_variable(activation.release);
  activation.changes.push_back({Change::Kind::set, name, {activation.root}});
  activation.changes.push_back({Change::Kind::set, "CUDA_PATH_VX_Y", {name}});
  return activation;
}

}  // namespace cudaup
