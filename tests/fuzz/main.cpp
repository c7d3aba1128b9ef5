#include "base/error.hpp"
#include "fuzz/targets.hpp"
#include "os/process.hpp"

// One program serves every target; FUZZ_TARGET names it.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto target = cudaup::test::fuzz_targets().at(cudaup::os::variable("FUZZ_TARGET").value());
  try {
    target({reinterpret_cast<const char*>(data), size});
  } catch (const cudaup::Error&) {
    // A refusal is a right answer.
  }
  return 0;
}
