#define CATCH_CONFIG_RUNNER
#include "unit/catch.hpp"

int main(int argc, char** argv) {
  try {
    return Catch::Session().run(argc, argv);
  } catch (...) {
    return 1;
  }
}
