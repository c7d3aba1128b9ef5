#pragma once

#include <string>

#include "base/cancel.hpp"
#include "base/reporter.hpp"
#include "os/file.hpp"

namespace cudaup::os {

// Locks the file at `path`, making it and its folder where needed, for as long as the result is held.
// A wait is announced as one for `purpose`, and is given up after two hours. A holder may delete the file.
File lock_file(const Path& path, File::Lock kind, const std::string& purpose, Reporter& reporter, const Cancel& cancel);

// Deletes the folder of a lock file, with all in it. The lock goes last, and the folder only if no one has come for it.
void remove_locked_folder(File lock);

}  // namespace cudaup::os
