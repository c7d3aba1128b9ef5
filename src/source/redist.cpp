#include "source/supplier.hpp"

namespace cudaup {
namespace {

class RedistSupplier : public Supplier {
 public:
  [[nodiscard]] std::string label(const Source& /*source*/) const override { return "redist"; }
};

}  // namespace

const Supplier& supplier_for(const Redist& /*source*/) {
  static const RedistSupplier supplier;
  return supplier;
}

}  // namespace cudaup
