# A toolchain file that installs the toolkit which cudaup.yaml asks for, and points CMake at it.
# CMake reads it several times, also in its trial builds, which inherit the variable.
if(NOT DEFINED ENV{CUDA_TOOLCHAIN_FILE})
  set(ENV{CUDA_TOOLCHAIN_FILE} "${CMAKE_BINARY_DIR}/cuda-toolchain.cmake")
  execute_process(COMMAND cudaup install WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}" COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND cudaup env --format cmake OUTPUT_FILE "$ENV{CUDA_TOOLCHAIN_FILE}"
    WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}" COMMAND_ERROR_IS_FATAL ANY)
endif()
include("$ENV{CUDA_TOOLCHAIN_FILE}")
