#include <fmt/format.h>

#include "resolve/component_list.hpp"
#include "source/supplier.hpp"

namespace cudaup {
namespace {

class InstallerSupplier : public Supplier {
 public:
  // All is kept, so that 3 GB are not fetched twice.
  [[nodiscard]] std::optional<Fetched> fetch(const FetchJob& job) const override {
    return Fetched{job.unpack_whole(Contents::everything()), Contents::everything()};
  }

  [[nodiscard]] bool yields_several() const override { return true; }

  // The built-in data says what an installer holds, and only unpacking it shows whether it does.
  [[nodiscard]] std::string why_absent(const Acquired& piece) const override {
    const auto is_content = [](const FileRecord& file) { return file.path != "LICENSE"; };
    if (std::ranges::any_of(piece.entry.files, is_content)) {
      return "";
    }
    return fmt::format("the installer for {} has no {}", piece.component.platform, short_name(piece.component.name));
  }

  [[nodiscard]] std::string label(const Source& /*source*/) const override { return "redist"; }
};

}  // namespace

const Supplier& supplier_for(const Installer& /*source*/) {
  static const InstallerSupplier supplier;
  return supplier;
}

}  // namespace cudaup
