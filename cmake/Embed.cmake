# Run as a script: writes OUTPUT, a source file that holds each of FILES (relative to ROOT) and of MADE (by name).
set(arrays "")
set(rows "")
set(number 0)
foreach(name IN LISTS FILES MADE)
  set(path "${ROOT}/${name}")
  if(IS_ABSOLUTE "${name}")
    set(path "${name}")
    cmake_path(GET path FILENAME name)
  endif()
  file(READ "${path}" hex HEX)
  # Bytes and not a string literal, whose length MSVC limits.
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${hex}")
  string(APPEND arrays "constexpr char file${number}[] = {${bytes} 0};\n")
  string(APPEND rows "    {\"${name}\", {file${number}, sizeof file${number} - 1}},\n")
  math(EXPR number "${number} + 1")
endforeach()
file(WRITE "${OUTPUT}" "#include \"base/embedded.hpp\"\n\nnamespace {\n${arrays}"
  "constexpr cudaup::EmbeddedFile files[] = {\n${rows}};\n}\n\n"
  "std::span<const cudaup::EmbeddedFile> cudaup::embedded_files() { return files; }\n")
