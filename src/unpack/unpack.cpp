#include "unpack/unpack.hpp"

#include <fmt/format.h>

#include "base/safe_path.hpp"
#include "unpack/deb_unpack.hpp"
#include "unpack/installer_payload.hpp"
#include "unpack/member_reader.hpp"
#include "unpack/unpack_limits.hpp"
#include "unpack/xz_reader.hpp"
#include "unpack/zip_unpack.hpp"

namespace cudaup {
namespace {

void add_all(MemberReader& reader, StagedFiles& staged) {
  Buffer buffer;
  while (const auto member = reader.next()) {
    staged.add(*member, reader, buffer);
  }
}

void unpack_tar_xz(ByteSource& source, const UnpackJob& job, StagedFiles& staged, const Cancel& cancel) {
  XzReader xz(source, {.decoded_size = unpacked_limit(job.archive.size)}, job.pool, job.folder / "scratch", cancel);
  MemberReader reader([&] {
    job.progress.unpacked = xz.consumed();
    return xz.next();
  });
  add_all(reader, staged);
  while (!xz.next().empty()) {  // The last check lies behind tar's padding.
  }
  const auto [blocks, segments] = xz.blocks_and_segments();
  job.reporter.debug(fmt::format("{}: {} xz blocks, decoded in {} parts", name_of(job.archive.path), blocks, segments));
}

StagedFiles staging_for(const UnpackJob& job, Router router) {
  using enum StagedFiles::Defects;
  return {job.folder, std::move(router), job.archive.is_installer() ? refused_where_kept : refused_anywhere,
          job.read_only, unpacked_limit(job.archive.expected_size())};
}

StagedComponents unpack_installer(ByteSource& source, const UnpackJob& job, const Cancel& cancel) {
  const bool is_run = job.archive.format == Archive::Format::makeself;
  auto staged = staging_for(job, installer_router(is_run, job.components));
  const auto begin = is_run ? find_makeself_payload(source, cancel) : find_seven_zip_payload(source, cancel);
  MemberReader reader(is_run ? MemberReader::Format::tar_gz : MemberReader::Format::seven_zip, source, begin,
                      job.progress.unpacked, cancel);
  add_all(reader, staged);
  staged.share(installer_licence());
  return staged.finish();
}

StagedFiles staging_below_top_folder(const UnpackJob& job) {
  return staging_for(job, [&](std::string_view member) -> std::optional<Place> {
    const auto top = member.find('/');  // Whatever its name.
    if (top == std::string_view::npos || !job.keeps(member.substr(top + 1))) {
      return std::nullopt;
    }
    return Place{job.components.front(), std::string(member.substr(top + 1))};
  });
}

}  // namespace

StagedComponents unpack(ByteSource& source, const UnpackJob& job, const Cancel& cancel) {
  job.progress.unpacked = 0;
  if (job.archive.is_installer()) {
    return unpack_installer(source, job, cancel);
  }
  if (job.archive.format == Archive::Format::deb) {
    return unpack_deb(source, job, cancel);
  }
  if (job.archive.format == Archive::Format::unknown) {
    throw Error(Fault::other, "it is neither a .tar.xz nor a .zip", "a newer cudaup may be able to unpack it");
  }
  auto staged = staging_below_top_folder(job);
  if (job.archive.format == Archive::Format::tar_xz) {
    unpack_tar_xz(source, job, staged, cancel);
  } else {
    unpack_zip(source, job, staged, cancel);
  }
  return staged.finish();
}

}  // namespace cudaup
