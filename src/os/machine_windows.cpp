#include <thread>

#include "os/api_windows.hpp"
#include "os/machine.hpp"
#include "os/process.hpp"

namespace cudaup::os {

std::string system_name() {
  return "windows";
}

std::string processor_name() {
  // The x86_64 program also runs on Arm, emulated, and only this call tells.
  using Ask = BOOL(WINAPI*)(HANDLE, USHORT*, USHORT*);
  const auto kernel = Library::load("kernel32.dll");
  const auto ask = kernel ? reinterpret_cast<Ask>(kernel->symbol("IsWow64Process2")) : nullptr;
  constexpr USHORT arm64 = 0xaa64;
  USHORT process = 0;
  USHORT machine = 0;
  return ask != nullptr && ask(GetCurrentProcess(), &process, &machine) != 0 && machine == arm64 ? "aarch64" : "x86_64";
}

std::string host_name() {
  return variable("COMPUTERNAME").value_or("");
}

std::string kernel_file(const Path& /*path*/) {
  return "";
}

std::string board_name() {
  return "";
}

std::optional<std::string> glibc_version() {
  return std::nullopt;
}

std::size_t core_count() {
  return std::max(std::thread::hardware_concurrency(), 1U);
}

std::optional<std::uint64_t> memory_limit() {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  const bool is_limited =
      QueryInformationJobObject(nullptr, JobObjectExtendedLimitInformation, &limits, sizeof limits, nullptr) != 0 &&
      (limits.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_JOB_MEMORY) != 0;
  return is_limited ? std::optional<std::uint64_t>(limits.JobMemoryLimit) : std::nullopt;
}

void lower_thread_priority() {
  SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_BELOW_NORMAL);
}

void use_utf8_in_this_thread() {}

void prefer_huge_pages(void* /*memory*/, std::size_t /*size*/) {}

std::optional<Path> data_folder() {
  const auto folder = variable("LOCALAPPDATA");
  return folder ? std::optional<Path>(*folder) : std::nullopt;
}

std::optional<Path> cache_folder() {
  return std::nullopt;
}

TrustRoots system_trust_roots() {
  return {.native = true};
}

std::optional<Library> Library::load(const std::string& name) {
  // Never from the current folder or PATH.
  HMODULE handle = LoadLibraryExW(wide(name).c_str(), nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
  return handle != nullptr ? std::optional(Library(handle)) : std::nullopt;
}

void* Library::symbol(const char* name) const {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name));
}

}  // namespace cudaup::os
