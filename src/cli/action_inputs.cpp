#include "cli/action_inputs.hpp"

#include "base/json.hpp"
#include "host/machine.hpp"
#include "resolve/component_list.hpp"

namespace cudaup {
namespace {

Strings json_list(const ActionInputs& inputs, const std::string& name) {
  try {
    return inputs.contains(name) ? parse_json(inputs.at(name)).get<Strings>() : Strings{};
  } catch (const std::exception&) {
    throw Error(Fault::input, name + " is not a JSON array of names", R"(write it as '["nvcc", "cudart"]')");
  }
}

}  // namespace

ActionInputs read_action_inputs() {
  return read_json(os::variable("CUDAUP_INPUTS").value_or("{}"), "CUDAUP_INPUTS", Fault::input, [](const Json& json) {
    ActionInputs inputs;
    for (const auto& [name, value] : json.items()) {
      const auto text = value.is_string() ? value.get<std::string>() : value.is_null() ? "" : value.dump();
      if (!trim(text).empty()) {
        inputs[lower(name)] = trim(text);
      }
    }
    return inputs;
  });
}

ActionInputs from_jimver(const ActionInputs& inputs, bool on_windows, Reporter& reporter) {
  if (const auto method = value_of(inputs, "method"); !method.empty() && method != "local" && method != "network") {
    throw Error(Fault::input, "method cannot be " + quote(method), "write local or network; they now mean the same");
  }
  json_list(inputs, "linux-local-args");
  auto packages = json_list(inputs, "sub-packages");
  const bool wants_all = packages.empty();
  if (const auto more = json_list(inputs, "non-cuda-sub-packages"); !wants_all && !on_windows) {
    packages.insert(packages.end(), more.begin(), more.end());
  }
  Strings components = wants_all ? Strings{"all"} : Strings{};
  for (const auto& package : packages) {
    const auto name = replace_all(lower(package), "-", "_");
    if (contains(Strings{"display.driver", "drivers", "samples", "occupancy_calculator", "toolkit_config_common"},
                 name) ||
        (!on_windows && name == "visual_studio_integration")) {
      reporter.warn("the sub-package " + quote(package) + " is not part of a toolkit here, and is left out");
    } else {
      components.push_back(name == "runtime" ? "libraries" : package);  // apt's cuda-runtime is all the libraries.
    }
  }
  ActionInputs result = inputs;
  result["components"] = join(components, ",");
  result["cache"] = inputs.contains("use-github-cache") ? inputs.at("use-github-cache") : "true";
  if (on_windows && (wants_all || contains(packages, "visual_studio_integration"))) {
    result["register-visual-studio"] = "true";
  }
  std::erase_if(result, [](const auto& input) { return input.second.empty(); });
  return result;
}

void add_as_arguments(const ActionInputs& inputs, Arguments& arguments) {
  arguments.operands.clear();
  for (const auto& [name, value] : inputs) {
    if (name == "cuda") {
      arguments.operands = {value};
    } else {
      arguments.options[name] = name == "map" ? split(value, ", \r\n") : Strings{value};
    }
  }
}

}  // namespace cudaup
