#include "activate/formats.hpp"

#include <fmt/format.h>

#include "activate/shells.hpp"
#include "host/machine.hpp"

namespace cudaup {
namespace {

using enum Change::Kind;

std::string escaped(const std::string& text, std::string_view special) {
  std::string result;
  for (const char letter : text) {
    result += letter == '\n' ? "\\n" : (contains(special, letter) ? "\\" : "") + std::string(1, letter);
  }
  return result;
}

std::string in_quotes(const std::string& text, std::string_view also_special = "") {
  return '"' + escaped(text, "\\\"" + std::string(also_special)) + '"';
}

std::string dotenv(const Assignments& values) {
  std::string text;
  for (const auto& [name, value] : values) {
    // Bare where it can be, as `docker --env-file` knows no quotes.
    const auto plain = value.value_or("");
    const bool fits_single_quotes = plain.find_first_of("'\n\\") == std::string::npos;
    if (name != "CUDAUP_ACTIVE") {
      text += name + "=" +
              (plain.empty()        ? ""
               : fits_single_quotes ? shell_word(plain)
                                    : in_quotes(plain, "$`")) +
              "\n";
    }
  }
  return text;
}

std::string json(const Assignments& values) {
  Json object = Json::object();
  for (const auto& [name, value] : values) {
    if (value) {
      object[name] = *value;
    }
  }
  return pretty(object);
}

std::string dockerfile(const Activation& activation) {
  std::string text;
  for (const auto& change : activation.changes) {
    const auto separator = change.separator(activation.platform->is_windows());
    auto value = in_quotes(join(change.values, separator), "$");
    if (change.kind != set && change.kind != unset) {
      value.insert(value.size() - 1, change.name == "PATH" ? separator + "${PATH}"
                                                           : fmt::format("${{{0}:+{1}${0}}}", change.name, separator));
    }
    text += change.kind == unset ? "" : fmt::format("ENV {}={}\n", change.name, value);
  }
  // For NVIDIA's container runtime, which then mounts the driver. Any driver of the major will do.
  return text + fmt::format(
                    "ENV CUDA_VERSION=\"{}\"\nENV NVIDIA_VISIBLE_DEVICES=\"all\"\n"
                    "ENV NVIDIA_DRIVER_CAPABILITIES=\"compute,utility\"\nENV NVIDIA_REQUIRE_CUDA=\"cuda>={}.0\"\n",
                    activation.release.text(), activation.release[0]);
}

std::string modulefile(const Activation& activation) {
  for (const auto& change : activation.changes) {
    if (change.kind != set && join(change.values, "").find_first_of("\"\\") != std::string::npos) {
      throw Error(Fault::input,
                  "Lmod would read the double quote or backslash in " + quote(change.values.front()) + " as code",
                  "install the toolkit into a folder without one");
    }
  }
  // Lmod reads the file as Latin-1, so it is kept to ASCII. Tcl knows all of JSON's escapes.
  const auto word = [](const std::string& text) { return escaped(Json(text).dump(-1, ' ', true), "$[]{}"); };
  auto text = fmt::format("#%Module1.0\nmodule-whatis \"CUDA {}\"\nconflict cuda\n", activation.release.text());
  for (const auto& change : activation.changes) {
    if (change.kind == set) {
      text += fmt::format("setenv {} {}\n", change.name, word(change.values.front()));
    } else if (change.kind == unset) {
      text += fmt::format("unsetenv {}\n", change.name);
    } else {
      std::for_each(change.values.rbegin(), change.values.rend(), [&](const std::string& value) {
        text += fmt::format("prepend-path {}{} {}\n",
                            change.kind == prepend ? "" : "-d \"" + change.separator(false) + "\" ", change.name,
                            word(value));
      });
    }
  }
  return text;
}

std::string cmake(const Activation& activation) {
  std::string text;
  const auto path = [](const std::string& value) { return replace_all(value, "\\", "/"); };
  const auto cache = [&](const char* name, const std::string& value, const char* type) {
    text +=
        value.empty() ? "" : fmt::format("set({} {} CACHE {} \"Set by cudaup\")\n", name, in_quotes(value, "$"), type);
  };
  const auto host_compiler = activation.value("CUDAHOSTCXX");
  if (const auto* target = activation.target) {
    const auto cxx = host_compiler.empty() ? target->triple + "-g++" : host_compiler;
    text += fmt::format("set(CMAKE_SYSTEM_NAME Linux)\nset(CMAKE_SYSTEM_PROCESSOR {})\n", target->processor);
    cache("CMAKE_C_COMPILER", replace_all(replace_all(cxx, "clang++", "clang"), "g++", "gcc"), "FILEPATH");
    cache("CMAKE_CXX_COMPILER", cxx, "FILEPATH");
    cache("CMAKE_CUDA_HOST_COMPILER", cxx, "FILEPATH");
    // Older CMake knows only targets/aarch64-linux by itself.
    cache("CUDAToolkit_TARGET_DIR", activation.root + "/targets/" + target->target_dir, "PATH");
  } else {
    cache("CMAKE_CUDA_HOST_COMPILER", path(host_compiler), "FILEPATH");
    cache("CMAKE_CXX_COMPILER", activation.value("CXX"), "FILEPATH");
    cache("CMAKE_C_COMPILER", activation.value("CC"), "FILEPATH");
  }
  cache("CUDAToolkit_ROOT", path(activation.root), "PATH");
  cache("CMAKE_CUDA_COMPILER", path(activation.value("CUDACXX")), "FILEPATH");
  cache("CMAKE_CUDA_ARCHITECTURES", activation.value("CUDAARCHS"), "STRING");
  if (activation.value("NVCC_PREPEND_FLAGS").find("-allow-unsupported-compiler") != std::string::npos) {
    text += "set(CMAKE_CUDA_FLAGS_INIT -allow-unsupported-compiler)\n";
  }
  if (activation.platform->is_windows()) {
    text += fmt::format(
        "if(CMAKE_GENERATOR MATCHES \"^Visual Studio\" AND NOT CMAKE_GENERATOR_TOOLSET)\n"
        "  set(CMAKE_GENERATOR_TOOLSET {})\nendif()\n",
        in_quotes("cuda=" + path(activation.root), "$"));
  } else if (activation.target == nullptr) {
    text += fmt::format("list(APPEND CMAKE_BUILD_RPATH {})\n", in_quotes(activation.library_dir, "$"));
  }
  return text;
}

std::string bazelrc(const Activation& activation, const os::Environment& result) {
  std::string text;
  const auto option = [&](const char* command, const char* flag, const std::string& name, const std::string& value) {
    text +=
        value.empty() ? "" : fmt::format("{} {}\n", command, in_quotes(fmt::format("--{}={}={}", flag, name, value)));
  };
  for (const auto& change : activation.changes) {
    const auto value = value_of(result, os::variable_key(change.name));
    option("common", "repo_env", change.name, value);
    option("build", "action_env", change.name, value);
  }
  // Hermetic builds, as of XLA and JAX, take a local toolkit from these.
  option("common", "repo_env", "LOCAL_CUDA_PATH", activation.root);
  option("common", "repo_env", "HERMETIC_CUDA_VERSION", activation.release.text());
  for (const auto& [product, name] : {std::pair{"cudnn", "CUDNN"}, {"nccl", "NCCL"}, {"nvshmem", "NVSHMEM"}}) {
    auto numbers = split(value_of(activation.library_versions, product), ".");
    numbers.resize(std::min<std::size_t>(numbers.size(), 3));
    option("common", "repo_env", fmt::format("LOCAL_{}_PATH", name), numbers.empty() ? "" : activation.root);
    option("common", "repo_env", fmt::format("HERMETIC_{}_VERSION", name), join(numbers, "."));
    text +=
        numbers.empty()
            ? fmt::format("# JAX also needs {0}, which Bazel downloads unless the toolkit has it: -c {0}\n", product)
            : "";
  }
  // rules_ml_toolchain knows no family targets, and the plain one runs on at least the same GPUs.
  const auto capability = [](const GpuCode& target) {
    std::string_view name = target.architecture->name;
    take_suffix(name, "f");
    return (target.ptx ? "compute_" : "sm_") + std::string(name);
  };

  option("common", "repo_env", "HERMETIC_CUDA_COMPUTE_CAPABILITIES", join(map_to(activation.code, capability), ","));
  return text;
}

}  // namespace

Strings format_names() {
  auto names = shell_names();
  names.insert(names.end(), {"github", "dockerfile", "dotenv", "bazelrc", "cmake", "modulefile", "json"});
  return names;
}

std::string render(const std::string& format, const Activation& activation, const os::Environment& environment) {
  if (format == "dockerfile") {
    return dockerfile(activation);
  }
  if (format == "modulefile") {
    return modulefile(activation);
  }
  if (format == "cmake") {
    return cmake(activation);
  }
  const auto result = switched(environment, activation);
  if (format == "bazelrc") {
    return bazelrc(activation, result);
  }
  const auto values = assignments(environment, result, &activation);
  return format == "dotenv" ? dotenv(values) : format == "json" ? json(values) : shell_script(format, values);
}

}  // namespace cudaup
