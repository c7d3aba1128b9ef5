#include "cli/command_line.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <span>

#include "base/url.hpp"
#include "cli/usage_hints.hpp"
#include "os/files.hpp"
#include "resolve/vocabulary.hpp"

namespace cudaup {
namespace {

constexpr const char* everywhere = "Everywhere";

// CLI11's help, wrapped for 80 columns. Each version of CLI11 lays its own rows out differently.
class HelpFormatter : public CLI::Formatter {
 public:
  std::string make_usage(const CLI::App* app, std::string name) const override {
    if (app->get_parent() == nullptr) {
      return "\nUsage: cudaup COMMAND [OPTIONS]\n";
    }
    for (const auto* operand : app->get_options([](const CLI::Option* option) { return option->get_positional(); })) {
      const auto text = operand->get_name(true) + (operand->get_items_expected_max() > 1 ? "..." : "");
      name += operand->get_required() ? " " + text : " [" + text + "]";
    }
    return fmt::format("\nUsage: {} [OPTIONS]{}\n", name, app->get_name() == "run" ? " -- COMMAND..." : "");
  }

  std::string make_option(const CLI::Option* option, bool is_positional) const override {
    if (is_positional) {
      return row(option->get_name(true), option->get_description(), 26);
    }
    const auto letter = option->get_snames().empty() ? "" : "-" + option->get_snames().front() + ", ";
    const auto value = option->get_expected_min() == 0 ? "" : " " + option->get_type_name();
    return row(letter + "--" + option->get_lnames().front() + value, option->get_description(), 26);
  }

  std::string make_subcommand(const CLI::App* app) const override {
    return row(app->get_name(), app->get_description(), 14);
  }
  std::string make_footer(const CLI::App* app) const override { return "\n" + app->get_footer(); }

  std::string make_help(const CLI::App* app, std::string name, CLI::AppFormatMode mode) const override {
    const auto title = app->get_parent() == nullptr ? "" : name + ": ";
    return title + app->get_description() + "\n" + make_usage(app, name) + make_positionals(app) +
           make_subcommands(app, mode) + make_own_groups(app) + make_footer(app) + "\n";
  }

 private:
  [[nodiscard]] std::string make_own_groups(const CLI::App* app) const {
    std::string text;
    for (const char* group : {"Options", everywhere}) {
      const auto options = app->get_options(
          [&](const CLI::Option* option) { return option->get_group() == group && option->nonpositional(); });
      text += options.empty() ? "" : make_group(group, false, options);
    }
    return text;
  }

  static std::string row(const std::string& name, const std::string& help, std::size_t indent) {
    constexpr std::size_t width = 79;
    Strings lines{"  " + name};
    if (lines.back().size() >= indent - 1) {
      lines.emplace_back();
    }
    for (const auto& word : split(help, " ")) {
      if (lines.back().size() + 1 + word.size() > width) {
        lines.emplace_back();
      }
      lines.back() = fmt::format("{:<{}} {}", lines.back(), indent - 1, word);
    }
    return join(lines, "\n") + "\n";
  }
};

void declare_global(CLI::App& app, bool with_options, GlobalOptions& global) {
  app.option_defaults()->group(everywhere);
  Syntax(app, with_options)
      .option("mirror", "URL|DIR", "use this in place of NVIDIA's server; several are tried in order",
              global.network.mirrors)
      .option("wheel-index", "URL|DIR", "use this Python package index in place of NVIDIA's",
              global.network.wheel_index)
      .flag("offline", "use only the cache and folders", global.network.offline)
      .flag("json", "print the result, or the error, as JSON", global.json)
      .flag("q,quiet", "print only warnings and errors", global.quiet)
      .flag("v,verbose", "also print each request and decision", global.verbose);
}

std::unique_ptr<Command> declare_command(const CommandEntry& entry, CLI::App& app, bool with_options,
                                         GlobalOptions& global) {
  auto command = entry.make();
  app.option_defaults()->group("Options");
  Syntax syntax(app, with_options);
  command->declare(syntax);
  declare_global(app, with_options, global);
  return command;
}

Strings option_names(const CommandEntry& entry) {
  return map_to(shape_of(entry).options, [](const CommandShape::Option& option) { return "--" + option.name; });
}

// The whole command line. Only the command that is named gets its options declared.
class Parser {
 public:
  explicit Parser(const Strings& words) : app_("cudaup installs and switches CUDA toolkits, without root.", "cudaup") {
    const bool has_options = std::ranges::any_of(words, [](const std::string& word) { return word.starts_with('-'); });
    auto formatter = std::make_shared<HelpFormatter>();
    formatter->label("Positionals", "Arguments");
    app_.formatter(formatter)->allow_extras()->allow_windows_style_options(false)->ignore_case()->require_subcommand(0,
                                                                                                                     1);
    app_.set_help_flag();
    app_.footer("Start with `cudaup install`. For details, run `cudaup COMMAND --help`.");
    const auto is_named = [&](const CommandEntry& entry) { return !words.empty() && words.front() == entry.name; };
    const auto* first = find_first(commands(), is_named);
    for (const auto& entry : first != nullptr ? std::span(first, 1) : std::span(commands())) {
      auto* command = app_.add_subcommand(entry.name, entry.summary);
      command->group(entry.summary.empty() ? "" : "Commands")
          ->footer("Example: cudaup " + entry.name + " " + entry.example);
      command->set_help_flag("-h,--help")->group("");
      command->preparse_callback([this, &entry, command, has_options](std::size_t) {
        entry_ = &entry;
        result_.command = declare_command(entry, *command, has_options, result_.global);
      });
    }
    if (first == nullptr) {
      app_.set_help_flag("-h,--help")->group("");
      app_.set_version_flag("-V,--version", "cudaup " CUDAUP_VERSION "\n")->group("");
      declare_global(app_, true, result_.global);
    }
  }

  std::variant<Invocation, std::string> parse(Strings words, std::optional<Strings> after_dashes) {
    try {
      std::ranges::reverse(words);
      app_.parse(words);
    } catch (const CLI::CallForHelp&) {
      require_known_command();
      return app_.help();
    } catch (const CLI::CallForVersion& version) {
      return version.what();
    } catch (const CLI::ParseError& error) {
      require_no_extras(after_dashes.has_value());
      const auto hint = entry_ != nullptr ? fmt::format("for example: cudaup {} {}", entry_->name,
                                                        split(entry_->example, "\n").front())
                                          : "see `cudaup --help`";
      throw Error(Fault::input, without_credentials(error.what()), hint);
    }
    require_no_extras(after_dashes.has_value());
    if (entry_ == nullptr) {
      throw Error(Fault::input, "no command was given", "`cudaup --help` lists them");
    }
    if (after_dashes && !entry_->takes_words_after_dashes) {
      throw Error(Fault::input, entry_->name + " takes nothing after --", "to run a command, use `cudaup run`");
    }
    result_.global.after_dashes = std::move(after_dashes).value_or(Strings{});
    return std::move(result_);
  }

 private:
  void require_known_command() const {
    for (const auto& word : app_.remaining()) {
      if (!word.starts_with('-')) {
        throw unknown_command(word);
      }
    }
  }

  void require_no_extras(bool has_dashes) const {
    require_known_command();
    if (const auto extras = app_.remaining(true); entry_ != nullptr && !extras.empty()) {
      const auto* option = find_first(extras, [](const std::string& word) { return word.starts_with('-'); });
      throw unexpected_word(option != nullptr ? *option : extras.back(), *entry_, option_names(*entry_), has_dashes);
    }
  }

  CLI::App app_;
  const CommandEntry* entry_ = nullptr;
  Invocation result_;
};

void require_value(const std::string& name, const std::string& value) {
  if (trim(value).empty()) {
    throw Error(Fault::input, name + " is empty", "give it a value, or leave it out");
  }
}

}  // namespace

Syntax& Syntax::add(const std::string& name, const std::string& placeholder, const std::string& help, Repeats repeats,
                    const Take& take) {
  if (!with_options_) {
    return *this;
  }
  const auto comma = name.find(',');
  const auto typed = "--" + name.substr(comma + 1);
  const auto names = comma == std::string::npos ? typed : "-" + name.substr(0, comma + 1) + typed;
  const auto on_values = [=, &app = app_](const Strings& values) {
    for (const auto& value : values) {
      // CLI11 takes the next option for the value, so that `--prefix --json` would make a folder of that name.
      if (value.starts_with('-') && app.get_option_no_throw(value) != nullptr) {
        throw Error(Fault::input, typed + " needs a value", fmt::format("{} {}: {}", typed, placeholder, help));
      }
      if (repeats == Repeats::no && value != values.front()) {
        throw Error(Fault::input, typed + " is given twice, with different values", "keep one of them");
      }
      require_value(typed, value);
      take(value);
    }
    return true;
  };
  auto* option =
      app_.add_option(names, CLI::callback_t(on_values), help)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (placeholder.empty()) {
    option->expected(0);
  } else {
    option->type_name(placeholder);
  }
  return *this;
}

Syntax& Syntax::flag(const std::string& name, const std::string& help, bool& field) {
  return add(name, "", help, Repeats::no, [name, &field](const std::string& text) { field = parse_flag(name, text); });
}

Syntax& Syntax::flag(const std::string& name, const std::string& help, std::optional<bool>& field) {
  return add(name, "", help, Repeats::no, [name, &field](const std::string& text) { field = parse_flag(name, text); });
}

Syntax& Syntax::option(const std::string& name, const std::string& placeholder, const std::string& help,
                       std::optional<std::string>& field) {
  return add(name, placeholder, help, Repeats::no, [&field](const std::string& text) { field = text; });
}

Syntax& Syntax::option(const std::string& name, const std::string& placeholder, const std::string& help,
                       std::optional<Path>& field) {
  return add(name, placeholder, help, Repeats::no, [&field](const std::string& text) { field = os::user_path(text); });
}

Syntax& Syntax::option(const std::string& name, const std::string& placeholder, const std::string& help,
                       Strings& field) {
  return add(name, placeholder, help, Repeats::yes, [&field](const std::string& text) { field.push_back(text); });
}

Syntax& Syntax::needs(const std::string& name, const std::string& other) {
  if (with_options_) {
    app_.get_option("--" + name)->needs("--" + other);
  }
  return *this;
}

Syntax& Syntax::excludes(const std::string& name, const Strings& others) {
  for (const auto& other : with_options_ ? others : Strings{}) {
    app_.get_option("--" + name)->excludes("--" + other);
  }
  return *this;
}

Syntax& Syntax::operand(const std::string& name, const std::string& help, std::string& required) {
  app_.add_option(name, required, help)->required();
  return *this;
}

Syntax& Syntax::operand(const std::string& name, const std::string& help, std::optional<std::string>& field) {
  const auto take = [&field](const Strings& values) {
    field = values.front();
    return true;
  };
  app_.add_option(name, CLI::callback_t(take), help);
  return *this;
}

Syntax& Syntax::operands(const std::string& name, const std::string& help, Strings& field) {
  app_.add_option(name, field, help);
  return *this;
}

Syntax& Syntax::spec(Words& words, const std::string& help) {
  const auto take = [&words, command = app_.get_name()](const Strings& values) {
    const auto& spec = values.front();
    require_value("the version", spec);
    if (is_component_name(spec)) {
      throw Error(Fault::input, quote(spec) + " is a component, where the CUDA version belongs",
                  fmt::format("components go after -c, with commas: cudaup {} 12.9 -c compiler,{}", command, spec));
    }
    words["cuda"] = spec;
    return true;
  };
  app_.add_option("SPEC", CLI::callback_t(take), help.empty() ? find_word("cuda")->help : help);
  return *this;
}

Syntax& Syntax::words(Words& words, const Strings& without) {
  for (const auto& one : vocabulary()) {
    if (with_options_ && one.name != "cuda" && !contains(without, one.name)) {
      word(words, one.name);
    }
  }
  return for_paths(words);
}

Syntax& Syntax::for_paths(Words& words) {
  return add(for_key, "PATH",
             "work out what is needed from a source tree, a program, a dependency file or a Python environment "
             "(`python` is the active one)",
             Repeats::yes, [&words](const std::string& path) { words[for_key] += path + "\n"; });
}

Syntax& Syntax::word(Words& words, const std::string& name) {
  const auto& word = *find_word(name);
  const bool is_list = word.kind == Word::Kind::list;
  const auto take = [&words, name, is_list](const std::string& text) {
    auto& value = words[name];
    value = is_list && !value.empty() ? join_lists({value, text}) : text;
  };
  return add(name == "components" ? "c," + name : name, word.placeholder, word.help,
             is_list ? Repeats::yes : Repeats::no, take);
}

Syntax& Syntax::prefix(Settings& settings, const std::string& help) {
  return option("prefix", "DIR", help, settings.prefix);
}

Syntax& Syntax::locked(Settings& settings) {
  return flag("locked", "fail unless cudaup.lock covers the whole request", settings.locked);
}

Syntax& Syntax::upgrade(Settings& settings) {
  return flag("upgrade", "take the newest release that fits, whatever is installed or locked", settings.upgrade);
}

std::variant<Invocation, std::string> parse_command_line(Strings words) {
  std::optional<Strings> after_dashes;
  if (const auto dashes = std::ranges::find(words, "--"); dashes != words.end()) {
    after_dashes.emplace(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }
  if (words.empty() || words.front() == "help") {
    words.push_back("--help");
    std::erase(words, "help");
  }
  for (const auto& word : words) {
    // As in `--prefix=$UNSET 12.9`, where CLI11 would take the next word for the value.
    if (word.starts_with("--") && word.find('=') == word.size() - 1) {
      require_value(word.substr(0, word.size() - 1), "");
    }
  }
  return Parser(words).parse(words, std::move(after_dashes));
}

bool asks_for_json(const Strings& words) {
  for (std::string_view word : std::span(words.begin(), std::ranges::find(words, "--"))) {
    if (word == "--json" || (take_prefix(word, "--json=") && truth_of(word) == true)) {
      return true;
    }
  }
  return false;
}

CommandShape shape_of(const CommandEntry& entry) {
  CLI::App app;
  app.set_help_flag();
  GlobalOptions global;
  const auto command = declare_command(entry, app, true, global);
  CommandShape shape;
  for (const auto* option : std::as_const(app).get_options()) {
    if (option->get_positional()) {
      shape.operand = option->get_name(true);
    } else {
      shape.options.push_back(
          {option->get_lnames().front(), join(option->get_snames(), ""), option->get_expected_min() > 0});
    }
  }
  return shape;
}

}  // namespace cudaup
