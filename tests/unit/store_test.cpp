#include "activate/switching.hpp"
#include "bundle/index.hpp"
#include "unit/support.hpp"

namespace cudaup::test {

TEST_CASE("a bundle's index is checked as an archive is") {
  const auto code_for = [](const FileList& files, const std::vector<std::uint64_t>& offsets, std::size_t frames = 1) {
    const Receipt receipt{.selection = {.release = Version::parse("12.8.1"), .platform = "linux-x86_64"},
                          .file_list = "f"};
    const BundleIndex index{receipt, files, offsets, std::vector<BundleIndex::Frame>(frames, {10, 4 * mebibyte})};
    return exit_code_of([&] { BundleIndex::read(index.write().substr(BundleIndex::header_size)); });
  };
  CHECK(code_for({{.path = "a/b", .size = 5}}, {512}) == 0);
  for (const char* path : {"../b", "/b", "a/nul", ".cudaup/receipt.json", "version.json"}) {
    CHECK(code_for({{.path = path}}, {512}) == 5);
  }
  CHECK(code_for({{.path = "a", .link = "../b"}}, {512}) == 5);
  CHECK(code_for({{.path = "a", .link = "c"}, {.path = "a/b"}}, {512, 1024}) == 5);
  CHECK(code_for({{.path = "a", .size = 600}, {.path = "b"}}, {512, 1024}) == 5);
  CHECK(code_for({{.path = "a", .size = UINT64_MAX}}, {512}) == 5);
  CHECK(code_for({}, {}, 1000) == 5);
}

TEST_CASE("property: after any switches, only the last toolkit shows, and leaving restores the user's values") {
  Chance chance(5);
  const std::string separator(1, os::list_separator());
  const Strings folders{"/usr/bin", "/a/bin", "/b/bin", "", "/x y"};
  const auto toolkit = [&](const std::string& root) {
    using enum Change::Kind;
    Activation activation{.root = root, .changes = {{prepend, "PATH", {root + "/bin", root + "/lib"}}}};
    activation.changes.push_back(chance.one_in(2) ? Change{set, "ONE", {root}} : Change{unset, "ONE", {}});
    activation.changes.push_back({prepend_flag, chance.pick(Strings{"TWO", "THREE"}), {"-" + root}});
    return activation;
  };
  for (int i = 0; i < 300; ++i) {
    os::Environment mine;
    for (const char* name : {"PATH", "ONE", "TWO"}) {
      if (!chance.one_in(3)) {
        mine[name] = join({chance.pick(folders), chance.pick(folders), chance.pick(folders)}, separator);
      }
    }
    auto environment = mine;
    for (int step = 0; step < 4; ++step) {
      const auto next = toolkit(chance.pick(Strings{"/a", "/b"}));
      environment = switched(environment, next);
      REQUIRE(environment == switched(mine, next));
    }
    REQUIRE(deactivated(environment) == mine);
  }
}

}  // namespace cudaup::test
