cmake_minimum_required(VERSION 3.25)
project(plain LANGUAGES CUDA)
add_executable(kernel kernel.cu)
