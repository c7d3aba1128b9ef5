#include "host/driver.hpp"

#include <fmt/format.h>

#include <array>

#include "base/digest.hpp"
#include "base/json.hpp"
#include "catalog/architectures.hpp"
#include "catalog/releases.hpp"
#include "catalog/system.hpp"
#include "host/machine.hpp"
#include "os/files.hpp"
#include "os/filesystem.hpp"
#include "os/machine.hpp"
#include "resolve/checks.hpp"
#include "resolve/gpu_name.hpp"

namespace cudaup {
namespace {

constexpr std::string_view marker = "\ncudaup-driver ";

// Both APIs return zero for success. A function that is missing counts as a failure.
template <class... Arguments>
int call(const os::Library& library, const char* name, Arguments... arguments) {
  auto* function = reinterpret_cast<int (*)(Arguments...)>(library.symbol(name));
  return function != nullptr ? function(arguments...) : -1;
}

// By name first. A stub that shadows it there fails to start, and then the driver's usual folders are tried.
Strings places_of(const std::string& on_linux, const std::string& on_windows) {
  if (os::is_windows()) {
    return {on_windows, os::variable("ProgramW6432").value_or("C:") + "\\NVIDIA Corporation\\NVSMI\\" + on_windows};
  }
  Strings places{on_linux};
  for (const auto& folder : system_facts().driver_folders) {
    places.push_back(replace_all(folder, "{processor}", os::processor_name()) + on_linux);
  }
  return places;
}

std::string cuda_text(int cuda) {
  return fmt::format("{}.{}", cuda / 1000, cuda % 1000 / 10);
}

bool ask_nvml(const os::Library& nvml, Json& answer) {
  constexpr int library_and_module_differ = 18;
  std::array<char, 96> text{};
  const auto room = static_cast<unsigned>(text.size() - 1);
  const int status = call(nvml, "nvmlInit_v2");
  if (status == library_and_module_differ) {
    answer["trouble"] = "the driver's library and its kernel module differ, as after an upgrade without a reboot";
  }
  if (status != 0 || call(nvml, "nvmlSystemGetDriverVersion", text.data(), room) != 0) {
    return false;
  }
  answer["version"] = text.data();
  if (int cuda = 0; call(nvml, "nvmlSystemGetCudaDriverVersion_v2", &cuda) == 0) {
    answer["cuda"] = cuda_text(cuda);
  }
  unsigned count = 0;
  call(nvml, "nvmlDeviceGetCount_v2", &count);
  for (unsigned i = 0; i < count; ++i) {
    void* device = nullptr;
    int major = 0;
    int minor = 0;
    if (call(nvml, "nvmlDeviceGetHandleByIndex_v2", i, &device) == 0 &&
        call(nvml, "nvmlDeviceGetCudaComputeCapability", device, &major, &minor) == 0) {
      const bool is_named = call(nvml, "nvmlDeviceGetName", device, text.data(), room) == 0;
      answer["gpus"].push_back({{"name", is_named ? text.data() : "GPU"}, {"capability", major * 10 + minor}});
    }
  }
  call(nvml, "nvmlShutdown");
  return true;
}

// libcuda tells only the newest CUDA that it runs, and a compatibility library tells its own. The kernel module knows.
std::string driver_version_for(int cuda) {
  for (const auto& word : split(os::read_file("/sys/module/nvidia/version").value_or(""), "\n")) {
    if (Version::try_parse(word)) {
      return word;
    }
  }
  const auto series = VersionRange::parse(cuda_text(cuda));
  const auto* first = find_first(release_facts().releases, [&](const auto& row) { return series.holds(row.since); });
  const auto& row = first != nullptr ? *first : release_facts().at(series.anchor());
  return series.anchor() < release_facts().releases.front().since && first == nullptr
             ? driver_facts().before_every_release.text()
             : std::to_string(row.driver.on(os::is_windows())[0]);
}

bool ask_libcuda(const os::Library& cuda, Json& answer) {
  constexpr int major_attribute = 75;
  constexpr int minor_attribute = 76;
  int version = 0;
  int count = 0;
  // A compatibility library gives a version even with no driver under it; only cuInit fails.
  if (call(cuda, "cuInit", 0U) != 0 || call(cuda, "cuDriverGetVersion", &version) != 0) {
    return false;
  }
  answer["version"] = driver_version_for(version);
  answer["cuda"] = cuda_text(version);
  call(cuda, "cuDeviceGetCount", &count);
  for (int i = 0; i < count; ++i) {
    std::array<char, 96> name{};
    int device = 0;
    int major = 0;
    int minor = 0;
    if (call(cuda, "cuDeviceGet", &device, i) == 0 &&
        call(cuda, "cuDeviceGetAttribute", &major, major_attribute, device) == 0 &&
        call(cuda, "cuDeviceGetAttribute", &minor, minor_attribute, device) == 0) {
      call(cuda, "cuDeviceGetName", name.data(), static_cast<int>(name.size() - 1), device);
      answer["gpus"].push_back({{"name", name.data()}, {"capability", major * 10 + minor}});
    }
  }
  return true;
}

Driver driver_from(const Json& answer) {
  Driver driver{.version = Version::try_parse(answer.value("version", "")),
                .cuda = Version::try_parse(answer.value("cuda", "")),
                .trouble = answer.value("trouble", "")};
  for (const auto& gpu : member(answer, "gpus")) {
    driver.gpus.push_back({gpu.at("name"), gpu.at("capability")});
  }
  return driver;
}

Driver run_probe() {
  auto environment = os::environment();
  environment.erase("CUDA_VISIBLE_DEVICES");  // What to build for does not depend on what one job may see.
  auto folders = split_exactly(value_of(environment, "LD_LIBRARY_PATH"), ':');
  std::erase_if(folders, [](const std::string& folder) {
    return std::ranges::any_of(split(folder, "/"),
                               [](const std::string& part) { return part == "stubs" || part.starts_with("compat"); });
  });
  environment["LD_LIBRARY_PATH"] = join(folders, ":");
  constexpr int seconds = 30;
  const auto [exit_code, output] = os::capture({os::own_program().string(), probe_command}, environment, seconds);
  const auto at = output.rfind(marker);
  if (exit_code != 0 || at == std::string::npos) {
    return {.trouble = "the driver's library crashed or did not answer"};
  }
  const auto line = std::string_view(output).substr(at + marker.size());
  return driver_from(parse_json(line.substr(0, line.find('\n'))));
}

std::string driver_stamp(const os::Environment& environment) {
  const auto on_windows = os::status(Path(value_of(environment, "SYSTEMROOT")) / "System32" / "nvml.dll");
  return fingerprint(
      join({os::host_name(), os::kernel_file("/proc/driver/nvidia/version"),
            std::to_string(on_windows ? on_windows->modified : 0), value_of(environment, "LD_LIBRARY_PATH")},
           "\n"));
}

}  // namespace

const Driver& probe_driver() {
  static const Driver driver = run_probe();
  return driver;
}

void note_driver(const Path& file, const Driver& driver, const os::Environment& environment) {
  const auto gpu_json = [](const Gpu& gpu) { return Json{{"name", gpu.name}, {"capability", gpu.capability}}; };
  const Json note{{"stamp", driver_stamp(environment)},
                  {"version", driver.version ? driver.version->text() : ""},
                  {"cuda", driver.cuda ? driver.cuda->text() : ""},
                  {"gpus", map_to(driver.gpus, gpu_json)}};
  try {
    os::replace_file(file, pretty(note), os::Durability::cache);
  } catch (const Error&) {
    // A read-only home only costs a probe next time.
  }
}

std::optional<Driver> noted_driver(const Path& file, const os::Environment& environment) {
  try {
    const Json note = parse_json(os::read_file(file).value_or("{}"));
    return member(note, "stamp") == driver_stamp(environment) ? std::optional(driver_from(note)) : std::nullopt;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

std::string ask_driver() {
  Json answer = Json::object();
  const auto ask = [&](const Strings& places, bool (*question)(const os::Library&, Json&)) {
    return std::ranges::any_of(places, [&](const std::string& place) {
      const auto library = os::Library::load(place);
      return library && question(*library, answer);
    });
  };
  if (!ask(places_of("libnvidia-ml.so.1", "nvml.dll"), ask_nvml)) {
    ask(places_of("libcuda.so.1", "nvcuda.dll"), ask_libcuda);
  }
  return std::string(marker) + compact(answer) + "\n";
}

Request request_of(const Driver& host) {
  Request request{.driver = host.version, .driver_cuda = host.cuda, .platform = platforms().front().name};
  if (const auto* own = own_platform()) {
    request.platform = board_named(native_platform()) != nullptr ? native_platform() : own->name;
  }
  for (const auto& gpu : host.gpus) {
    if (const auto* architecture = architecture_facts().find(gpu.capability)) {
      add_once(request.arch.targets, {.architecture = architecture, .gpu = find_gpu(gpu.name)});
    }
  }
  return request;
}

DriverSupport support_by(const Driver& host, const Version& release) {
  return driver_support(request_of(host), release);
}

std::string objection_to_compat(const Version& compat, const Version& release, const Driver& host) {
  if (!host.version) {
    return "this machine has no driver for it to work over";
  }
  // A Jetson's package is numbered like CUDA and not like a driver.
  const auto& own = compat[0] > 100 ? compat : release_facts().at(release).driver.on_linux;
  const auto support = support_by(host, release);
  if (request_of(host).is_for_jetson() ? support == DriverSupport::full : own[0] <= (*host.version)[0]) {
    return fmt::format("driver {} is as new", host.version->text());
  }
  if (support == DriverSupport::none) {
    return fmt::format("it does not support driver {}", host.version->text());
  }

  for (const auto& gpu : host.gpus) {
    const auto* architecture = architecture_facts().find(gpu.capability);
    const bool is_dropped =
        architecture != nullptr && architecture->last_driver != 0 && own[0] > architecture->last_driver;
    const auto* known = find_gpu(gpu.name);
    if (is_dropped || (known != nullptr && known->is_geforce) ||
        matches_any(lower(gpu.name), driver_facts().gpus_without_forward)) {
      return "it does not support the " + gpu.name;
    }
  }
  return "";
}

}  // namespace cudaup
