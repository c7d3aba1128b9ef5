# shellcheck shell=sh disable=SC2154
# Written by cudaup. It fits one of conda-forge's compilers to this system.

# With the system's C library where that has headers, so that the system's other libraries can be used too.
if [ -e /usr/include/features.h ]; then
  set -- --sysroot=/ -idirafter "/usr/include/$multiarch" -B"/usr/lib/$multiarch" "$@"
else
  set -- --sysroot="$own_root" "$@"
fi

# Its C++ library may be newer than the system's, so what it links gets a run path to that.
links=
for word; do
  case $word in
  -c | -E | -S | -M | -MM | -r | -static | -static-pie | -fsyntax-only | --version | -print-* | -dump*) exec "$program" "$@" ;;
  -*) ;;
  /usr/include/*) ;;
  *) links=yes ;;
  esac
done
exec "$program" "$@" ${links:+"-Wl,-rpath,$runtime"}
