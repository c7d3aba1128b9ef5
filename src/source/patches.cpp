#include "source/patches.hpp"

#include <fmt/format.h>

#include "catalog/compilers.hpp"
#include "catalog/releases.hpp"
#include "catalog/system.hpp"

namespace cudaup {
namespace {

// Where the declarator of `function` ends on this line; npos where the line does not declare it.
std::size_t end_of_declarator(std::string_view line, const std::string& function) {
  if (!line.starts_with("extern ") && !line.starts_with("__func__(")) {
    return std::string_view::npos;
  }
  const auto name = line.find(" " + function + "(");
  const auto close = name == std::string_view::npos ? name : line.find(')', name);
  if (close == std::string_view::npos) {
    return close;
  }
  // One that already has a specification was fixed by NVIDIA.
  const auto rest = trim(line.substr(close + 1));
  return rest.starts_with(';') || rest.starts_with(')') ? close + 1 : std::string_view::npos;
}

std::string mended_link_line(std::string line) {
  const auto& facts = system_facts();
  const auto links_driver = [&](const std::string& word) { return contains(facts.driver_link_flags, word); };
  if (std::ranges::any_of(split(line, " "), links_driver) && line.find("stubs") == std::string::npos) {
    line = replace_all(line, "${libdir}", "${libdir}/stubs");
  }
  for (const auto& [wrong, right] : facts.misspelt_link_flags) {
    line = replace_all(line, wrong, right);
  }
  return line;
}

}  // namespace

bool is_pkg_config(std::string_view path) {
  return path.starts_with("pkgconfig/") && path.ends_with(".pc");
}

bool may_need_repair(std::string_view path, const Version& release, const Platform& platform) {
  return (path.ends_with("/crt/math_functions.h") || path.ends_with("/crt/math_functions.hpp")) &&
         !platform.is_windows() && std::ranges::any_of(compiler_facts().header_repairs, [&](const auto& repair) {
           return repair.cuda.holds(release);
         });
}

std::string rewrite_pkg_config(std::string_view text, const Version& release) {
  auto lines = split_exactly(text, '\n');
  for (auto& line : lines) {
    if (line.starts_with("cudaroot=")) {
      line = "cudaroot=${pcfiledir}/..";
    } else if (line.starts_with("Libs:")) {
      line = mended_link_line(line);
    } else if (line.starts_with("Cflags:") && release_facts().features.cccl_subfolder.holds(release) &&
               line.find("cccl") == std::string::npos) {
      line += " -I${includedir}/cccl";
    }
  }

  return join(lines, "\n");
}

std::string repair_math_header(std::string_view text, const Version& release) {
  auto lines = split_exactly(text, '\n');
  std::string definitions;
  for (const auto& repair : compiler_facts().header_repairs) {
    const auto macro = fmt::format("__CUDAUP_GLIBC_{}_{}_THROW", repair.glibc[0], repair.glibc[1]);
    bool is_used = false;
    for (auto& line : lines) {
      for (const auto& function : repair.functions) {
        if (const auto end = end_of_declarator(line, function);
            end != std::string::npos && repair.cuda.holds(release)) {
          line.insert(end, " " + macro);
          is_used = true;
        }
      }
    }
    if (is_used) {
      definitions += fmt::format(
          "#undef {0}\n"
          "#if defined(__GLIBC__) && defined(__cplusplus) && __GLIBC__ * 1000 + __GLIBC_MINOR__ >= {1}\n"
          "#define {0} __THROW\n#else\n#define {0}\n#endif\n",
          macro, repair.glibc[0] * 1000 + repair.glibc[1]);
    }
  }
  if (definitions.empty()) {
    return std::string(text);
  }
  return "/* Added by cudaup: newer glibc declares some of these functions too, and the two must agree. */\n"
         "#if defined(__linux__) && !defined(__CUDACC_RTC__)\n#include <features.h>\n#endif\n" +
         definitions + "#line 1\n" + join(lines, "\n");
}

}  // namespace cudaup
