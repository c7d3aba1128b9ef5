#include <fmt/format.h>

#include "cli/command.hpp"
#include "jobs/verifying.hpp"
#include "os/filesystem.hpp"

namespace cudaup {
namespace {

class VerifyCommand : public Command {
 public:
  void declare(Syntax& syntax) override {
    syntax.operand("SPEC", "only these toolkits", spec_)
        .flag("repair", "restore what is damaged, in the store too", repair_)
        .option("prefix", "DIR", "check the toolkit in this folder", prefix_);
  }

  int run(Session& session) const override {
    if (spec_ && prefix_) {
      throw Error(Fault::input, "name either toolkits or a --prefix to check", "for example: cudaup verify 12.8.1");
    }
    const auto repair = repair_ ? Repair::yes : Repair::no;
    const auto all = prefix_ ? std::vector{verify_prefix(*prefix_, repair, session.context)}
                             : verify_home(spec_, repair, session.context);
    if (all.empty()) {
      session.console.info("no toolkit is installed, so there is nothing to check");
    }
    Json json{{"toolkits", map_to(all, [&](const Verified& one) { return json_of(one); })}};
    const auto errors = errors_in(all);
    if (!errors.empty()) {
      json["error"] = error_json(errors.front());
    }
    session.report(json, join(map_to(all, [&](const Verified& one) { return text_of(one); }), ""));
    for (const auto& error : errors) {
      session.console.show(error);
    }
    return errors.empty() ? 0 : static_cast<int>(errors.front().fault);
  }

 private:
  [[nodiscard]] Json json_of(const Verified& one) const {
    const auto files = map_to(one.damage, [](const Damage& damage) {
      return Json{{"path", damage.file.path}, {"problem", damage.problem}};
    });
    return {{"name", one.name},
            {"prefix", os::display(one.root)},
            {"damaged", files},
            {"repaired", repair_ && !one.failure}};
  }

  [[nodiscard]] std::string text_of(const Verified& one) const {
    const auto* if_damaged = repair_ && !one.failure ? "repaired" : "damaged";
    return fmt::format("{}: {}\n", one.name, one.damage.empty() && !one.failure ? "intact" : if_damaged) +
           table(map_to(one.damage,
                        [](const Damage& damage) {
                          return Strings{damage.problem, damage.file.path};
                        }),
                 "  ");
  }

  [[nodiscard]] std::vector<Error> errors_in(const std::vector<Verified>& all) const {
    std::vector<Error> errors;
    std::size_t damaged = 0;
    for (const auto& one : all) {
      damaged += repair_ ? 0 : one.damage.size();
      if (one.failure) {
        errors.push_back(one.failure->within((repair_ ? "cannot repair " : "cannot check ") + one.name));
      }
    }
    if (damaged > 0) {
      errors.emplace_back(Fault::integrity,
                          fmt::format("{} {} as installed", damaged, damaged == 1 ? "file is not" : "files are not"),
                          "restore them by adding --repair");
    }
    return errors;
  }

  std::optional<std::string> spec_;
  bool repair_ = false;
  std::optional<Path> prefix_;
};

}  // namespace

CommandEntry verify_command() {
  return CommandEntry::of<VerifyCommand>("verify", "check every installed file against its checksum", "12.9 --repair");
}

}  // namespace cudaup
