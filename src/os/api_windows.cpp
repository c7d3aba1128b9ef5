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

#ifdef __MINGW32__
// MinGW's std::filesystem writes narrow paths as UTF-8, but reads them through this facet, which goes by a C locale
// that msvcrt cannot set to UTF-8. These definitions take the place of the library's, so all five are needed.
using WideFacet = std::codecvt<wchar_t, char, std::mbstate_t>;

namespace {
template <class From, class To>
std::codecvt_base::result hand_over(const std::basic_string<To>& text, const From* from, const From* from_end,
                                    const From*& from_next, To* to, To* to_end, To*& to_next) {
  const bool fits = std::ssize(text) <= to_end - to;
  from_next = fits ? from_end : from;
  to_next = fits ? std::copy(text.begin(), text.end(), to) : to;
  return fits ? std::codecvt_base::ok : std::codecvt_base::partial;
}
}  // namespace

WideFacet::result WideFacet::do_in(state_type& /*state*/, const char* from, const char* from_end,
                                   const char*& from_next, wchar_t* to, wchar_t* to_end, wchar_t*& to_next) const {
  return hand_over(cudaup::os::wide({from, from_end}), from, from_end, from_next, to, to_end, to_next);
}

WideFacet::result WideFacet::do_out(state_type& /*state*/, const wchar_t* from, const wchar_t* from_end,
                                    const wchar_t*& from_next, char* to, char* to_end, char*& to_next) const {
  return hand_over(cudaup::os::narrow({from, from_end}), from, from_end, from_next, to, to_end, to_next);
}

int WideFacet::do_length(state_type& /*state*/, const char* from, const char* end, std::size_t most) const {
  return static_cast<int>(std::min(static_cast<std::size_t>(end - from), most));
}

int WideFacet::do_encoding() const noexcept {
  return 0;
}

int WideFacet::do_max_length() const noexcept {
  return 4;
}
#endif
