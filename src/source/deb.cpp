#include "source/library_files.hpp"
#include "source/supplier.hpp"

namespace cudaup {
namespace {

class DebSupplier : public Supplier {
 public:
  // The links that a linker needs are in a -dev package, which may be a gigabyte of static libraries.
  void complete(std::vector<Addition>& files, const Acquired& piece, const Version& release) const override {
    complete_wheel(files, piece, release);
  }

  [[nodiscard]] std::string label(const Source& /*source*/) const override { return "deb"; }
};

}  // namespace

const Supplier& supplier_for(const Deb& /*source*/) {
  static const DebSupplier supplier;
  return supplier;
}

}  // namespace cudaup
