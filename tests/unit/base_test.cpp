#include "base/safe_path.hpp"
#include "base/text.hpp"
#include "base/url.hpp"
#include "base/version.hpp"
#include "catalog/manifest.hpp"
#include "os/windows_command.hpp"
#include "unit/support.hpp"

namespace cudaup::test {

TEST_CASE("versions order by number and keep their spelling") {
  CHECK(Version::parse("12.10") > Version::parse("12.9.2"));
  CHECK(Version::parse("570.124.06") > Version::parse("570.86.10"));
  CHECK(Version::parse("24.03").text() == "24.03");
  CHECK(Version::parse("2.32.6-cuda12.9").suffix() == "cuda12.9");
  CHECK_FALSE(Version::try_parse("12..1"));
}

TEST_CASE("a bound covers all that it is a prefix of") {
  const auto holds = [](const char* range, const char* version) {
    return VersionRange::parse(range).holds(Version::parse(version));
  };
  CHECK(holds("<=12.9", "12.9.2"));
  CHECK(holds(">= 12.4 <13", "12.4.0"));
  CHECK(holds("V12.x", "12.9.2"));
  CHECK_FALSE(holds(">12.4", "12.4.1"));
  CHECK_FALSE(holds("12.1", "12.10.0"));
  CHECK_FALSE(holds(">=12,!=12.3", "12.3.2"));
  for (const char* bad : {"", "12,9", ">=", "12.9-beta", "12.9; rm"}) {
    CHECK(exit_code_of([&] { VersionRange::parse(bad); }) == 2);
  }
}

TEST_CASE("a listing gives each label once, in order, whatever its markup") {
  const auto labels = labels_in_listing(
      "<a href='redistrib_12.10.0.json'>redistrib_12.10.0.json</a><a href=\"redistrib_12.9.1.json\">x</a>"
      "<Key>a/redistrib_2.32.6-cuda12.9.json</Key> redistrib_features_1.json redistrib_13.0.0.json.bak");
  CHECK(map_to(labels, [](const Version& label) { return label.text(); }) ==
        Strings{"2.32.6-cuda12.9", "12.9.1", "12.10.0"});
}

TEST_CASE("a URL shows no secret, and keeps its login only for its own origin") {
  const auto url = Url::parse("https://me:secret@one.test/base?token=secret").below("a b/c+d");
  CHECK(url.text() == "https://one.test/base/a%20b/c%2Bd");
  CHECK(url.with_secrets() == "https://me:secret@one.test/base/a%20b/c%2Bd?token=secret");
  CHECK(url.redirected_to("https://one.test/x").with_secrets() == "https://me:secret@one.test/x");
  CHECK(url.redirected_to("https://one.test:8443/x").with_secrets() == "https://one.test:8443/x");
  CHECK(without_credentials("bad http://me:se/cr@et@one.test/?secret here") == "bad http://one.test/ here");
}

TEST_CASE("property: a link's target leads back to its destination, climbing only at its start") {
  Chance chance(1);
  const auto path = [&] {
    Strings parts(1 + chance.below(4));
    std::generate(parts.begin(), parts.end(), [&] { return chance.pick(Strings{"a", "ab", "b"}); });
    return join(parts, "/");
  };
  for (int i = 0; i < 2000; ++i) {
    const auto link = path();
    const auto destination = path();
    const auto target = link_target(link, destination);
    REQUIRE(link_destination(link, target) == destination);
    REQUIRE(target.find("..", target.find_first_not_of("./")) == std::string::npos);
  }
}

TEST_CASE("Windows command lines keep each word whole") {
  CHECK(os::windows_command_line({"a", "", "b c\\", "d\\\"e"}) == R"(a "" "b c\\" "d\\\"e")");
  CHECK(os::batch_command_line({"x.bat", "a&b", "%P%"}) ==
        R"(cmd.exe /e:on /v:off /d /s /c "x.bat "a&b" "%%cd:~,%P%%cd:~,%"")");
  CHECK(exit_code_of([] { os::batch_command_line({"x.bat", "a\nb"}); }) == 2);
}

TEST_CASE("a glob's star stays within one name only before a slash") {
  std::vector<std::string_view> stars;
  CHECK(matches_glob("targets/x86/lib/stubs/a.so", "targets/*/lib/*", &stars));
  CHECK(stars == std::vector<std::string_view>{"x86", "stubs/a.so"});
  CHECK_FALSE(matches_glob("targets/x86/cmake/lib/a", "targets/*/lib/*"));
  CHECK(matches_glob("targets/x86/lib/stubs/a.so", "**/stubs/*"));
  CHECK(matches_glob("lib/a.a.a", "*.a"));
  CHECK_FALSE(matches_glob("lib/a.a.so", "*.a"));
  CHECK_FALSE(matches_glob("ab", "ab*b"));
}

}  // namespace cudaup::test
