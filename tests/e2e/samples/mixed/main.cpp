#include <zlib.h>

#include <iostream>
#include <sstream>
#include <string>

std::string sum();

// An exception out of noexcept, and a stream: both need parts of the C++ library that differ between compilers.
std::string line() noexcept {
  std::ostringstream out;
  out << sum() << ", C++ by " << __VERSION__ << ", zlib " << zlibVersion()[0];
  return out.str();
}

int main() {
  std::cout << line() << "\n";
}
