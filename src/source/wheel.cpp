#include "catalog/wheels.hpp"
#include "source/library_files.hpp"
#include "source/supplier.hpp"

namespace cudaup {
namespace {

class WheelSupplier : public Supplier {
 public:
  [[nodiscard]] std::optional<Fetched> fetch(const FetchJob& job) const override {
    auto fetched = Supplier::fetch(job).value_or(Fetched{});
    const auto* row = wheel_facts().library(job.piece.component.name);
    const bool has_only_headers = row != nullptr && row->holds == WheelFacts::Holds::headers;
    const auto is_library = [](const FileRecord& file) { return file.path.starts_with("lib/"); };
    if (!has_only_headers && std::ranges::none_of(fetched.files[job.piece.component.name], is_library)) {
      throw Error(Fault::integrity, "its wheel holds no library",
                  "tell whoever runs the index, or add --source redist");
    }
    return fetched;
  }

  [[nodiscard]] bool is_withdrawn(const Source& source, Servers& servers) const override {
    return !servers.lists(file_of(source), Cancel::root());
  }

  void complete(std::vector<Addition>& files, const Acquired& piece, const Version& release) const override {
    complete_wheel(files, piece, release);
  }

  [[nodiscard]] std::string label(const Source& /*source*/) const override { return "wheel"; }
};

}  // namespace

const Supplier& supplier_for(const Wheel& /*source*/) {
  static const WheelSupplier supplier;
  return supplier;
}

}  // namespace cudaup
