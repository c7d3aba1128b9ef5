#include <cmath>
#include <mutex>

__global__ void kernel(double* value) {
  *value = sinpi(*value) + cospif(1) + rsqrt(*value);
}

int main(int argc, char**) {
  return rsqrt(4.0 * argc) == 0.5 && rsqrtf(argc) == 1 ? 0 : 1;
}
