#include <dlfcn.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <clocale>

#include "base/error.hpp"
#include "os/files.hpp"
#include "os/machine.hpp"
#include "os/process.hpp"

namespace cudaup::os {
namespace {

utsname kernel() {
  utsname names{};
  ::uname(&names);
  return names;
}

// A control file's text in this process's cgroup and in each above it, as a job scheduler sets its limits further up.
// `controller` is empty for cgroups v2.
Strings cgroup_values(const std::string& controller, const char* file) {
  Path group = "/";
  for (const auto& line : split(kernel_file("/proc/self/cgroup"), "\n")) {
    const auto fields = split_exactly(line, ':');
    if (fields.size() >= 3 && contains(split_exactly(fields[1], ','), controller)) {
      group = fields[2];
    }
  }
  Strings values;
  for (bool is_top = false; !is_top; group = group.parent_path()) {
    is_top = !group.has_relative_path();
    values.emplace_back(trim(kernel_file(Path("/sys/fs/cgroup") / controller / group.relative_path() / file)));
  }
  return values;
}

std::optional<Path> xdg_folder(const std::string& name, const char* below_home) {
  if (const auto set = variable(name); set && set->starts_with('/')) {
    return *set;
  }
  const auto home = variable("HOME");
  return home ? std::optional(Path(*home) / below_home) : std::nullopt;
}

}  // namespace

std::string system_name() {
  return lower(kernel().sysname);
}

std::string processor_name() {
  return kernel().machine;
}

std::string host_name() {
  return kernel().nodename;
}

std::string kernel_file(const Path& path) {
  try {
    return read_file(path).value_or("");
  } catch (const Error&) {
    return "";
  }
}

std::string board_name() {
  return processor_name() == "aarch64" ? kernel_file("/sys/firmware/devicetree/base/compatible") : "";
}

std::optional<std::string> glibc_version() {
  std::array<char, 64> text{};
  ::confstr(_CS_GNU_LIBC_VERSION, text.data(), text.size());
  const auto words = split(text.data(), " ");
  return words.size() == 2 ? std::optional(words[1]) : std::nullopt;
}

std::size_t core_count() {
  static const std::size_t count = [] {
    cpu_set_t allowed;
    std::size_t cores = 1;
    if (::sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
      cores = static_cast<std::size_t>(CPU_COUNT(&allowed));
    }
    for (const auto& text : cgroup_values("", "cpu.max")) {
      const auto limit = split(text, " ");
      const auto quota = limit.size() == 2 ? parse_number(limit[0]) : std::nullopt;
      const auto period = quota ? parse_number(limit[1]).value_or(0) : 0;
      if (quota && period > 0) {
        cores = std::min<std::size_t>(cores, (*quota + period - 1) / period);
      }
    }
    return std::max<std::size_t>(cores, 1);
  }();
  return count;
}

std::optional<std::uint64_t> memory_limit() {
  auto limits = cgroup_values("", "memory.max");
  append(limits, cgroup_values("memory", "memory.limit_in_bytes"));
  if (rlimit addresses{}; ::getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur != RLIM_INFINITY) {
    limits.push_back(std::to_string(addresses.rlim_cur));
  }
  std::optional<std::uint64_t> least;
  for (const auto& text : limits) {
    if (const auto limit = parse_number(text); limit && (!least || *limit < *least)) {
      least = limit;
    }
  }
  return least;
}

void lower_thread_priority() {
  // On Linux niceness belongs to a thread. The main thread's is what the user chose.
  constexpr int step = 10;
  const int base = ::getpriority(PRIO_PROCESS, static_cast<id_t>(::getpid()));
  ::setpriority(PRIO_PROCESS, static_cast<id_t>(::syscall(SYS_gettid)), base + step);
}

void use_utf8_in_this_thread() {
  static const locale_t utf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  ::uselocale(utf8);  // Does nothing where there is no such locale.
}

void prefer_huge_pages(void* memory, std::size_t size) {
  ::madvise(memory, size, MADV_HUGEPAGE);
}

std::optional<Path> data_folder() {
  return xdg_folder("XDG_DATA_HOME", ".local/share");
}

std::optional<Path> cache_folder() {
  return xdg_folder("XDG_CACHE_HOME", ".cache");
}

TrustRoots system_trust_roots() {
  std::error_code unreadable;
  for (const char* file :
       {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (fs::is_regular_file(file, unreadable) && !fs::is_empty(file, unreadable)) {
      return {.file = file};
    }
  }
  const char* folder = "/etc/ssl/certs";
  const bool is_hashed =
      std::ranges::any_of(list_folder(folder), [](const std::string& name) { return name.ends_with(".0"); });
  return {.folder = is_hashed ? folder : ""};
}

std::optional<Library> Library::load(const std::string& name) {
  void* handle = ::dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
  return handle != nullptr ? std::optional(Library(handle)) : std::nullopt;
}

void* Library::symbol(const char* name) const {
  return ::dlsym(handle_, name);
}

}  // namespace cudaup::os
