cmake_minimum_required(VERSION 3.24)
project(sample LANGUAGES CXX)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
message(STATUS "toolkit ${CUDAToolkit_VERSION} for ${CMAKE_CUDA_ARCHITECTURES}")

add_executable(saxpy ../saxpy.cu)
target_link_libraries(saxpy CUDA::cublas)

# With a shared library of its own, CMake passes a run path of its own too.
add_library(own SHARED ../runtime.cpp)
target_link_libraries(own CUDA::cudart)
add_executable(both ../saxpy.cu)
target_link_libraries(both own CUDA::cublas)
add_executable(host_only ../nvrtc.cpp)
target_link_libraries(host_only own CUDA::nvrtc)
