#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"

namespace cudaup {

// An HTTP or HTTPS address. Its credentials and query, which may hold a token, are kept out of text().
class Url {
 public:
  static bool looks_like(std::string_view text) { return text.find("://") != std::string_view::npos; }
  static Url parse(std::string_view text);
  // For one that a user gave, in which a password may not have been percent-encoded.
  static Url parse_typed(std::string_view text);

  // The address of a file under this one. `relative` is plain text, not yet percent-encoded.
  [[nodiscard]] Url below(std::string_view relative) const;
  // Where a redirect from here leads. Credentials stay with their origin, and HTTPS never gives way to HTTP.
  [[nodiscard]] Url redirected_to(std::string_view location) const;
  // Where a link on the page at this address leads, by the same rules.
  [[nodiscard]] Url linked_to(std::string_view link) const;
  // The scheme, host and port.
  [[nodiscard]] std::string server() const { return text_.substr(0, text_.find('/', text_.find("://") + 3)); }
  [[nodiscard]] bool is_secure() const { return text_.starts_with("https:"); }
  [[nodiscard]] const std::string& text() const { return text_; }
  // Only for the transfer itself.
  [[nodiscard]] std::string with_secrets() const;

 private:
  std::string text_;
  std::string login_;
  std::string query_;
};

// Any text with the credentials of URLs in it removed, for messages that echo a command line.
std::string without_credentials(std::string text);

std::string percent_decoded(std::string_view text);

Error not_an_address(std::string_view text);

}  // namespace cudaup
