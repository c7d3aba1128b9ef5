#include "base/safe_path.hpp"

#include <bit>
#include <cctype>

#include "base/error.hpp"
#include "base/text.hpp"

namespace cudaup {
namespace {

constexpr std::size_t longest_path = 1024;
constexpr std::size_t longest_part = 255;

Error unsafe(std::string_view path, std::string_view problem) {
  return refused_content("the path " + quote(path) + " " + std::string(problem));
}

bool is_reserved_on_windows(std::string_view part) {
  const auto stem_size = std::min(part.find('.'), part.size());
  if (stem_size != 3 && stem_size != 4) {
    return false;
  }
  const std::string stem = lower(part.substr(0, stem_size));
  if (stem_size == 3) {
    return stem == "con" || stem == "prn" || stem == "aux" || stem == "nul";
  }
  return (stem.starts_with("com") || stem.starts_with("lpt")) && stem[3] >= '1' && stem[3] <= '9';
}

// Also refuses bytes that JSON could not record.
bool is_portable_text(std::string_view part) {
  int continuations = 0;
  for (const char letter : part) {
    const auto byte = static_cast<unsigned char>(letter);
    if ((continuations > 0) != ((byte & 0xc0U) == 0x80) || byte < 0x20 || byte == 0x7f || byte > 0xf4) {
      return false;
    }
    switch (letter) {
      case '\\':
      case ':':
      case '*':
      case '?':
      case '"':
      case '<':
      case '>':
      case '|':
        return false;
      default:
        continuations = continuations > 0 ? continuations - 1 : std::max(std::countl_one(byte) - 1, 0);
    }
  }
  return continuations == 0;
}

void check_part(std::string_view part, std::string_view path) {
  if (part == "..") {
    throw unsafe(path, "leaves its folder");
  }
  if (part.size() > longest_part || !is_portable_text(part)) {
    throw unsafe(path, "holds a name that not every system can store");
  }
  if (part.ends_with('.') || part.ends_with(' ') || is_reserved_on_windows(part)) {
    throw unsafe(path, "holds a name that Windows reserves");
  }
}

}  // namespace

std::string safe_path(std::string_view path) {
  if (path.starts_with('/')) {
    throw unsafe(path, "is absolute");
  }
  if (path.size() > longest_path) {
    throw unsafe(path, "is longer than 1024 bytes");
  }
  std::string result;
  result.reserve(path.size());
  for (std::string_view rest = path; !rest.empty();) {
    const auto part = rest.substr(0, rest.find('/'));
    rest.remove_prefix(std::min(part.size() + 1, rest.size()));
    if (!part.empty() && part != ".") {
      check_part(part, path);
      result.append(result.empty() ? "" : "/").append(part);
    }
  }
  return result;
}

std::string safe_name(std::string_view name) {
  constexpr std::size_t longest_name = 100;
  const auto is_foreign = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '_' && c != '.' && c != '+' && c != '-';
  };
  if (name.empty() || name.size() > longest_name || std::ranges::any_of(name, is_foreign)) {
    throw unsafe(name, "is not a plain name");
  }
  check_part(name, name);
  return std::string(name);
}

std::string link_destination(std::string_view link, std::string_view target) {
  const auto outward = [&] { return unsafe(link, "links outside its tree, to " + quote(target)); };
  if (target.empty() || target.starts_with('/')) {
    throw outward();
  }
  std::string result(parent_of(link));
  for (const auto& part : split_exactly(target, '/')) {
    if (part == "..") {
      if (result.empty()) {
        throw outward();
      }
      result.resize(parent_of(result).size());
    } else if (!part.empty() && part != ".") {
      result.append(result.empty() ? "" : "/").append(part);
    }
  }
  return safe_path(result);
}

std::string link_target(std::string_view link, std::string_view destination) {
  std::string target;
  for (auto folder = parent_of(link); !folder.empty(); folder = parent_of(folder)) {
    if (destination == folder || destination.starts_with(std::string(folder) + "/")) {
      destination.remove_prefix(std::min(folder.size() + 1, destination.size()));
      break;
    }
    target += "../";
  }
  return target.append(destination.empty() ? "." : destination);
}

std::string_view parent_of(std::string_view path) {
  const auto slash = path.rfind('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::string_view name_of(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

}  // namespace cudaup
