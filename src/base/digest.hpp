#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;
struct XXH3_state_s;

namespace cudaup {

// 64 lower-case hex digits; empty where no digest is known.
class Sha256 {
 public:
  Sha256() = default;
  static Sha256 parse(std::string_view hex);

  [[nodiscard]] const std::string& hex() const { return hex_; }
  // As a wheel's RECORD spells it.
  [[nodiscard]] std::string base64url() const;
  bool operator==(const Sha256&) const = default;

 private:
  std::string hex_;
};

class Sha256Hasher {
 public:
  Sha256Hasher();
  void add(std::string_view bytes);
  Sha256 finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> state_;
};

Sha256 sha256_of(std::string_view bytes);

// XXH3. It finds accidents, at a twentieth of the cost of SHA-256; authenticity is the archive digest's job.
class Checksummer {
 public:
  Checksummer();
  void add(std::string_view bytes);
  [[nodiscard]] std::uint64_t finish() const;

 private:
  std::unique_ptr<XXH3_state_s, void (*)(XXH3_state_s*)> state_;
};

std::uint64_t checksum(std::string_view bytes);
// A short name for a file or folder that is keyed by this text.
std::string fingerprint(std::string_view text);
std::string to_hex(std::string_view bytes);

}  // namespace cudaup
