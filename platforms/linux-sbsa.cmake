# Builds cudaup itself for this platform. scripts/common.sh chooses the prefix.
if(NOT CMAKE_HOST_SYSTEM_PROCESSOR STREQUAL "aarch64")
  set(CMAKE_SYSTEM_NAME Linux)
  set(CMAKE_SYSTEM_PROCESSOR aarch64)
endif()
set(CMAKE_C_COMPILER "$ENV{CUDAUP_TOOL_PREFIX}gcc")
set(CMAKE_CXX_COMPILER "$ENV{CUDAUP_TOOL_PREFIX}g++")
