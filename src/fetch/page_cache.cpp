#include "fetch/page_cache.hpp"

#include "fetch/document.hpp"
#include "os/files.hpp"

namespace cudaup {

std::optional<std::string> read_cached(const std::optional<Path>& file) {
  try {
    return file ? os::read_file(*file, largest_document) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void write_cached(const std::optional<Path>& file, std::string_view text, Reporter& reporter) {
  try {
    if (file) {
      os::replace_file(*file, text, os::Durability::cache);
    }
  } catch (const Error& error) {
    reporter.debug("not cached: " + error.summary());
  }
}

bool is_fresh(const Path& file, bool is_empty) {
  using namespace std::chrono_literals;
  const auto age = fs::file_time_type::clock::now() - fs::last_write_time(file);
  return age > -1min && age < (is_empty ? 10min : 24h);
}

}  // namespace cudaup
