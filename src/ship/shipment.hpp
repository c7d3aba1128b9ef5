#pragma once

#include "base/byte_source.hpp"
#include "binary/binary.hpp"

namespace cudaup {

struct ShippedFile {
  Path path;  // where it will stand
  std::string shown;
  Binary binary;
  bool is_shipped = true;  // else the loader finds it at the destination
};

// The programs and libraries of a file, a folder or a wheel.
struct Shipment {
  // A wheel's files will stand in `site_packages`. What is damaged, or is none of the three, is Fault::input.
  static Shipment read(const std::string& typed, const Path& site_packages);
  static Shipment read_wheel(ByteSource& wheel, const Path& site_packages);

  std::vector<ShippedFile> files;
  bool is_wheel = false;
  std::string metadata;             // a wheel's
  bool adds_dll_directory = false;  // its Python code calls os.add_dll_directory
};

}  // namespace cudaup
