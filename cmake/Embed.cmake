# Run as a script: writes OUTPUT, a source file that holds each of FILES (relative to ROOT) and ROOTS as roots.pem.
set(arrays "")
set(rows "")
set(number 0)
foreach(name IN LISTS FILES ITEMS roots.pem)
  set(path "${ROOT}/${name}")
  if(name STREQUAL "roots.pem")
    set(path "${ROOTS}")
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
