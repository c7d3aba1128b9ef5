host-compiler: [gcc-7, gcc-12, gcc-14, clang-11, clang-18]
std: [17, 20]
pick: [oldest, newest]
