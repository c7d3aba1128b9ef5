cmake_minimum_required(VERSION 3.18)
project(jpeg_demo LANGUAGES CXX CUDA)
find_package(CUDAToolkit REQUIRED)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)

python_add_library(_core MODULE WITH_SOABI core.cu)
target_link_libraries(_core PRIVATE CUDA::nvjpeg)
# Where NVIDIA's wheels put the library in CUDA 12, and in 13. `cudaup check` prints these.
set_target_properties(_core PROPERTIES INSTALL_RPATH "$ORIGIN/../nvidia/nvjpeg/lib;$ORIGIN/../nvidia/cu13/lib")
install(TARGETS _core DESTINATION jpeg_demo)
