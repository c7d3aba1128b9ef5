#pragma once

#include <functional>

#include "choose/settings.hpp"
#include "resolve/words.hpp"

namespace CLI {
class App;
}

namespace cudaup {

// What a command takes. It binds options and operands to typed fields, through CLI11, whose header stays in one file.
class Syntax {
 public:
  // Setting options up takes a tenth of a plain `env`, so it is skipped where none was typed.
  Syntax(CLI::App& app, bool with_options) : app_(app), with_options_(with_options) {}

  // A name may start with its letter, as in "o,output".
  Syntax& flag(const std::string& name, const std::string& help, bool& field);
  Syntax& flag(const std::string& name, const std::string& help, std::optional<bool>& field);
  Syntax& option(const std::string& name, const std::string& placeholder, const std::string& help,
                 std::optional<std::string>& field);
  Syntax& option(const std::string& name, const std::string& placeholder, const std::string& help,
                 std::optional<Path>& field);
  Syntax& option(const std::string& name, const std::string& placeholder, const std::string& help, Strings& field);
  Syntax& needs(const std::string& name, const std::string& other);
  Syntax& excludes(const std::string& name, const Strings& others);

  Syntax& operand(const std::string& name, const std::string& help, std::string& required);
  Syntax& operand(const std::string& name, const std::string& help, std::optional<std::string>& field);
  Syntax& operands(const std::string& name, const std::string& help, Strings& field);

  // The word `cuda`, as an optional operand.
  Syntax& spec(Words& words, const std::string& help = {});
  // The other words of a request, as options: all but these, or just one.
  Syntax& words(Words& words, const Strings& without = {"platforms"});
  Syntax& word(Words& words, const std::string& name);
  Syntax& for_paths(Words& words);
  Syntax& prefix(Settings& settings, const std::string& help);
  Syntax& locked(Settings& settings);
  Syntax& upgrade(Settings& settings);

 private:
  using Take = std::function<void(const std::string&)>;
  enum class Repeats : std::uint8_t { no, yes };

  Syntax& add(const std::string& name, const std::string& placeholder, const std::string& help, Repeats repeats,
              const Take& take);

  CLI::App& app_;
  bool with_options_;
};

}  // namespace cudaup
