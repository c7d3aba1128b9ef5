#include "request/infer/programs.hpp"

#include <fmt/format.h>

#include <set>

#include "catalog/usage.hpp"
#include "catalog/wheels.hpp"
#include "elf/image.hpp"
#include "request/infer/folder_walk.hpp"

namespace cudaup {
namespace {

std::string processor_of(const elf::Header& header) {
  const std::map<unsigned, std::string> names{{21, "ppc64le"}, {62, "x86_64"}, {183, "aarch64"}};
  return names.contains(header.machine) ? names.at(header.machine) : "";
}

// Empty where the SONAME does not tell.
VersionRange releases_with(const UsageFacts::Row& row, const Version& number) {
  if (const auto listed = row.cuda_by_soname.find(number.text()); listed != row.cuda_by_soname.end()) {
    return listed->second;
  }
  return row.soname_is == "cuda" ? VersionRange::parse(std::to_string(number[0])) : VersionRange();
}

class ProgramScanner {
 public:
  void scan(const Path& path, const std::string& shown) {
    std::error_code unreadable;
    if (!seen_.insert(fs::canonical(path, unreadable)).second || !fs::is_regular_file(path, unreadable)) {
      return;
    }
    Strings needed;
    Strings folders;
    Inference own;
    try {
      const auto file = os::File::open(path);
      const auto image = elf::Image::of(file);
      std::string magic(2, '\0');
      findings.windows_programs += !image && file.read_at(0, magic) == 2 && magic == "MZ" ? 1 : 0;
      if (!image) {
        return;
      }
      ++findings.elf_files;
      needed = image->needed();
      folders = image->run_path();
      own.processor = processor_of(image->header());
    } catch (const Error&) {
      return;  // The loader could not read it either.
    }
    folders.emplace_back("$ORIGIN");
    const auto origin = fs::canonical(path, unreadable).parent_path().string();
    for (const auto& soname : needed) {
      if (!take_library(soname, shown, own)) {
        follow(soname, folders, origin);
      }
    }
    if (!own.needs.empty()) {
      findings.inference.add(std::move(own));
    }
  }

  void scan_followed() {
    while (!followed_.empty()) {
      const auto path = std::move(followed_.back());
      followed_.pop_back();
      scan(path, printable(path.filename().string()));
    }
  }

  ProgramFindings findings;

 private:
  // False where it is not CUDA's.
  static bool take_library(const std::string& soname, const std::string& shown, Inference& inference) {
    const auto stem = library_stem(soname);
    const auto name = stem.substr(std::min<std::size_t>(stem.size(), 3));
    const auto* row = stem.empty() ? nullptr : usage_facts().with_library(name.substr(0, name.find(".alt"))).row;
    if (row == nullptr || row->component == "compiler" || contains(usage_facts().driver_libraries, name)) {
      return false;
    }
    const auto why = fmt::format("{} needs {}", shown, printable(soname));
    const auto number = Version::try_parse(soname.substr(std::min(stem.size() + 4, soname.size())));
    const bool has_own_major = number && row->soname_is == "own";
    inference.need({.component = row->component,
                    .why = why,
                    .version = has_own_major ? Version::try_parse(std::to_string((*number)[0])) : std::nullopt});
    if (const auto releases = number ? releases_with(*row, *number) : VersionRange(); !releases.is_open()) {
      inference.claim({releases, releases, fmt::format("{}, which is of CUDA {}", why, releases.in_words())});
    }
    inference.loaded.push_back(stem);
    for (const auto& opened : row->also_opens) {
      inference.need({opened, stem + " opens it", ComponentRequest::Presence::optional});
    }
    return true;
  }

  void follow(const std::string& soname, const Strings& folders, const std::string& origin) {
    for (const auto& folder : folders) {
      const auto path = Path(replace_all(replace_all(folder, "${ORIGIN}", origin), "$ORIGIN", origin)) / soname;
      if (std::error_code absent; path.is_absolute() && fs::exists(path, absent)) {
        followed_.push_back(path);
        return;
      }
    }
  }

  std::set<Path> seen_;
  std::vector<Path> followed_;
};

}  // namespace

ProgramFindings scan_programs(const Path& root, const std::string& typed) {
  ProgramScanner scanner;
  for (const auto& file :
       files_under(root, Skip::nothing, [](std::string_view name) { return !name.ends_with(".o"); })) {
    // CMake's trial programs link what the project may not.
    if (file.find("/CMakeFiles/", root.generic_string().size()) == std::string::npos) {
      scanner.scan(file, as_typed(file, root, typed));
    }
  }
  scanner.scan_followed();
  return std::move(scanner.findings);
}

}  // namespace cudaup
