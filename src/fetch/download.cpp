#include "fetch/download.hpp"

#include <fmt/format.h>

#include "base/parallel.hpp"
#include "base/safe_path.hpp"
#include "fetch/transfer.hpp"
#include "os/files.hpp"

namespace cudaup {
namespace {

// Gives the mismatch, where the bytes were not the archive's. Other failures are thrown.
std::optional<Error> try_once(Transfer& transfer, Spool& spool, bool has_digest, const Cancel& cancel,
                              const std::function<void(ByteSource&, const Cancel&)>& consume) {
  ThreadGroup fetching(cancel);
  fetching.start_or_run([&] {
    try {
      transfer.run(fetching.cancel());
      spool.close();
    } catch (...) {
      spool.close(Error::current());
    }
  });
  std::optional<Error> refusal;
  try {
    consume(spool, cancel);
  } catch (const Error& error) {
    if (error.fault != Fault::integrity) {
      throw;
    }
    // Only the digest tells a bad archive from a damaged download.
    refusal = error;
  }
  try {
    spool.complete(cancel);
  } catch (const Error& error) {
    if (error.fault != Fault::integrity) {
      throw;
    }
    return error;
  }
  if (refusal && has_digest) {
    throw Error(*refusal);
  }
  return refusal;
}

}  // namespace

void download(const Archive& archive, const Path& spool_path, const Address& address, Progress& progress,
              Reporter& reporter, const Cancel& cancel,
              const std::function<void(ByteSource&, const Cancel&)>& consume) {
  os::make_folders(spool_path.parent_path());
  for (std::size_t attempt = 0;; ++attempt) {
    std::optional<Error> mismatch;
    try {
      Spool spool(spool_path, progress);
      Transfer transfer(archive, spool, address, attempt, progress, reporter);
      mismatch = try_once(transfer, spool, !address.part, cancel, consume);
    } catch (const Error& error) {
      const bool can_resume = error.fault == Fault::network || error.fault == Fault::interrupted ||
                              error.detail == Detail::out_of_resources;
      if (!can_resume || Spool::resumable(spool_path) == 0) {
        os::remove_all(spool_path);
      }
      throw;
    }
    os::remove_all(spool_path);
    if (!mismatch) {
      return;
    }
    if (!address.mirrors.may_fetch_damaged_again(attempt + 1)) {
      throw Error(*mismatch);
    }
    reporter.info(fmt::format("{}; fetching it again", mismatch->summary()));
  }
}

}  // namespace cudaup
