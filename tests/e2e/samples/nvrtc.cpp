#include <nvrtc.h>

#include <cstdio>

int main() {
  nvrtcProgram program = nullptr;
  nvrtcCreateProgram(&program, "__global__ void kernel() {}", "kernel.cu", 0, nullptr, nullptr);
  std::puts(nvrtcGetErrorString(nvrtcCompileProgram(program, 0, nullptr)));
}
