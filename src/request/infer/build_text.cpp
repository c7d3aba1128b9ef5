#include "request/infer/build_text.hpp"

#include <fmt/format.h>

#include <cctype>

#include "catalog/architectures.hpp"
#include "catalog/releases.hpp"
#include "catalog/system.hpp"
#include "request/infer/dropped_names.hpp"

namespace cudaup {
namespace {

constexpr std::size_t longest_lead = 200;

bool is_in_token(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || contains(std::string_view("_-:./@"), letter);
}

// The same length, with spaces for what follows "#" or "// " on a line, and for CMake's #[[ ]].
std::string with_comments_blanked(std::string_view text) {
  std::string code(text);
  bool is_in_string = false;
  for (std::size_t at = 0; at < code.size(); ++at) {
    is_in_string = code[at] != '\n' && is_in_string != (code[at] == '"');
    const bool starts_comment =
        code[at] == '#' || (code[at] == '/' && code.compare(at, 3, "// ") == 0 && (at == 0 || code[at - 1] != ':'));
    if (!starts_comment || is_in_string) {
      continue;
    }
    const auto bracket = code.compare(at, 2, "#[") == 0 ? code.find_first_not_of('=', at + 2) : nowhere;
    const bool is_block = bracket != nowhere && code[bracket] == '[';
    const auto end = std::min(
        is_block ? code.find("]" + std::string(bracket - at - 2, '=') + "]", at) : code.find_first_of("\r\n", at),
        code.size());
    std::replace_if(
        code.begin() + static_cast<std::ptrdiff_t>(at), code.begin() + static_cast<std::ptrdiff_t>(end),
        [](char letter) { return letter != '\n'; }, ' ');
    at = end - 1;
  }
  return code;
}

Strings words_in(std::string_view text) {
  return split(text, "([{}]),;=\"' \t\r\n");
}

// CMake's "12.4" is a least version, and "12...<13" a range.
VersionRange cmake_range(const std::string& version, bool is_exact) {
  const auto dots = version.find("...");
  if (dots == std::string::npos) {
    return VersionRange::parse((is_exact ? "" : ">=") + version);
  }
  const auto last = version.substr(dots + 3);
  return VersionRange::parse(">=" + version.substr(0, dots) + (last.starts_with('<') ? "," : ",<=") + last);
}

class BuildFileScanner {
 public:
  explicit BuildFileScanner(std::string_view text)
      : blanked_(with_comments_blanked(text)), code_(blanked_), lines_(code_) {}

  FileFindings scan() {
    for (; at_ < code_.size(); at_ += token_.size() + 1) {
      token_ = code_.substr(at_, static_cast<std::size_t>(std::ranges::find_if_not(code_.substr(at_), is_in_token) -
                                                          code_.substr(at_).begin()));
      if (token_.size() >= 2) {
        folded_ = lower(token_);
        follow_conditions();
        read_library();
        read_version();
        read_architectures();
        read_fixed_path();
        read_standard();
      }
    }
    add_bound_of_known_releases();
    // Other parts of a project, such as one for SYCL, have standards of their own.
    if (found_.uses.empty() && !matches_any(code_, {"*nvcc*", "*NVCC*", "*CUDA_STANDARD*"})) {
      found_.standard = 0;
    }
    return std::move(found_);
  }

 private:
  [[nodiscard]] std::string_view rest() const { return code_.substr(at_ + token_.size(), longest_call); }
  [[nodiscard]] std::string_view rest_of_line() const { return rest().substr(0, rest().find('\n')); }

  // What stands before the token on its line.
  [[nodiscard]] std::string_view lead() const {
    const auto before = code_.substr(at_ - std::min(at_, longest_lead), std::min(at_, longest_lead));
    return before.substr(before.rfind('\n') + 1);
  }

  void follow_conditions() {
    const auto is_about_the_version = [&] {
      return matches_any(lower(rest_of_line()), {"*version*", "*major*", "*_ver*"});
    };
    if (!folded_.starts_with("if") && !folded_.starts_with("el") && !folded_.starts_with("end")) {
      return;
    }
    for (const auto& word : is_about_the_version() ? words_in(rest_of_line()) : Strings{}) {
      // 12.4, 124 and 12040 all start with the major.
      newest_compared_major_ = std::max(newest_compared_major_, parse_number(word.substr(0, 2)).value_or(0));
    }
    if (contains(Strings{"if", "ifeq", "ifneq", "ifdef", "ifndef"}, folded_)) {
      const bool continues_else = code_.substr(0, at_).ends_with("else ") && !conditions_.empty();
      conditions_.resize(conditions_.size() + (continues_else ? 0 : 1));
      conditions_.back() = conditions_.back() || is_about_the_version();
    } else if ((folded_ == "elseif" || folded_ == "elif") && !conditions_.empty()) {
      conditions_.back() = conditions_.back() || is_about_the_version();
    } else if (folded_ == "endif" && !conditions_.empty()) {
      conditions_.pop_back();
    }
  }

  void links(std::string_view name, std::string_view shown) {
    if (const auto used = usage_facts().with_library(name.substr(0, name.find('.'))); used.row != nullptr) {
      add_use(found_.uses, {used, lines_.line_at(at_), "links " + printable(shown), "", true});
    }
  }

  // Capitals are a CMake variable's or a keyword's, and any project may have a target called `cuda` or `toolkit`.
  [[nodiscard]] bool is_plain_library_name() const {
    return token_.front() == folded_.front() && !contains(token_, '.') && folded_ != "cuda" && folded_ != "toolkit";
  }

  void read_library() {
    const auto& facts = usage_facts();
    // A generator expression puts its own colon before a target.
    const auto shown = token_.substr(token_.find("CUDA::") == nowhere ? 0 : token_.find("CUDA::"));
    std::vector<std::string_view> stars;
    if (const auto* prefix =
            find_first(facts.link_prefixes, [&](const std::string& one) { return shown.starts_with(one); })) {
      links(shown.substr(prefix->size()), shown);
    } else if (token_.starts_with("CUDA_") && std::ranges::any_of(facts.link_variables, [&](const std::string& glob) {
                 return matches_glob(token_, glob, &stars);
               })) {
      links(stars.back(), token_);
    } else if (std::ranges::any_of(facts.link_assignments,
                                   [&](const std::string& key) { return token_.ends_with(key); })) {
      const auto words = split(rest().substr(0, rest().find_first_of("\"\n")), "=");
      links(words.empty() ? "" : words.back(), words.empty() ? "" : words.back());
    } else if (contains(facts.link_lists, folded_.substr(folded_.rfind('.') + 1))) {
      link_list_end_ = std::max(link_list_end_, at_ + token_.size() + bracketed(rest()).size());
    } else if (at_ < link_list_end_ && is_plain_library_name()) {
      links(token_, token_);
    } else if (const auto program = token_.substr(token_.rfind('/') + 1); contains(facts.build_programs, program)) {
      add_use(found_.uses, {{facts.with_program(program)}, lines_.line_at(at_), "runs " + std::string(program)});
    }
  }

  void bound(const std::function<VersionRange()>& read, const std::string& why, bool is_certain,
             bool is_from_architecture = false) {
    constexpr std::size_t most_bounds = 50;
    try {
      const auto releases = read();
      const auto is_the_same = [&](const FileFindings::Bound& known) {
        return known.bound.releases.text() == releases.text() && known.bound.is_certain == is_certain;
      };
      if (found_.bounds.size() < most_bounds && std::ranges::none_of(found_.bounds, is_the_same)) {
        found_.bounds.push_back(
            {{releases, fmt::format("{} CUDA {}", why, releases.in_words()), is_certain, is_from_architecture},
             lines_.line_at(at_)});
      }
    } catch (const Error&) {
      // It is worked out while the build is configured.
    }
  }

  void read_version() {
    if (folded_ == "cudarc") {
      read_cudarc();
    }
    if (folded_ != "project" && folded_ != "enable_language" && folded_ != "find_package" && folded_ != "dependency") {
      return;
    }
    const auto call = bracketed(rest());
    const auto words = words_in(call);
    const bool is_meson = folded_ == "dependency";
    if (is_meson ? words.empty() || words.front() != "cuda"
                 : !contains(words, "CUDA") && !contains(words, "CUDAToolkit")) {
      return;
    }
    add_use(found_.uses, {{usage_facts().with_program("nvcc")}, lines_.line_at(at_), "asks for CUDA"});
    if (const auto version = call.find("version"); is_meson && version != nowhere) {
      const auto quoted = split_exactly(call.substr(version), '\'');
      bound([&] { return VersionRange::parse(quoted.size() > 1 ? quoted[1] : "?"); }, "asks for",
            conditions_.empty() && call.find("required") == nowhere);
    } else if (folded_ == "find_package" && words.size() > 1 && words[0].starts_with("CUDA") &&
               starts_with_digit(words[1])) {
      bound([&] { return cmake_range(words[1], contains(words, "EXACT")); }, "asks for",
            conditions_.empty() && contains(words, "REQUIRED"));
    }
  }

  // Its build script stops at any release that it does not list, unless a feature names one.
  void read_cudarc() {
    const bool is_locked = code_.substr(0, at_).ends_with("name = \"");
    const auto words = words_in(is_locked ? rest().substr(0, 40) : rest_of_line());
    const auto* number = find_first(words, starts_with_digit);
    const auto version = number != nullptr ? Version::try_parse(*number) : std::nullopt;
    if (!version) {
      return;
    }
    // Cargo takes the newest of a series, unless a lock says otherwise.
    const auto taken = is_locked ? *version : Version::parse(version->series()).newest();
    std::pair<Version, VersionRange> in_force;
    for (const auto& [since, releases] : usage_facts().cuda_by_cudarc) {
      if (const auto first = Version::parse(since); first <= taken && first > in_force.first) {
        in_force = {first, releases};
      }
    }
    if (!in_force.second.is_open()) {
      bound([&] { return in_force.second; }, fmt::format("takes cudarc {}, which builds with", version->text()), false);
    }
  }

  void builds_for(std::string_view name) {
    const auto* architecture = architecture_facts().find(
        static_cast<int>(parse_number(name.substr(0, name.find_first_not_of(digits))).value_or(0) % 1000));
    // Behind a condition, one that no release here builds for is there for the toolkits of long ago.
    if (architecture == nullptr || architecture->twin != 0 ||
        (!conditions_.empty() && architecture->cuda.anchor() < release_facts().releases.front().since &&
         !architecture->cuda.holds(release_facts().releases.front().since))) {
      return;
    }
    if (!contains(conditions_, true)) {
      bound([&] { return architecture->cuda; }, fmt::format("builds for sm_{}, which needs", architecture->name), false,
            true);
    } else if (!architecture->cuda.holds(release_facts().newest()) &&
               (fitted_.architecture == nullptr || architecture->number > fitted_.architecture->number)) {
      fitted_ = {architecture, lines_.line_at(at_)};
    }
  }

  // A build that asks for the version fits its architectures to it, but only for the releases that it has heard of.
  void add_bound_of_known_releases() {
    const auto* dropped = fitted_.architecture;
    if (dropped != nullptr && newest_compared_major_ >= release_facts().releases.front().since[0] &&
        dropped->cuda.holds(Version::parse(std::to_string(newest_compared_major_)))) {
      found_.bounds.push_back(
          {{dropped->cuda,
            fmt::format("builds for sm_{}, which needs CUDA {}", dropped->name, dropped->cuda.in_words()), false, true},
           fitted_.line});
    }
  }

  void read_architectures() {
    if (std::string_view name = token_; take_prefix(name, "compute_") || take_prefix(name, "sm_")) {
      // --cuda-gpu-arch is clang's.
      if (matches_any(lead(), {"*arch=", "*arch "}) && !matches_any(lead(), {"*-gpu-arch="})) {
        builds_for(name);
      }
    } else if (const auto found = usage_facts().cuda_by_architecture_helper.find(folded_);
               found != usage_facts().cuda_by_architecture_helper.end()) {
      bound([&] { return found->second; }, "calls " + folded_ + ", whose architectures need", false, true);
    } else if (token_.front() != folded_.front() && matches_any(token_, usage_facts().architecture_variables)) {
      const auto words = split(rest_of_line().substr(0, rest_of_line().find(')')), "?:=;\"' \t\r");
      if (!words.empty() && words.front() == "native" && found_.native_gpu_line == 0) {
        found_.native_gpu_line = lines_.line_at(at_);
      }
      std::for_each(words.begin(), std::ranges::find_if_not(words, starts_with_digit),
                    [&](const std::string& word) { builds_for(word); });
    }
  }

  void read_standard() {
    const bool is_flag = (folded_ == "-std" || folded_ == "--std") && rest().size() > 1;
    if (!is_flag && !matches_any(folded_, {"*cxx_standard", "*cuda_standard", "cxx_std_*", "cuda_std_*", "cpp_std"})) {
      return;
    }
    constexpr std::size_t furthest = 12;
    const auto text = code_.substr(at_, token_.size() + furthest);
    const auto number = text.substr(std::min(text.find_first_of(digits), text.size()), 2);
    const auto year = static_cast<int>(parse_number(number).value_or(0));
    constexpr int last_century = 89;
    if (year > found_.standard && year < last_century && (!is_flag || contains(text, '+'))) {
      found_.standard = year;
      found_.standard_line = lines_.line_at(at_);
    }
  }

  void read_fixed_path() {
    constexpr std::size_t most_paths = 50;

    auto path = token_.substr(token_.starts_with("-I") || token_.starts_with("-L") ? 2 : 0);
    const auto name = path.starts_with('/') ? path.find("/cuda") : nowhere;
    const auto folder = path.substr(0, name == nowhere ? 0 : path.find('/', name + 1));
    if (folder.empty() || !matches_any(folder, system_facts().toolkit_folders) ||
        found_.fixed_paths.size() >= most_paths) {
      return;
    }
    auto words = split(lead(), " \t:?=\"");
    std::erase(words, "export");
    const bool is_assignment = words.size() == 1 && contains(lead(), '=') && path == token_ &&
                               split(rest_of_line(), "\"").empty() && std::ranges::all_of(words.front(), is_in_token);
    take_suffix(path, "/");
    found_.fixed_paths.push_back(
        {.folder = std::string(folder),
         .rest = std::string(path.substr(folder.size())),
         .variable = is_assignment ? words.front() : "",
         .is_default = contains(lead(), '?'),
         .is_needed = matches_any(std::string(lead()) + std::string(token_), usage_facts().lines_that_need_their_path),
         .line = lines_.line_at(at_)});
  }

  std::string blanked_;
  std::string_view code_;
  LineCounter lines_;
  std::size_t at_ = 0;
  std::string_view token_;
  std::string folded_;
  std::vector<bool> conditions_;  // for each open `if`, whether it is about a version
  std::uint64_t newest_compared_major_ = 0;
  struct {
    const Architecture* architecture = nullptr;  // the newest that those conditions name and the newest release lacks
    std::size_t line = 0;
  } fitted_;
  std::size_t link_list_end_ = 0;
  FileFindings found_;
};

}  // namespace

FileFindings read_source_file(std::string_view text, bool is_cuda) {
  FileFindings found{uses_in_source(text)};
  if (is_cuda || !found.uses.empty()) {
    add_bound_of_dropped_names(text, found);
  }
  return found;
}

FileFindings read_build_file(std::string_view text) {
  return BuildFileScanner(text).scan();
}

FileFindings read_go_file(std::string_view text) {
  const auto end = text.find("import \"C\"");
  std::string preamble(text.substr(0, end == nowhere ? 0 : end));
  for (const char* mark : {"//", "/*", "*/", "#cgo"}) {
    preamble = replace_all(std::move(preamble), mark, " ");
  }
  auto found = read_build_file(preamble);
  append(found.uses, uses_in_source(preamble));
  if (!found.uses.empty()) {
    add_bound_of_dropped_names(text, found);
  }
  return found;
}

}  // namespace cudaup
