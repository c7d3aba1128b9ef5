#pragma once

#include <optional>
#include <string>
#include <vector>

#include "os/file.hpp"

namespace cudaup::os {

// Such as "linux" and "x86_64".
std::string system_name();
std::string processor_name();
std::string host_name();
// A file under /proc or /sys. Empty where it is missing, or a sandbox denies it.
std::string kernel_file(const Path& path);
inline bool is_windows() {
  return system_name() == "windows";
}
// What the firmware calls an embedded board; empty elsewhere.
std::string board_name();
std::optional<std::string> glibc_version();
// The cores that this process may use, a container's quota considered.
std::size_t core_count();
// The least of the limits that are set on this process's memory, if any is.
std::optional<std::uint64_t> memory_limit();
// Lets this thread, and those that it starts, give way to the ones that did not ask. It cannot be undone.
void lower_thread_priority();

// For the names that libarchive converts on this thread.
void use_utf8_in_this_thread();
// A hint for memory that is read at random: fewer page faults and TLB misses.
void prefer_huge_pages(void* memory, std::size_t size);

// Where a program keeps its data and its caches. Empty where the user has no home.
std::optional<Path> data_folder();
std::optional<Path> cache_folder();

// The system's trusted certificates. `native` means that the TLS library finds them by itself.
struct TrustRoots {
  bool native = false;
  std::string file;
  std::string folder;
};
TrustRoots system_trust_roots();

// A shared library, loaded until the process ends, as drivers do not survive being unloaded.
class Library {
 public:
  static std::optional<Library> load(const std::string& name);
  // Null where the library lacks it.
  [[nodiscard]] void* symbol(const char* name) const;

 private:
  explicit Library(void* handle) : handle_(handle) {}
  void* handle_;
};

}  // namespace cudaup::os
