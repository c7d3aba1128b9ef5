#include "request/infer/dependency_files.hpp"

#include <fmt/format.h>

#include "base/toml.hpp"
#include "base/yaml.hpp"
#include "catalog/wheel_page.hpp"
#include "os/files.hpp"
#include "os/machine.hpp"
#include "request/infer/folder_walk.hpp"

namespace cudaup {
namespace {

using Manager = PythonPackage::Manager;

const Strings lock_files{"uv.lock", "pylock.toml", "pylock.*.toml", "poetry.lock", "pixi.lock"};
const Strings wish_files{"pyproject.toml",   "pixi.toml",        "*requirements*.txt",
                         "requirements*.in", "environment*.yml", "environment*.yaml"};
constexpr std::size_t largest_dependency_file = 32 * mebibyte;

std::string text_of(const Json& value) {
  return value.is_string() ? value.get<std::string>() : "";
}

// A value that may be given once, or as a list of such.
Json as_list(const Json& value) {
  return value.is_array() || value.is_null() ? value : Json::array({value});
}

class DependencyReader {
 public:
  Dependencies read(const Path& path, const std::string& shown) {
    read_file(path, shown);
    // An index for all packages counts only for those that name no build of their own.
    for (auto& package : found_.packages) {
      if (package.manager == Manager::pip && !package.names_its_build()) {
        package.take_build_from(join(indexes_, " "));
        package.is_for_cpu &= !package.cuda;
      }
    }
    return std::move(found_);
  }

 private:
  void read_file(const Path& path, const std::string& shown) {
    constexpr std::size_t most_files = 100;
    if (contains(seen_, os::absolute(path))) {
      return;
    }
    if (seen_.size() > most_files) {
      throw Error(Fault::input, "it includes more than the limit of 100 files", "name fewer with -r and -c");
    }
    seen_.push_back(os::absolute(path));
    in_context("cannot read " + shown, [&] {
      std::error_code absent;
      const auto bytes =
          fs::is_regular_file(path, absent) ? os::read_file(path, largest_dependency_file) : std::nullopt;
      if (!bytes || contains(*bytes, '\0')) {
        throw Error(Fault::input, bytes ? "it is not UTF-8 text; UTF-16, perhaps" : "there is no such file",
                    bytes ? "save it as UTF-8" : "check its name");
      }
      std::string_view text = *bytes;
      take_prefix(text, "\xEF\xBB\xBF");
      where_ = shown;
      const auto name = lower(path.filename().string());
      if (name == "pixi.lock") {
        read_pixi_lock(text);
      } else if (matches_any(name, lock_files)) {
        read_lock(parse_toml(text));
      } else if (name.ends_with(".toml")) {
        read_project(parse_toml(text));
      } else if (name.ends_with(".yml") || name.ends_with(".yaml")) {
        read_conda_environment(*Yaml::parse(text), path, shown);
      } else {
        read_requirements(text, path, shown);
      }
    });
  }

  // Null where it was passed over.
  PythonPackage* add(const std::function<std::optional<PythonPackage>()>& parse) {
    constexpr std::size_t most_packages = 5000;
    try {
      auto package = parse();
      if (!package) {
        return nullptr;
      }
      if (found_.packages.size() >= most_packages) {
        add_once(found_.unread, std::string("only the first 5,000 requirements that bear on CUDA are read"));
        return nullptr;
      }
      package->where = where_;
      return &found_.packages.emplace_back(std::move(*package));
    } catch (const Error& error) {
      add_once(found_.unread, where_ + ": " + error.summary());
      return nullptr;
    }
  }

  PythonPackage* add(const std::string& requirement, Manager manager = Manager::pip) {
    return add([&] { return PythonPackage::parse(requirement, manager); });
  }

  void read_pip_line(std::string_view line, const Path& path, const std::string& shown) {
    const auto words = split(line, " \t=");
    if (words.empty()) {
      return;
    }
    if (matches_any(words.front(), {"-r*", "-c*", "--requirement", "--constraint"})) {
      const auto other = words.size() > 1 ? words[1] : words.front().substr(2);
      read_file(path.parent_path() / other, (Path(shown).parent_path() / other).generic_string());
    } else if (words.front().starts_with('-')) {
      if (matches_any(words.front(), {"-i*", "-f*", "--*index-url", "--find-links"})) {
        indexes_.emplace_back(line);
      }
    } else if (words.front().ends_with(".whl")) {
      add([&] { return PythonPackage::of_file(words.front()); });
    } else {
      add(std::string(line.substr(0, line.find(" --"))));
    }
  }

  void read_requirements(std::string_view text, const Path& path, const std::string& shown) {
    std::size_t number = 0;
    std::string whole;
    for (const auto& line :
         split_exactly(replace_all(replace_all(std::string(text), "\r\n", "\n"), "\r", "\n"), '\n')) {
      ++number;
      if (whole.empty()) {
        where_ = fmt::format("{}:{}", shown, number);
      }
      auto code = trim(std::string_view(line).substr(0, std::min(line.find(" #"), line.find("\t#"))));
      const bool goes_on = take_suffix(code, "\\");
      whole += code.starts_with('#') ? "" : std::string(code) + " ";
      if (!goes_on) {
        read_pip_line(trim(std::exchange(whole, "")), path, shown);
      }
    }
    read_pip_line(trim(whole), path, shown);  // The file may end in a backslash.
  }

  void read_conda_environment(const Yaml& document, const Path& path, const std::string& shown) {
    const auto listed = document.find("dependencies");
    for (const auto& item : listed ? listed->items : std::vector<Yaml::Node>{}) {
      where_ = fmt::format("{}:{}", shown, item->line);
      add(item->text, Manager::conda);
      const auto pip = item->find("pip");
      for (const auto& line : pip ? pip->items : std::vector<Yaml::Node>{}) {
        where_ = fmt::format("{}:{}", shown, line->line);
        read_pip_line(line->text, path, shown);
      }
    }
  }

  // Each package's address says all that matters, so its megabytes of YAML are not parsed.
  void read_pixi_lock(std::string_view text) {
    Strings taken;
    for (const auto& line : split(text, "\r\n")) {
      std::string_view address = line;
      const bool is_a_package = take_prefix(address, "- conda: ") || take_prefix(address, "- pypi: ");
      const bool is_for_here = !matches_any(address, {"**/osx-*", "*macosx*"}) &&
                               matches_any(address, {"**/win-64/*", "*win_amd64*"}) <= os::is_windows();
      if (is_a_package && is_for_here && !contains(taken, address) &&
          add([&] { return PythonPackage::of_file(address); }) != nullptr) {
        taken.emplace_back(address);
      }
    }
  }

  // uv, Poetry and pylock.toml differ only in where they keep a package's index and marker.
  void read_lock(const Json& lock) {
    for (const auto& entry : member(lock, lock.contains("package") ? "package" : "packages")) {
      const auto version = text_of(member(entry, "version"));
      const auto marker = text_of(member(entry, entry.contains("marker") ? "marker" : "markers"));
      const auto& source = member(entry, "source");
      if (auto* package = add(
              fmt::format("{}{}{};{}", text_of(member(entry, "name")), version.empty() ? "" : "==", version, marker))) {
        package->take_build_from(text_of(member(source, "registry")) + " " + text_of(member(source, "url")) + " " +
                                 text_of(member(entry, "index")));
      }
    }
  }

  void add_each(const Json& requirements) {
    for (const auto& item : requirements) {
      add(text_of(item));
    }
  }

  // Poetry's and pixi's form: name = "version", or a table, or a list of tables.
  void add_table(const Json& table, Manager manager, const std::map<std::string, std::string>& indexes) {
    for (const auto& [name, value] : table.items()) {
      for (const auto& choice : as_list(value)) {
        auto version = text_of(choice.is_object() ? member(choice, "version") : choice);
        version = choice.contains("url") ? "@" + text_of(choice["url"]) : version;
        const auto extras = join(map_to(member(choice, "extras"), text_of), ",");
        if (auto* package =
                add(fmt::format("{}[{}] {};{}", name, extras, version, text_of(member(choice, "markers"))), manager)) {
          package->take_build_from(value_of(indexes, text_of(member(choice, "source"))) + " " +
                                   text_of(member(choice, "index")) + " " + text_of(member(choice, "build")));
        }
      }
    }
  }

  void read_pixi(const Json& table) {
    add_table(member(table, "dependencies"), Manager::conda, {});
    add_table(member(table, "pypi-dependencies"), Manager::pip, {});
    for (const char* kind : {"feature", "target"}) {
      for (const auto& [name, inner] : member(table, kind).items()) {
        if (!name.starts_with("osx")) {
          read_pixi(inner);
        }
      }
    }
  }

  // A package with several sources becomes one package for each.
  void take_sources(const Json& uv, const std::map<std::string, std::string>& indexes) {
    for (const auto& [name, sources] : member(uv, "sources").items()) {
      const auto wanted = std::exchange(found_.packages, {});
      for (const auto& package : wanted) {
        if (package.name != folded_project(name)) {
          found_.packages.push_back(package);
          continue;
        }
        for (const auto& source : as_list(sources)) {
          const auto address = source.contains("index") ? "" : "@" + text_of(member(source, "url"));
          const auto* read = add(fmt::format("{}{};{}", name, address, text_of(member(source, "marker"))));
          if (read != nullptr && address.empty()) {
            found_.packages.back() = package;
            found_.packages.back().take_build_from(value_of(indexes, text_of(source["index"])));
          }
        }
      }
    }
  }

  void read_project(const Json& document) {
    const auto& tool = member(document, "tool");
    const auto& uv = member(tool, "uv");
    const auto& poetry = member(tool, "poetry");
    std::map<std::string, std::string> indexes;
    for (const auto* list : {&member(uv, "index"), &member(poetry, "source")}) {
      for (const auto& index : *list) {
        indexes[text_of(member(index, "name"))] = text_of(member(index, "url"));
        if (!index.contains("explicit") && member(index, "priority") != "explicit") {
          indexes_.push_back(text_of(member(index, "url")));
        }
      }
    }
    indexes_.push_back(text_of(member(uv, "torch-backend")));
    add_each(member(member(document, "project"), "dependencies"));
    add_each(member(member(document, "build-system"), "requires"));
    for (const auto* groups :
         {&member(member(document, "project"), "optional-dependencies"), &member(document, "dependency-groups")}) {
      std::ranges::for_each(*groups, [&](const Json& group) { add_each(group); });
    }
    take_sources(uv, indexes);
    add_table(member(poetry, "dependencies"), Manager::pip, indexes);
    for (const auto& group : member(poetry, "group")) {
      add_table(member(group, "dependencies"), Manager::pip, indexes);
    }
    read_pixi(document);
    read_pixi(member(tool, "pixi"));
  }

  Dependencies found_;
  Strings indexes_;
  std::vector<Path> seen_;
  std::string where_;
};

}  // namespace

bool is_dependency_file(const Path& path) {
  const auto name = lower(path.filename().string());
  return matches_any(name, lock_files) || matches_any(name, wish_files) ||
         (matches_any(name, {"*.txt", "*.yml", "*.yaml"}) && name != "cmakelists.txt");
}

Dependencies read_dependency_file(const Path& path, const std::string& shown) {
  return DependencyReader().read(path, shown);
}

Dependencies read_dependency_files_in(const Path& folder, const std::string& typed) {
  auto names = map_to(os::readable_entries(folder), [](const os::FolderEntry& entry) { return entry.name; });
  std::ranges::sort(names);
  Dependencies all;
  for (const auto* kinds : {&lock_files, &wish_files}) {
    for (const auto& kind : *kinds) {
      for (const auto& name : names) {
        if (!matches_glob(lower(name), kind) || (kinds == &lock_files && !all.packages.empty())) {
          continue;
        }
        try {
          const auto found =
              read_dependency_file(folder / name, as_typed((folder / name).generic_string(), folder, typed));
          append(all.packages, found.packages);
          append(all.unread, found.unread);
        } catch (const Error& error) {
          all.unread.push_back(error.summary());
        }
      }
    }
    if (!all.packages.empty()) {
      break;
    }
  }
  return all;
}

}  // namespace cudaup
