#include "unpack/deb_unpack.hpp"

#include "base/safe_path.hpp"
#include "unpack/member_reader.hpp"
#include "unpack/unpack_limits.hpp"

namespace cudaup {
namespace {

// Empty for a file that a toolkit has no use for.
std::string place_in_deb(std::string_view path) {
  static const std::vector<std::pair<std::string, std::string>> places{{"usr/include/*-linux-gnu/*", "include/"},
                                                                       {"usr/include/*", "include/"},
                                                                       {"usr/lib/*-linux-gnu/*", "lib/"},
                                                                       {"usr/bin/*", "bin/"},
                                                                       {"usr/src/*/bin/*", "bin/"},
                                                                       {"usr/local/*/compat/*", "compat/"}};
  for (const auto& [glob, folder] : places) {
    if (std::vector<std::string_view> stars; matches_glob(path, glob, &stars)) {
      return folder + std::string(stars.back());
    }
  }
  return matches_glob(path, "usr/share/doc/*/copyright") ? "LICENSE" : "";
}

// Any other link leads into another package, or to where this one would lie on a system.
bool is_link_to_a_sibling(const Member& member) {
  return !contains(member.target, '/') && (!member.path.ends_with(".so") || !member.path.starts_with("usr/lib/"));
}

}  // namespace

StagedComponents unpack_deb(ByteSource& source, const UnpackJob& job, const Cancel& cancel) {
  const auto route = [&](std::string_view member) -> std::optional<Place> {
    auto path = place_in_deb(member);
    return !path.empty() && job.keeps(path) ? std::optional(Place{job.components.front(), std::move(path)})
                                            : std::nullopt;
  };
  StagedFiles staged(job.folder, route, StagedFiles::Defects::refused_where_kept, job.read_only,
                     unpacked_limit(job.archive.size));
  MemberReader package(MemberReader::Format::ar, source, 0, job.progress.unpacked, cancel);
  auto member = package.next();
  while (member && !member->path.starts_with("data.tar")) {
    member = package.next();
  }
  if (!member) {
    throw unsound_archive("it has no data.tar");
  }
  MemberReader files(static_cast<MemberData&>(package));
  Buffer buffer;
  while (const auto file = files.next()) {
    cancel.check();
    if (file->type != Member::Type::link || is_link_to_a_sibling(*file)) {
      staged.add(*file, files, buffer);
    }
  }
  return staged.finish();
}

}  // namespace cudaup
