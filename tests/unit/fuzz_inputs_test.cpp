#include "fuzz/targets.hpp"
#include "os/files.hpp"
#include "unit/support.hpp"

namespace cudaup::test {

TEST_CASE("the fuzzers' seeds and past findings break no rule") {
  for (const auto& target : fuzz_targets()) {
    const auto folder = Path(CUDAUP_SOURCE_DIR) / "tests" / "fuzz" / "inputs" / target.first;
    REQUIRE_FALSE(os::list_folder(folder).empty());
    for (const auto& name : os::list_folder(folder)) {
      CAPTURE(target.first, name);
      CHECK_NOTHROW(exit_code_of([&] { target.second(os::read_file(folder / name).value()); }));
    }
  }
}

}  // namespace cudaup::test
