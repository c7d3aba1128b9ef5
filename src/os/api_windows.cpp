#include "os/api_windows.hpp"

#include <locale>

#include "os/filesystem.hpp"

namespace cudaup::os {

std::wstring wide(std::string_view text) {
  std::wstring result(text.size(), L'\0');
  const auto size = static_cast<int>(text.size());
  result.resize(static_cast<std::size_t>(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, result.data(), size)));
  return result;
}

std::string narrow(std::wstring_view text) {
  std::string result(3 * text.size(), '\0');
  const auto size = static_cast<int>(text.size());
  result.resize(static_cast<std::size_t>(
      WideCharToMultiByte(CP_UTF8, 0, text.data(), size, result.data(), 3 * size, nullptr, nullptr)));
  return result;
}

std::wstring extended(const Path& path) {
  if (path.native().starts_with(L"\\\\?\\") || path.native().starts_with(L"\\\\.\\")) {
    return path.native();
  }
  std::wstring full(GetFullPathNameW(path.c_str(), 0, nullptr, nullptr), L'\0');
  full.resize(GetFullPathNameW(path.c_str(), static_cast<DWORD>(full.size()), full.data(), nullptr));
  return full.starts_with(L"\\\\") ? L"\\\\?\\UNC" + full.substr(1) : L"\\\\?\\" + full;
}

Error last_error(const char* verb, const Path& path) {
  const DWORD code = GetLastError();
  std::error_code reason(static_cast<int>(code), std::system_category());
  // Callers compare with these, and not every standard library maps them.
  if (code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND) {
    reason = std::make_error_code(std::errc::no_such_file_or_directory);
  } else if (code == ERROR_DISK_FULL || code == ERROR_HANDLE_DISK_FULL) {
    reason = std::make_error_code(std::errc::no_space_on_device);
  } else if (code == ERROR_ACCESS_DENIED) {
    reason = std::make_error_code(std::errc::permission_denied);
  }
  return {std::string("cannot ") + verb + " " + display(path), reason};
}

bool last_error_is_absence() {
  const DWORD code = GetLastError();
  return code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND || code == ERROR_DIRECTORY ||
         code == ERROR_INVALID_NAME;
}

}  // namespace cudaup::os

#ifdef CUDAUP_NARROW_PATH_READER
// MinGW's std::filesystem writes narrow paths as UTF-8, but reads them by a C locale that msvcrt cannot set to UTF-8.
// The linker's --wrap, in CMakeLists.txt, sends its call of codecvt::do_in here.
std::codecvt_base::result read_path_as_utf8(const void* /*facet*/, std::mbstate_t& /*state*/, const char* from,
                                            const char* from_end, const char*& from_next, wchar_t* to,
                                            const wchar_t* to_end,
                                            wchar_t*& to_next) asm("__wrap_" CUDAUP_NARROW_PATH_READER);

std::codecvt_base::result read_path_as_utf8(const void* /*facet*/, std::mbstate_t& /*state*/, const char* from,
                                            const char* from_end, const char*& from_next, wchar_t* to,
                                            const wchar_t* to_end, wchar_t*& to_next) {
  const auto text = cudaup::os::wide({from, from_end});
  const bool fits = std::ssize(text) <= to_end - to;
  from_next = fits ? from_end : from;
  to_next = fits ? std::copy(text.begin(), text.end(), to) : to;
  return fits ? std::codecvt_base::ok : std::codecvt_base::partial;
}
#endif
