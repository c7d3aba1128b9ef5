cmake_minimum_required(VERSION 3.25)
project(cudaup VERSION 1.3.0 DESCRIPTION "CUDA toolkit installer and environment resolver" LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
  message(FATAL_ERROR "cudaup needs g++ 12 or newer. The README says how to get a released program.")
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

# Most of the compile time goes into the same few headers.
option(CMAKE_UNITY_BUILD "Compile the files of a folder together" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
option(BUILD_TESTING "Build the unit tests" ON)
option(CUDAUP_FUZZ "Build the libFuzzer targets; needs clang" OFF)
option(CUDAUP_PRECOMPILE "Precompile the library headers" OFF)
option(CUDAUP_WERROR "Treat warnings as errors" OFF)
set(CUDAUP_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/Dependencies.cmake)
include(cmake/TrustRoots.cmake)

if(WIN32)
  enable_language(RC)
endif()
if(MSVC)
  add_compile_options(/utf-8 /permissive- /bigobj /W3)
else()
  add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffunction-sections -fdata-sections
    $<$<BOOL:${CUDAUP_WERROR}>:-Werror>)
  # When optimising, GCC sees these in inlined library code where there are none.
  add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-maybe-uninitialized;-Wno-dangling-pointer>")
  # Clang reports libstdc++ 12's own use of a deprecated function, in std::stable_sort.
  add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
  add_link_options(LINKER:--gc-sections $<$<CONFIG:Release>:-s>)
endif()
if(CUDAUP_PRECOMPILE)
  # With a time in the precompiled header, ccache would never find what was compiled with it.
  add_compile_options("$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()
if(CUDAUP_SANITIZE)
  add_compile_options(-fsanitize=${CUDAUP_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${CUDAUP_SANITIZE})
endif()

file(GLOB embedded RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS
  manifests/*.json platforms/*.json src/source/cmake/* src/host/*.sh src/activate/hooks/* src/*/*.cu action/nvcc-matcher.json)
list(TRANSFORM embedded PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE embedded_paths)
# scripts/build writes this. By it the action knows that a released program was built from its own source.
set(source_digest "${PROJECT_BINARY_DIR}/source-digest")
if(NOT EXISTS "${source_digest}")
  file(TOUCH "${source_digest}")
endif()
add_custom_command(OUTPUT embedded.cpp
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DFILES=${embedded}" "-DMADE=${roots_file};${source_digest}"
    -DOUTPUT=embedded.cpp -P "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
  DEPENDS ${embedded_paths} "${roots_file}" "${source_digest}" cmake/Embed.cmake
  VERBATIM)

# One library per folder of src/, each linked only to the one before it.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cmake/layers.txt)
file(STRINGS cmake/layers.txt rows REGEX "^[a-z]")
set(below cudaup_dependencies)
foreach(row IN LISTS rows)
  string(REGEX MATCH "^[a-z_]+" layer "${row}")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${layer}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  if(WIN32)
    list(FILTER sources EXCLUDE REGEX "_posix\\.cpp$")
  else()
    list(FILTER sources EXCLUDE REGEX "_windows\\.cpp$")
  endif()
  add_library(cudaup_${layer} STATIC ${sources})
  target_link_libraries(cudaup_${layer} PUBLIC ${below})
  if(row MATCHES " cold$" AND NOT MSVC)
    target_compile_options(cudaup_${layer} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
  if(CUDAUP_PRECOMPILE AND layer STREQUAL "base")
    target_precompile_headers(cudaup_base PRIVATE cmake/precompiled.hpp)
  elseif(CUDAUP_PRECOMPILE)
    target_precompile_headers(cudaup_${layer} REUSE_FROM cudaup_base)
  endif()
  set(below cudaup_${layer})
endforeach()
# CLI11 alone takes as long to compile as the commands do.
set_source_files_properties(src/cli/command_line.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_sources(cudaup_base PRIVATE embedded.cpp)
# The linter reads the unity files before anything is generated.
set_source_files_properties("${PROJECT_BINARY_DIR}/embedded.cpp" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(cudaup_base PUBLIC src)
target_compile_definitions(cudaup_base PUBLIC CUDAUP_VERSION="${PROJECT_VERSION}"
  "$<$<BOOL:${WIN32}>:NOMINMAX;WIN32_LEAN_AND_MEAN;_CRT_SECURE_NO_WARNINGS;_WIN32_WINNT=0x0A00>")

add_executable(cudaup src/cli/main.cpp)
target_link_libraries(cudaup PRIVATE cudaup_cli)
if(MINGW)
  target_link_options(cudaup PRIVATE -static)
  # See src/os/api_windows.cpp.
  set(narrow_path_reader _ZNKSt7codecvtIwciE5do_inERiPKcS3_RS3_PwS5_RS5_)
  target_compile_definitions(cudaup_os PRIVATE CUDAUP_NARROW_PATH_READER="${narrow_path_reader}")
  target_link_options(cudaup_os INTERFACE LINKER:--wrap=${narrow_path_reader})
elseif(CUDAUP_STATIC_PREFIX AND NOT CUDAUP_SANITIZE)
  # glibc stays shared, since NVML and name services are loaded at run time.
  target_link_options(cudaup PRIVATE -static-libstdc++ -static-libgcc LINKER:--as-needed,-z,relro,-z,now)
  # Relocating OpenSSL's and libcurl's tables at each start would add a quarter to `env` and `run`.
  target_link_options(cudaup PRIVATE -no-pie)
  target_link_libraries(cudaup PRIVATE rt)
  # conda-forge's compiler adds its own folder as a run path.
  add_custom_command(TARGET cudaup POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -DFILE=$<TARGET_FILE:cudaup> -P "${PROJECT_SOURCE_DIR}/cmake/RemoveRunPath.cmake" VERBATIM)
endif()
if(WIN32)
  target_sources(cudaup PRIVATE platforms/windows.rc)
  target_link_options(cudaup PRIVATE $<$<BOOL:${MSVC}>:/MANIFEST:NO>)
endif()
install(TARGETS cudaup)

if(BUILD_TESTING OR CUDAUP_FUZZ)
  enable_testing()
  add_subdirectory(tests)
endif()
