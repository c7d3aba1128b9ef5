#define CATCH_CONFIG_RUNNER
#include "unit/support.hpp"

int main(int argc, char** argv) {
  try {
    return Catch::Session().run(argc, argv);
  } catch (...) {
    return 1;
  }
}
