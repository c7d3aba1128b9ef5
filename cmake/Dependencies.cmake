# The target cudaup_dependencies: the static libraries that scripts/deps built, or else the system's.
set(CUDAUP_STATIC_PREFIX "" CACHE PATH "The prefix that scripts/deps prints; makes the program self-contained")

add_library(cudaup_dependencies INTERFACE)
find_package(Threads REQUIRED)
target_compile_definitions(cudaup_dependencies INTERFACE FMT_HEADER_ONLY)

if(CUDAUP_STATIC_PREFIX)
  target_include_directories(cudaup_dependencies SYSTEM INTERFACE "${CUDAUP_STATIC_PREFIX}/include")
  set(names curl nghttp2 archive ssl crypto lzma zstd xxhash yaml z)
  list(TRANSFORM names REPLACE "(.+)" "${CUDAUP_STATIC_PREFIX}/lib/lib\\1.a")
  target_link_libraries(cudaup_dependencies INTERFACE ${names})
  target_compile_definitions(cudaup_dependencies INTERFACE
    CURL_STATICLIB LIBARCHIVE_STATIC LZMA_API_STATIC YAML_DECLARE_STATIC)
else()
  find_package(CURL 7.87 REQUIRED)
  find_package(LibArchive REQUIRED)
  find_package(LibLZMA 5.4 REQUIRED)
  find_package(OpenSSL REQUIRED)
  find_package(CLI11 CONFIG REQUIRED)
  find_package(fmt CONFIG REQUIRED)
  find_package(nlohmann_json 3.11 CONFIG REQUIRED)
  target_link_libraries(cudaup_dependencies INTERFACE CURL::libcurl LibArchive::LibArchive LibLZMA::LibLZMA
    OpenSSL::Crypto CLI11::CLI11 fmt::fmt-header-only nlohmann_json::nlohmann_json)
  # These three ship no CMake package on Debian 12.
  foreach(name zstd xxhash yaml)
    find_path(${name}_INCLUDE_DIR ${name}.h REQUIRED)
    find_library(${name}_LIBRARY ${name} REQUIRED)
    target_include_directories(cudaup_dependencies SYSTEM INTERFACE "${${name}_INCLUDE_DIR}")
    target_link_libraries(cudaup_dependencies INTERFACE "${${name}_LIBRARY}")
  endforeach()
endif()

target_link_libraries(cudaup_dependencies INTERFACE Threads::Threads ${CMAKE_DL_LIBS})
if(WIN32)
  target_link_libraries(cudaup_dependencies INTERFACE ws2_32 crypt32 bcrypt secur32 iphlpapi)
endif()
