#pragma once

#include "resolve/request.hpp"
#include "resolve/verdict.hpp"

// A request against the built-in facts about one release. None of this needs a manifest.
namespace cudaup {

enum class DriverSupport : std::uint8_t { full, minor_version, forward, none };
std::string support_name(DriverSupport support);

// `forward` says only that the compatibility package would work, not that it is there.
DriverSupport driver_support(const Version& driver, const Version& release, bool windows);

// For the request's driver, on a Jetson too.
DriverSupport driver_support(const Request& request, const Version& release);

// The compiler, with the request's standard and glibc.
Verdict check_compiler(const Compiler& compiler, const Request& request, const Version& release,
                       const Platform& platform);

Verdict check_release(const Request& request, const Version& release);

// Where a framework was built for a CUDA that lacks one of the architectures, a newer toolkit alone would not make it
// run there. This says which build of it would, and is otherwise empty.
std::string other_build_needed(const Request& request);

}  // namespace cudaup
