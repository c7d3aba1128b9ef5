#pragma once

#include <optional>

#include "base/text.hpp"
#include "base/version.hpp"
#include "os/process.hpp"
#include "resolve/checks.hpp"

namespace cudaup {

struct Gpu {
  std::string name;
  int capability;  // 86 for 8.6
};

struct Driver {
  std::optional<Version> version;  // empty where no driver works
  std::optional<Version> cuda;     // the newest that it says it runs
  std::vector<Gpu> gpus;
  std::string trouble;  // why a driver that is installed does not work
};

// Asks NVML, then libcuda. That happens in a child process, since those libraries can print, hang or crash.
const Driver& probe_driver();

// An install notes the answer, so that choosing among installed toolkits needs no probe. The note holds for as long
// as the host, its kernel module and the loader's path in `environment` stay the same.
void note_driver(const Path& file, const Driver& driver, const os::Environment& environment);
std::optional<Driver> noted_driver(const Path& file, const os::Environment& environment);

// The child's side: the hidden command, and the line that it prints.
inline const std::string probe_command = "probe-driver";
std::string ask_driver();

// Why this forward-compatibility driver should not be used over the host's; empty where it should.
std::string objection_to_compat(const Version& compat, const Version& release, const Driver& host);
// This machine's driver, platform and GPUs, less any that is newer than this cudaup.
Request request_of(const Driver& host);
// For a release that is to run on this machine. The driver must have a version.
DriverSupport support_by(const Driver& host, const Version& release);

}  // namespace cudaup
