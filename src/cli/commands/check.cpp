#include "ship/check.hpp"

#include "cli/command.hpp"
#include "cli/load_text.hpp"

namespace cudaup {
namespace {

class CheckCommand : public Command {
 public:
  void declare(Syntax& syntax) override {
    syntax.operand("FILE", "a program, a library, a folder of them or a wheel", file_)
        .option("for", "ENV", "check it as installed in this Python environment (`python` is the active one)",
                environment_)
        .option("prefix", "DIR", "check it with this toolkit or folder on the loader's path", prefix_)
        .excludes("for", {"prefix"});
  }

  int run(Session& session) const override {
    const auto place = named_place();
    const auto report = check_shipment(Shipment::read(file_, place.site_packages), place, session.context);
    Error error(Fault::unsatisfiable, printable(file_) + " would not load where it is going");
    error.causes = map_to(report.problems, std::mem_fn(&LoadReport::Problem::message));
    Json json = report.to_json();
    if (!report.loads()) {
      json["error"] = error_json(error);
    }
    session.report(json, libraries_text(report) + remedies_text(report));
    for (const auto& note : report.notes) {
      session.console.info(note);
    }
    if (report.loads()) {
      return 0;
    }
    session.console.show(error);
    return static_cast<int>(error.fault);
  }

 private:
  [[nodiscard]] ShipmentPlace named_place() const {
    if (environment_) {
      return ShipmentPlace::in_environment(*environment_);
    }
    return prefix_ ? ShipmentPlace::in_prefix(*prefix_) : ShipmentPlace::nowhere();
  }

  std::string file_;
  std::optional<std::string> environment_;
  std::optional<Path> prefix_;
};

}  // namespace

CommandEntry check_command() {
  return CommandEntry::of<CheckCommand>("check", "say whether a program or a wheel will load, and what to add",
                                        "dist/app-1.0-py3-none-linux_x86_64.whl");
}

}  // namespace cudaup
