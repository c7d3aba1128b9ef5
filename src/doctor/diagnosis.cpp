#include "doctor/diagnosis.hpp"

#include <fmt/format.h>

#include "activate/switching.hpp"
#include "base/embedded.hpp"
#include "catalog/system.hpp"
#include "host/machine.hpp"
#include "os/files.hpp"

namespace cudaup {
namespace {

bool is_same(const Path& a, const Path& b) {
  std::error_code absent;
  return fs::equivalent(a, b, absent);
}

void check_loader_path(const Activation& activation, const os::Environment& environment, FindingList& findings) {
  const auto folders = split(value_of(environment, "LD_LIBRARY_PATH"), ":");
  const auto own = os::list_folder(activation.library_dir);
  bool is_ahead = true;
  for (const auto& folder : folders) {
    auto rest = folders;
    std::erase(rest, folder);
    const auto fix = rest.empty() ? "unset LD_LIBRARY_PATH" : "export LD_LIBRARY_PATH=" + shell_word(join(rest, ":"));
    std::error_code unreadable;
    const auto names = fs::is_directory(folder, unreadable) ? os::list_folder(folder) : Strings{};
    const auto* shadow = find_first(
        names, [&](const std::string& name) { return matches_glob(name, "lib*.so.*") && contains(own, name); });
    if (const auto name = (Path(folder) / "").parent_path().filename(); name == "stubs" || name == "stub-driver") {
      findings.push_back(
          {true, "stub libraries are on LD_LIBRARY_PATH, in " + folder + ": programs fail with error 34", fix});
    } else if (is_under(folder, activation.root)) {
      is_ahead = false;
    } else if (is_ahead && shadow != nullptr) {
      findings.push_back(
          {true, fmt::format("{} in {} shadows the toolkit's on LD_LIBRARY_PATH", *shadow, folder), fix});
    } else if (contains(names, "libcuda.so.1") && name.string().starts_with("compat")) {
      findings.push_back({false,
                          "a forward-compatibility driver is on LD_LIBRARY_PATH, in " + folder +
                              ": over a newer driver it gives error 803",
                          fix});
    }
  }
}

std::string explain_cuda_error(const std::string& output) {
  const auto& meanings = system_facts().runtime_errors;
  const auto words = split(output, " :\n");
  const auto found = words.size() > 1 && words[0] == "error" ? meanings.find(words[1]) : meanings.end();
  return found == meanings.end() ? "" : " (" + found->second + ")";
}

std::string first_error(const std::string& output) {
  const auto lines = split(output, "\r\n");
  const auto* error = find_first(lines, [](const std::string& line) {
    return lower(line).find("error") != std::string::npos || line.find("fatal") != std::string::npos;
  });
  return error != nullptr ? *error : lines.empty() ? "it printed nothing" : lines.back();
}

const Architecture* architecture_of(const Gpu& gpu, const Version& release) {
  const auto* known = architecture_facts().find(gpu.capability);
  return known != nullptr ? architecture_in(*known, release) : nullptr;
}

// `command` builds the kernel as a program.
std::optional<Finding> test_other_links(Strings command, const Activation& activation,
                                        const os::Environment& environment, const Path& scratch) {
  constexpr int seconds = 120;
  const auto failure_of = [&](const Strings& step) {
    const auto result = os::capture(step, environment, seconds);
    return result.exit_code == 0 ? "" : first_error(result.output);
  };
  const auto object = (scratch / (activation.platform->is_windows() ? "kernel.obj" : "kernel.o")).string();
  const auto program = (scratch / os::program_file("other")).string();
  *(std::ranges::find(command, "-o") + 1) = object;
  command.emplace_back("-c");
  auto failure = failure_of(command);
  failure =
      failure.empty()
          ? failure_of({command.front(), "-Wno-deprecated-gpu-targets", "-cudart", "shared", object, "-o", program})
          : failure;
  if (!failure.empty()) {
    return Finding{true, "nvcc cannot link the shared cudart: " + failure, "cudaup verify --repair"};
  }
  const auto words = split(value_of(environment, "CXX"), " ");
  const auto name = words.size() == 1 ? words.front() : "c++";
  const auto cxx = is_path(name) ? Path(name) : os::find_program(name, value_of(environment, "PATH"));
  if (!cxx || !os::status(object) || activation.platform->is_windows() || activation.target != nullptr) {
    return std::nullopt;
  }
  const auto source = scratch / "host.cpp";
  os::write_new_file(
      source,
      "#include <sstream>\nstd::string text() noexcept { std::ostringstream out; out << 1.5; return out.str(); }\n");
  Strings link{cxx->string(), source.string(), object, "-o", program, "-L" + activation.library_dir, "-lcudart"};
  // CMake puts the folder of the host compiler's own C++ library on this line.
  if (const auto host = activation.value("CUDAHOSTCXX"); !host.empty()) {
    const Path library(trim(os::capture({host, "-print-file-name=libstdc++.so"}, environment, seconds).output));
    link.push_back("-L" + (library.is_absolute() ? library.parent_path().string() : activation.library_dir));
  }
  failure = failure_of(link);
  if (!failure.empty()) {
    const auto host = activation.value("CUDAHOSTCXX");
    return Finding{true, "C++ and CUDA do not link together: " + failure,
                   host.empty() ? "unset CXX" : "export CXX=" + shell_word(host)};
  }
  return std::nullopt;
}

}  // namespace

bool is_under(const Path& path, const Path& root) {
  std::error_code absent;
  return !path.empty() && (fs::weakly_canonical(path, absent) / "")
                              .string()
                              .starts_with((fs::weakly_canonical(root, absent) / "").string());
}

FindingList check_environment(const Activation& activation, const os::Environment& environment,
                              const std::string& activate) {
  FindingList findings;
  const auto own_nvcc = activation.value("CUDACXX");
  const auto nvcc = os::find_program("nvcc", value_of(environment, "PATH"));
  if (!own_nvcc.empty() && !nvcc) {
    findings.push_back({false, "nvcc is not on PATH in this shell; `cudaup run` works without that", activate});
  } else if (!own_nvcc.empty() && !is_same(*nvcc, own_nvcc)) {
    findings.push_back({true, "another nvcc comes first on PATH: " + os::display(*nvcc), activate});
  }
  auto names = system_facts().root_variables;
  names.emplace_back("CUDACXX");
  for (const auto& name : names) {
    const auto value = value_of(environment, os::variable_key(name));
    if (value.empty() || is_same(value, activation.value(name))) {
      continue;
    }
    const bool is_wheel = value.find("site-packages") != std::string::npos;
    findings.push_back(
        {true,
         fmt::format("{} is {}, which is {}", name, value,
                     is_wheel ? "a pip wheel: those lack the links and stubs that -lcudart and -lcuda need"
                              : "not this toolkit"),
         activate});
  }
  check_loader_path(activation, environment, findings);
  return findings;
}

FindingList check_link_files(const Activation& activation, const Selection& selection) {
  const auto* cudart = selection.find("cuda_cudart");
  const bool is_for_building = cudart != nullptr ? cudart->contents.headers : selection.find("cuda_nvcc") != nullptr;
  const auto* name = activation.platform->is_windows() ? "cudart.lib" : "libcudart.so";
  if (std::error_code absent; !is_for_building || fs::exists(Path(activation.library_dir) / name, absent)) {
    return {};
  }
  // A distribution's toolkit keeps its libraries with the system's.
  if (!activation.platform->is_windows() && os::names_starting_with(activation.library_dir, {name}).empty() &&
      (activation.root == "/usr" || activation.root.starts_with("/usr/lib"))) {
    return {};
  }
  return {{true, fmt::format("-lcudart cannot link: the toolkit has no {}, as one made of pip's wheels has not", name),
           "cudaup use " + activation.release.series()}};
}

FindingList check_driver_fit(const Driver& driver, const Activation& activation) {
  FindingList findings;
  const auto& release = activation.release;
  if (!driver.version) {
    return driver.trouble.empty() ? findings : FindingList{{true, driver.trouble, "sudo reboot"}};
  }
  const std::string suitable = "cudaup use --driver auto --arch native";
  const auto support = support_by(driver, release);
  if (support == DriverSupport::minor_version) {
    findings.push_back(
        {false,
         fmt::format(
             "CUDA {}'s PTX is newer than driver {}: a program without a cubin for the GPU fails with error 222",
             release.text(), driver.version->text()),
         suitable});
  } else if (support != DriverSupport::full &&
             activation.value("LD_LIBRARY_PATH").find("compat") == std::string::npos) {
    findings.push_back(
        {true, fmt::format("driver {} is too old for CUDA {}", driver.version->text(), release.text()), suitable});
  }
  for (const auto& gpu : driver.gpus) {
    if (const auto* known = architecture_facts().find(gpu.capability);
        known != nullptr && architecture_of(gpu, release) == nullptr) {
      findings.push_back({true,
                          fmt::format("CUDA {} cannot build for the {}: sm_{} needs CUDA {}", release.text(), gpu.name,
                                      known->name, known->cuda.in_words()),
                          suitable});
    }
  }
  return findings;
}

KernelTest test_kernel(const Activation& activation, const Driver& driver, const os::Environment& environment) {
  const auto nvcc = activation.value("CUDACXX");
  if (nvcc.empty() || !runs_here(activation.platform->name)) {
    return {"not tried, as this toolkit has no nvcc for this machine"};
  }
  const os::Discarded scratch(os::temporary_beside(fs::temp_directory_path() / "cudaup-doctor"));
  os::make_folders(scratch.path());
  const auto source = scratch.path() / "kernel.cu";
  const auto program = scratch.path() / os::program_file("kernel");
  os::write_new_file(source, embedded("src/doctor/doctor_kernel.cu"));
  Strings command{nvcc, "-Wno-deprecated-gpu-targets", source.string(), "-o", program.string()};
  bool can_run = false;
  for (const auto& gpu : driver.gpus) {
    if (const auto* architecture = architecture_of(gpu, activation.release)) {
      add_once(command, fmt::format("-gencode=arch=compute_{0},code=sm_{0}", architecture->name));
      can_run = activation.target == nullptr;
    }
  }
  constexpr int seconds = 120;
  const auto activated = switched(environment, activation);
  if (const auto built = os::capture(command, activated, seconds); built.exit_code != 0) {
    return {"does not compile",
            {{true, "nvcc cannot build a kernel: " + first_error(built.output), "cudaup verify --repair"}}};
  }
  if (auto finding = test_other_links(command, activation, activated, scratch.path())) {
    return {"compiles, but does not link in every way", {std::move(*finding)}};
  }
  if (!can_run) {
    return {"compiles and links; not run, as there is no GPU for it"};
  }
  if (const auto ran = os::capture({program.string()}, activated, seconds); ran.exit_code != 0) {
    return {"compiles, but does not run",
            {{true, "the kernel fails: " + first_error(ran.output) + explain_cuda_error(ran.output),
              "cudaup use --driver auto --arch native"}}};
  }
  return {"compiles, links and runs"};
}

}  // namespace cudaup
