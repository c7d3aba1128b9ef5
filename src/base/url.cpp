#include "base/url.hpp"

#include <curl/curl.h>

#include <memory>

#include "base/error.hpp"
#include "base/text.hpp"

namespace cudaup {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

std::string part_of(CURLU* url, CURLUPart part) {
  char* raw = nullptr;
  curl_url_get(url, part, &raw, 0);
  const CurlText owner(raw, curl_free);
  return raw != nullptr ? raw : "";
}

}  // namespace

Error not_an_address(std::string_view text) {
  // It cannot be told which part is a password, so nothing before the last "@" is shown.
  const auto at = text.rfind('@');
  const auto shown = at == std::string_view::npos ? std::string(text) : "..." + std::string(text.substr(at + 1));
  return {Fault::input, quote(shown) + " is not an HTTP or HTTPS address",
          "give a folder that exists, or an https:// address with special characters in its password and path "
          "percent-encoded"};
}

Url Url::parse(std::string_view text) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> handle(curl_url(), curl_url_cleanup);
  const auto status = curl_url_set(handle.get(), CURLUPART_URL, std::string(trim(text)).c_str(), 0);
  const auto scheme = part_of(handle.get(), CURLUPART_SCHEME);
  if (status != CURLUE_OK || (scheme != "http" && scheme != "https")) {
    throw not_an_address(text);
  }
  Url url;
  url.query_ = part_of(handle.get(), CURLUPART_QUERY);
  const auto user = part_of(handle.get(), CURLUPART_USER);
  const auto password = part_of(handle.get(), CURLUPART_PASSWORD);
  url.login_ = password.empty() ? user : user + ":" + password;
  for (const auto part : {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY, CURLUPART_FRAGMENT}) {
    curl_url_set(handle.get(), part, nullptr, 0);
  }
  url.text_ = part_of(handle.get(), CURLUPART_URL);
  return url;
}

Url Url::parse_typed(std::string_view text) {
  Url url = parse(text);
  // In http://me:12/34@host, the password's slash makes "me" the host and the rest a path, which messages would show.
  // An "@" that belongs to the path, as in Azure's .../feed@Release/pypi/, is followed by a plain word and more path.
  const auto at = text.rfind('@');
  const auto after = at == std::string_view::npos ? "" : text.substr(at + 1);
  const auto word = after.substr(0, after.find('/'));
  const bool is_in_path =
      contains(url.text_, '@') && word.size() < after.size() && word != "localhost" &&
      word.find_first_of(".:[") == std::string_view::npos &&
      (url.server().find_first_of(".[") != std::string::npos || url.server().find("//localhost") != std::string::npos);
  if (!is_in_path && (contains(url.text_, '@') || (url.login_.empty() && at != std::string_view::npos))) {
    throw not_an_address(text);
  }
  return url;
}

Url Url::below(std::string_view relative) const {
  const CurlText escaped(curl_easy_escape(nullptr, std::string(relative).c_str(), 0), curl_free);
  Url url = *this;
  url.text_ += (text_.ends_with('/') ? "" : "/") + replace_all(escaped.get(), "%2F", "/");
  return url;
}

Url Url::redirected_to(std::string_view location) const {
  Url next = parse(location);
  if (is_secure() && !next.is_secure()) {
    throw Error(Fault::network, "it redirects from HTTPS down to " + next.text_);
  }
  if (next.server() == server()) {
    next.login_ = login_;
  }
  return next;
}

Url Url::linked_to(std::string_view link) const {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> handle(curl_url(), curl_url_cleanup);
  curl_url_set(handle.get(), CURLUPART_URL, text_.c_str(), 0);
  if (curl_url_set(handle.get(), CURLUPART_URL, std::string(link).c_str(), 0) != CURLUE_OK) {
    throw not_an_address(link);
  }
  return redirected_to(part_of(handle.get(), CURLUPART_URL));
}

std::string percent_decoded(std::string_view text) {
  int size = 0;
  const CurlText decoded(curl_easy_unescape(nullptr, std::string(text).c_str(), 0, &size), curl_free);
  return {decoded.get(), static_cast<std::size_t>(size)};
}

std::string Url::with_secrets() const {
  std::string full = text_;
  if (!login_.empty()) {
    full.insert(full.find("://") + 3, login_ + "@");
  }
  return query_.empty() ? full : full + "?" + query_;
}

std::string without_credentials(std::string text) {
  // Up to the last "@": a password that was not percent-encoded may hold slashes, spaces and more of them. A mistyped
  // address may lack its scheme, so a colon before the "@" is enough.
  const auto at = text.rfind('@');
  const auto colon = text.find(':', 2);  // Past a drive letter.
  if (at != std::string::npos && colon < at) {
    const auto scheme = text.find("://");
    const auto start = scheme < at ? scheme + 3 : text.find_last_of(" '\"", text.rfind(':', at)) + 1;
    text.erase(start, at + 1 - std::min(start, at));
  }
  const auto query = text.find('?');
  if (query != std::string::npos && (text.find("://") < query || text.find('=', query) != std::string::npos)) {
    text.erase(query, text.find(' ', query) - query);
  }
  return text;
}

}  // namespace cudaup
