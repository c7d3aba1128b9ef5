# Written by cudaup, as the library came without its own.
set(PACKAGE_VERSION "@version@")
if(NOT PACKAGE_VERSION VERSION_LESS PACKAGE_FIND_VERSION)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()
