host-compiler: [gcc-12, gcc-13, gcc-14, clang-16, clang-18]
std: [17, 20]
pick: [oldest, newest]
