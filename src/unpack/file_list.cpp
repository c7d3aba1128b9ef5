#include "unpack/file_list.hpp"

#include <fmt/format.h>

#include "base/cancel.hpp"
#include "base/digest.hpp"
#include "base/json.hpp"
#include "base/safe_path.hpp"
#include "os/files.hpp"

namespace cudaup {
namespace {

std::string header_for(std::string_view body, int format) {
  return fmt::format("cudaup files {} {}", format, fingerprint(body));
}

Error damaged() {
  return {Fault::integrity, "its list of files is damaged"};
}

std::string_view take_field(std::string_view& text, char separator) {
  const auto field = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

std::uint64_t take_number(std::string_view& line) {
  const auto number = parse_number(take_field(line, '\t'));
  if (!number) {
    throw damaged();
  }
  return *number;
}

FileRecord read_line(std::string_view line) {
  const auto kind = take_field(line, '\t');
  FileRecord file{.path = safe_path(take_field(line, '\t')), .executable = kind == "x"};
  file.components = split(take_field(line, '\t'), ",");
  if (kind == "l") {
    file.link = safe_path(line);
  } else if (kind == "e" && line.starts_with('/')) {
    file.link = line;
  } else {
    file.size = take_number(line);
    file.checksum = take_number(line);
    if (!line.empty()) {
      file.modified = static_cast<std::int64_t>(take_number(line));
    }
  }
  if (file.path.empty()) {
    throw damaged();
  }
  return file;
}

}  // namespace

std::string FileRecord::link_text() const {
  return is_outside_link() ? link.value() : link_target(path, link.value());
}

std::string write_file_list(const FileList& files) {
  std::string body;
  for (const auto& file : files) {
    const auto out = std::back_inserter(body);
    const auto components = join(file.components, ",");
    if (file.link) {
      fmt::format_to(out, "{}\t{}\t{}\t{}\n", file.is_outside_link() ? 'e' : 'l', file.path, components, *file.link);
    } else {
      fmt::format_to(out, "{}\t{}\t{}\t{}\t{}\t{}\n", file.executable ? 'x' : 'f', file.path, components, file.size,
                     file.checksum, file.modified ? std::to_string(*file.modified) : "");
    }
  }
  return header_for(body, stored_format) + "\n" + body;
}

FileList read_file_list(std::string_view text) {
  // Formats 1 and 2 both wrote 1 here, and no times.
  const auto header = take_field(text, '\n');
  if (header != header_for(text, header.starts_with("cudaup files 1 ") ? 1 : stored_format)) {
    throw damaged();
  }
  const auto count = static_cast<std::size_t>(std::count(text.begin(), text.end(), '\n'));
  if (count > most_files) {
    throw damaged();
  }
  FileList files;
  files.reserve(count);
  while (!text.empty()) {
    files.push_back(read_line(take_field(text, '\n')));
  }
  return files;
}

void sort_by_path(FileList& files) {
  // They come in sorted runs, which a merge sort is much the quicker at.
  std::stable_sort(files.begin(), files.end(),
                   [](const FileRecord& a, const FileRecord& b) { return a.path < b.path; });
}

std::optional<std::string> check_file(const Path& root, const FileRecord& file) {
  const Path path = root / file.path;
  const auto status = os::status(path);
  if (std::error_code absent; !status || (file.is_outside_link() && !fs::exists(path, absent))) {
    return "missing";
  }
  if (file.link) {
    const bool is_right = status->type == os::Status::Type::link && fs::read_symlink(path) == file.link_text();
    return is_right ? std::nullopt : std::optional("changed");
  }
  if (status->type != os::Status::Type::file || status->size != file.size) {
    return "changed";
  }
  Checksummer sum;
  os::read_pieces(os::File::open(path), [&](std::string_view piece) {
    Cancel::root().check();
    sum.add(piece);
  });
  if (sum.finish() != file.checksum) {
    return "changed";
  }
  return os::has_posix_files() && file.executable && !status->executable ? std::optional("not executable")
                                                                         : std::nullopt;
}

Strings PathSet::add(const std::string& path) {
  const auto refusal = [&](std::string_view problem) {
    return refused_content(fmt::format("the path {} {}", quote(path), problem));
  };
  if (const auto other = obstacle_to(path)) {
    throw refusal(other->size() < path.size() ? "passes through a link or file, " + quote(*other)
                                              : "collides with another that differs at most in case");
  }
  Strings added;
  for (std::string folder(parent_of(path)); !folder.empty() && folders_.insert(folder).second;
       folder = parent_of(folder)) {
    written_.emplace(lower(folder), folder);
    added.insert(added.begin(), folder);
  }
  written_.emplace(lower(path), path);
  if (written_.size() > most_files) {
    throw refusal(fmt::format("is past the limit of {} files", most_files));
  }
  return added;
}

bool PathSet::is_folder(const std::string& path) const {
  return folders_.contains(path);
}

std::optional<std::string> PathSet::obstacle_to(const std::string& path) const {
  if (const auto same = written_.find(lower(path)); same != written_.end()) {
    return same->second;
  }
  for (std::string folder(parent_of(path)); !folder.empty() && !folders_.contains(folder); folder = parent_of(folder)) {
    if (const auto other = written_.find(lower(folder)); other != written_.end() && !folders_.contains(other->second)) {
      return other->second;
    }
  }
  return std::nullopt;
}

}  // namespace cudaup
