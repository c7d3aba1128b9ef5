#include "source/supplier.hpp"

namespace cudaup {
namespace {

class RedistSupplier : public Supplier {
 public:
  [[nodiscard]] std::optional<Fetched> fetch(const FetchJob& job) const override {
    auto fetched = Supplier::fetch(job);
    if (fetched && fetched->files.empty() && fetched->contents.headers) {
      throw Error(Fault::integrity, "it holds no files under a top folder", "tell whoever runs the mirror");
    }
    return fetched;
  }

  [[nodiscard]] std::string label(const Source& /*source*/) const override { return "redist"; }
};

}  // namespace

const Supplier& supplier_for(const Redist& /*source*/) {
  static const RedistSupplier supplier;
  return supplier;
}

}  // namespace cudaup
