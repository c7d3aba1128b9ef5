#include "doctor/doctor.hpp"

#include <fmt/format.h>

#include "cli/command.hpp"
#include "host/machine.hpp"
#include "os/filesystem.hpp"
#include "os/machine.hpp"

namespace cudaup {
namespace {

class DoctorCommand : public Command {
 public:
  void declare(Syntax& syntax) override {
    syntax.spec(words_, "the default is the active toolkit")
        .for_paths(words_)
        .prefix(settings_, "check the toolkit in this folder");
  }

  int run(Session& session) const override {
    const auto checkup = check_up(words_, settings_, session.context);
    const auto gpus =
        map_to(checkup.driver.gpus, [](const Gpu& gpu) { return fmt::format("{} (sm_{})", gpu.name, gpu.capability); });
    const auto driver = checkup.driver.version ? checkup.driver.version->text() : "";
    const auto glibc = os::glibc_version().value_or("");
    const auto root = checkup.checked ? os::display(checkup.checked->root) : "";
    const auto or_none = [](const std::string& text) { return text.empty() ? "none" : text; };
    auto text = table(
        {{"platform", native_platform()},
         {"glibc", or_none(glibc)},
         {"driver", or_none(driver)},
         {"GPUs", or_none(join(gpus, ", "))},
         {"compilers", or_none(join(checkup.compilers, ", "))},
         {"toolkits", or_none(join(checkup.toolkits, ", "))},
         {"checked",
          checkup.checked ? fmt::format("CUDA {} in {}", checkup.checked->selection.release.text(), root) : "none"},
         {"kernel", checkup.kernel}});
    Json findings = Json::array();
    for (const auto& finding : checkup.findings) {
      text += fmt::format("\n{}: {}\n  fix: {}\n", finding.is_problem ? "problem" : "note", printable(finding.text),
                          printable(finding.fix));
      findings.push_back({{"problem", finding.is_problem}, {"message", finding.text}, {"fix", finding.fix}});
    }
    const bool has_problem = std::ranges::any_of(checkup.findings, &Finding::is_problem);
    session.report({{"platform", native_platform()},
                    {"glibc", glibc},
                    {"driver", driver},
                    {"gpus", gpus},
                    {"compilers", checkup.compilers},
                    {"toolkits", checkup.toolkits},
                    {"prefix", root},
                    {"kernel", checkup.kernel},
                    {"findings", findings}},
                   text + (has_problem ? "" : "\nno problems found\n"));
    return has_problem ? 1 : 0;
  }

 private:
  Words words_;
  Settings settings_;
};

}  // namespace

CommandEntry doctor_command() {
  return CommandEntry::of<DoctorCommand>("doctor", "check this machine and a toolkit, and say how to fix them", "12.9");
}

}  // namespace cudaup
