#include "fetch/apt_repository.hpp"

#include <zlib.h>

#include "catalog/apt_index.hpp"
#include "catalog/nvidia_servers.hpp"
#include "fetch/document.hpp"

namespace cudaup {
namespace {

constexpr std::size_t largest_index = 128 * mebibyte;  // NVIDIA's unpack to under 10 MB.

struct EndInflate {
  void operator()(z_stream* stream) const noexcept { inflateEnd(stream); }
};

std::string gunzipped(const std::string& packed) {
  z_stream stream{};
  constexpr int gzip_header = 16;
  if (inflateInit2(&stream, MAX_WBITS + gzip_header) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, EndInflate> owner(&stream);
  stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
  stream.avail_in = static_cast<uInt>(packed.size());
  std::string text;
  for (int status = Z_OK; status != Z_STREAM_END;) {
    text.resize(stream.total_out + mebibyte);
    stream.next_out = reinterpret_cast<Bytef*>(text.data() + stream.total_out);
    stream.avail_out = mebibyte;
    status = inflate(&stream, Z_NO_FLUSH);
    if ((status != Z_OK && status != Z_STREAM_END) || stream.total_out > largest_index) {
      throw Error(Fault::input, stream.total_out > largest_index ? "it unpacks to more than the limit of 128 MiB"
                                                                 : "it is cut short or damaged");
    }
  }
  text.resize(stream.total_out);
  return text;
}

}  // namespace

std::string fetch_known_packages(const Mirrors& one, const std::string& platform, Reporter& reporter,
                                 const Cancel& cancel) {
  Fetcher fetcher(one, reporter);
  for (const auto& repository : server_facts().apt_repositories) {
    const auto folder = repository + "/" + server_facts().apt_platforms.at(platform) + "/";
    Document index(folder + "Packages.gz");
    for (std::size_t fetches = 1; fetcher.try_fetch(folder + "Packages.gz", index, cancel, true); ++fetches) {
      try {
        // Some servers call the file's packing an encoding, and so it arrives unpacked.
        return known_packages_in(index.text.starts_with("\x1f\x8b") ? gunzipped(index.text) : index.text, folder);
      } catch (const Error& error) {
        if (!one.may_fetch_damaged_again(fetches)) {
          throw unreadable_document(index, fetcher.origin().locate(folder + "Packages.gz"), "an apt index", error);
        }
      }
    }
  }
  return "";
}

}  // namespace cudaup
