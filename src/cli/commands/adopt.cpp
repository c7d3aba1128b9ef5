#include "choose/named_toolkits.hpp"
#include "cli/command.hpp"
#include "os/files.hpp"
#include "os/filesystem.hpp"
#include "toolkit/adopted.hpp"

namespace cudaup {
namespace {

class AdoptCommand : public Command {
 public:
  void declare(Syntax& syntax) override {
    syntax.operands("DIR", "the default is every toolkit in the usual places", folders_);
  }

  int run(Session& session) const override {
    const auto in_folder = [](const std::string& folder) { return foreign_toolkit_in(os::user_path(folder)); };
    const auto found = folders_.empty() ? foreign_toolkits() : map_to(folders_, in_folder);
    Json json = Json::array();
    std::vector<Strings> rows;
    for (const auto& one : found) {
      const auto toolkit = adopt(require_home(session.context.home), one);
      json.push_back({{"name", toolkit.name},
                      {"release", toolkit.selection.release.text()},
                      {"prefix", os::display(toolkit.root)}});
      rows.push_back({toolkit.name, os::display(toolkit.root)});
    }
    if (found.empty()) {
      session.console.info("no toolkit was found in the usual places; name a folder: cudaup adopt DIR");
    }
    session.report({{"adopted", json}}, table(rows));
    return 0;
  }

 private:
  Strings folders_;
};

}  // namespace

CommandEntry adopt_command() {
  return CommandEntry::of<AdoptCommand>("adopt", "register toolkits that were installed without cudaup",
                                        "/usr/local/cuda-12.4");
}

}  // namespace cudaup
