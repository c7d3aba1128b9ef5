#pragma once

#include "base/byte_source.hpp"
#include "unpack/staged_files.hpp"

// NVIDIA's .run and .exe installers, read as the plain archives that they carry. Neither is ever run.
namespace cudaup {

// Where the payload starts. A file that has none is Fault::integrity.
std::uint64_t find_makeself_payload(ByteSource& source, const Cancel& cancel);
std::uint64_t find_seven_zip_payload(ByteSource& source, const Cancel& cancel);

// Sorts members into components: those likely to be asked for, so that 3 GB are not fetched twice, and `also`.
Router installer_router(bool is_run, const Strings& also);
// Where the router puts the one licence that covers them all.
Place installer_licence();

}  // namespace cudaup
