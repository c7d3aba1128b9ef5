#include "base/digest.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <xxhash.h>
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>  // The same functions, with the widest instructions that the processor has.
#endif

#include <array>

#include "base/error.hpp"
#include "base/text.hpp"

namespace cudaup {

Sha256 Sha256::parse(std::string_view hex) {
  Sha256 digest;
  digest.hex_ = lower(trim(hex));
  if (digest.hex_.size() != 64 || digest.hex_.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw Error(Fault::input, quote(hex) + " is not a SHA-256 digest", "give its 64 hex digits");
  }
  return digest;
}

Sha256Hasher::Sha256Hasher() : state_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  if (!state_ || EVP_DigestInit_ex(state_.get(), EVP_sha256(), nullptr) != 1) {
    throw Error(Fault::other, "OpenSSL offers no SHA-256");
  }
}

void Sha256Hasher::add(std::string_view bytes) {
  EVP_DigestUpdate(state_.get(), bytes.data(), bytes.size());
}

Sha256 Sha256Hasher::finish() {
  std::array<char, 32> raw{};
  EVP_DigestFinal_ex(state_.get(), reinterpret_cast<unsigned char*>(raw.data()), nullptr);
  return Sha256::parse(to_hex({raw.data(), raw.size()}));
}

Checksummer::Checksummer() : state_(XXH3_createState(), [](XXH3_state_t* state) { XXH3_freeState(state); }) {
  if (!state_) {
    throw std::bad_alloc();
  }
  XXH3_64bits_reset(state_.get());
}

void Checksummer::add(std::string_view bytes) {
  XXH3_64bits_update(state_.get(), bytes.data(), bytes.size());
}

std::uint64_t Checksummer::finish() const {
  return XXH3_64bits_digest(state_.get());
}

std::uint64_t checksum(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

std::string fingerprint(std::string_view text) {
  return fmt::format("{:016x}", checksum(text));
}

std::string to_hex(std::string_view bytes) {
  std::string hex;
  for (const char byte : bytes) {
    hex += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  }
  return hex;
}

Sha256 sha256_of(std::string_view bytes) {
  Sha256Hasher hasher;
  hasher.add(bytes);
  return hasher.finish();
}

std::string Sha256::base64url() const {
  std::array<unsigned char, 32> bytes{};
  for (std::size_t i = 0; i < hex_.size() / 2; ++i) {
    bytes.at(i) = static_cast<unsigned char>(std::stoi(hex_.substr(2 * i, 2), nullptr, 16));
  }
  std::array<unsigned char, 45> encoded{};
  EVP_EncodeBlock(encoded.data(), bytes.data(), bytes.size());
  const std::string unpadded(encoded.begin(), encoded.begin() + 43);
  return replace_all(replace_all(unpadded, "+", "-"), "/", "_");
}

}  // namespace cudaup
