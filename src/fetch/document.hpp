#pragma once

#include "base/error.hpp"
#include "base/text.hpp"
#include "fetch/connection.hpp"

namespace cudaup {

constexpr std::size_t largest_document = 8 * mebibyte;  // NVIDIA's largest manifest has 60 kB.

// A manifest or a page, read whole. It may change between attempts, so each starts it over.
class Document : public Receiver {
 public:
  explicit Document(std::string path) : path_(std::move(path)) {}

  std::pair<std::uint64_t, std::uint64_t> wanted() override {
    text.clear();
    return {0, 0};
  }

  bool take(std::string_view bytes) override {
    if (text.size() + bytes.size() > largest_document) {
      throw Error(Fault::integrity, path_ + " is larger than the limit of 8 MiB", "check the mirror's address");
    }
    text += bytes;
    return true;
  }

  [[nodiscard]] bool takes_compressed() const override { return true; }

  std::string text;

 private:
  std::string path_;
};

// For a document that could not be read as `expected`, such as "a manifest". An HTML page in its place is the network's
// fault, and anything else is damage.
inline Error unreadable_document(const Document& document, const std::string& address, const std::string& expected,
                                 const Error& cause) {
  const bool is_page = trim(document.text).starts_with('<');
  return Error(is_page ? Fault::network : Fault::integrity, address + " is not " + expected,
               "check the mirror's address, and whether a proxy or a login page stands in the way")
      .because(is_page ? "it is an HTML page" : cause.summary());
}

}  // namespace cudaup
