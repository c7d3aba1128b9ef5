#include "cli/command.hpp"
#include "jobs/locking.hpp"
#include "os/filesystem.hpp"
#include "source/supplier.hpp"

namespace cudaup {
namespace {

// With no filter, and nothing in the store.
std::uint64_t usual_download_size(const Selection& locked) {
  return download_size(map_to(locked.components, [](const Component& one) {
    return Piece{one, *one.part_with(Contents::usual())};
  }));
}

class LockCommand : public Command {
 public:
  void declare(Syntax& syntax) override {
    syntax.spec(words_).words(words_, {}).flag("upgrade", "move to the newest versions that fit", upgrade_);
  }

  int run(Session& session) const override {
    session.context.suggested_command = "cudaup lock ";
    const auto [lock, path, is_changed] = update_lock(words_, upgrade_, session.context);
    const auto rows = map_to(lock.selections, [](const Selection& one) {
      return Strings{one.platform, one.release.text(), human_bytes(usual_download_size(one)), one.component_names()};
    });
    session.console.info((is_changed ? "wrote " : "nothing to change in ") + os::display(path));
    session.report({{"file", os::display(path)},
                    {"changed", is_changed},
                    {"release", lock.release().text()},
                    {"platforms", map_to(lock.selections, [](const Selection& one) { return one.platform; })}},
                   table(rows));
    return 0;
  }

 private:
  Words words_;
  bool upgrade_ = false;
};

}  // namespace

CommandEntry lock_command() {
  return CommandEntry::of<LockCommand>("lock", "write cudaup.lock, with exact archives for each platform",
                                       "--platforms linux-x86_64,linux-sbsa");
}

}  // namespace cudaup
