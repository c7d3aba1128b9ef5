#include "source/installed_wheel.hpp"
#include "source/library_files.hpp"
#include "source/supplier.hpp"

namespace cudaup {
namespace {

class EnvironmentSupplier : public Supplier {
 public:
  [[nodiscard]] std::uint64_t download_size(const Piece& /*piece*/) const override { return 0; }

  // Its files are links into the environment.
  [[nodiscard]] std::optional<StoreEntry> find_outside_store(const Piece& piece) const override {
    const auto& source = std::get<Environment>(piece.part.source);
    const auto wheel = InstalledWheel::still_installed(source);
    if (!wheel) {
      throw Error(Fault::integrity, source.site_packages + " no longer has this " + piece.component.name,
                  "`cudaup gc` removes a toolkit whose Python environment has changed or is gone");
    }
    const auto as_link = [&](const InstalledWheel::File& file) {
      return FileRecord{.path = file.place, .link = (wheel->site_packages / file.path).string()};
    };
    return StoreEntry{wheel->site_packages, map_to(wheel->files, as_link), std::vector<Stamp>(wheel->files.size())};
  }

  void complete(std::vector<Addition>& files, const Acquired& piece, const Version& release) const override {
    complete_wheel(files, piece, release);
  }

  [[nodiscard]] Strings changed_outside_tree(const Source& source) const override {
    const auto wheel = InstalledWheel::still_installed(std::get<Environment>(source));
    return wheel ? wheel->changed_files() : Strings{};
  }

  [[nodiscard]] std::string label(const Source& /*source*/) const override { return "environment"; }
};

}  // namespace

const Supplier& supplier_for(const Environment& /*source*/) {
  static const EnvironmentSupplier supplier;
  return supplier;
}

}  // namespace cudaup
