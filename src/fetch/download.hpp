#pragma once

#include <functional>

#include "base/byte_source.hpp"
#include "catalog/manifest.hpp"
#include "fetch/mirrors.hpp"

namespace cudaup {

// How many archives are fetched side by side.
constexpr std::size_t downloads_at_once = 8;

// Fetches an archive through the spool file at `spool`, while `consume` reads it on this thread. Returns only if the
// archive has its size and digest. Where it has not, all starts over once, or once per mirror, so `consume` must too.
// A part of a file has no digest: `consume` checks it, and refuses it as Fault::integrity.
// The spool is kept only where a later run could resume it.
void download(const Archive& archive, const Path& spool, const Address& address, Progress& progress, Reporter& reporter,
              const Cancel& cancel, const std::function<void(ByteSource&, const Cancel&)>& consume);

}  // namespace cudaup
