#pragma once

#include <windows.h>

#include <algorithm>
#include <filesystem>
#include <string>

#include "base/error.hpp"

// What the *_windows.cpp files share.
namespace cudaup::os {

std::wstring wide(std::string_view text);
std::string narrow(std::wstring_view text);
// With the \\?\ prefix, which lifts the limit of 260 characters whatever the system's settings.
std::wstring extended(const std::filesystem::path& path);

// Windows counts time in steps of 100 ns from 1601.
constexpr std::int64_t ticks_before_1970 = 116'444'736'000'000'000;

inline FILETIME file_time(std::int64_t seconds_since_1970) {
  const auto ticks = static_cast<std::uint64_t>(seconds_since_1970 * 10'000'000 + ticks_before_1970);
  return {static_cast<DWORD>(ticks), static_cast<DWORD>(ticks >> 32U)};
}

Error last_error(const char* verb, const std::filesystem::path& path);
bool last_error_is_absence();

// Virus scanners and indexers hold new files for a moment. Tries for about that long, then leaves the last error set.
template <class Call>
bool despite_scanners(const Call& call, DWORD seconds = 2) {
  constexpr DWORD longest_pause = 500;
  for (DWORD pause = 1, waited = 0; !call(); waited += pause, pause = std::min(2 * pause, longest_pause)) {
    const DWORD error = GetLastError();
    if ((error != ERROR_SHARING_VIOLATION && error != ERROR_ACCESS_DENIED && error != ERROR_LOCK_VIOLATION) ||
        waited > seconds * 1000) {
      return false;
    }
    Sleep(pause);
  }
  return true;
}

}  // namespace cudaup::os
