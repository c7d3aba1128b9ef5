# Written by cudaup, as the library came without its own.
get_filename_component(@name@_LIBRARY_DIR "${CMAKE_CURRENT_LIST_DIR}/../.." REALPATH)
if(NOT EXISTS "${@name@_LIBRARY_DIR}/lib@name@.so")
  string(APPEND @name@_LIBRARY_DIR /stubs)
endif()
get_filename_component(@name@_INCLUDE_DIR "${CMAKE_CURRENT_LIST_DIR}/../../../include" ABSOLUTE)
if(NOT TARGET @name@)
  add_library(@name@ SHARED IMPORTED)
  set_target_properties(@name@ PROPERTIES IMPORTED_LOCATION "${@name@_LIBRARY_DIR}/lib@name@.so"
    INTERFACE_INCLUDE_DIRECTORIES "${@name@_INCLUDE_DIR}")
endif()
