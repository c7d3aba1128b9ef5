# shellcheck shell=sh disable=SC2154
# Written by cudaup. It fits one of conda-forge's compilers to this system.

# With the system's C library where that has headers, so that the system's other libraries can be used too.
if [ -e /usr/include/features.h ]; then
  set -- --sysroot=/ -idirafter "/usr/include/$multiarch" -B"/usr/lib/$multiarch" "$@"
else
  set -- --sysroot="$own_root" "$@"
fi

links='' needs_more=''
for word; do
  case $word in
  -c | -E | -S | -M | -MM | -r | -static | -static-pie | -fsyntax-only | --version | -print-* | -dump*) exec "$program" "$@" ;;
  -fopenmp* | -fsanitize=* | -fgnu-tm | -l*omp | -latomic | -lquadmath | *libomp.so | *libgomp.so) needs_more=yes ;;
  -*) ;;
  /usr/include/*) ;;
  *) links=yes ;;
  esac
done

# Where the system's C++ library is new enough, what is linked uses that one, and needs nothing in cudaup's home.
for library in "/usr/lib/$multiarch"/libstdc++.so.6.0.?? /usr/lib64/libstdc++.so.6.0.??; do
  if [ -n "$links" ] && [ -z "$needs_more" ] && [ -e /usr/include/features.h ] && [ -e "$library" ] &&
    [ "${library##*.}" -ge "$cxx_library" ]; then
    exec "$program" "$@" -L"$runtime/system" -L"${library%/*}"
  fi
done
exec "$program" "$@" ${links:+"-Wl,-rpath,$runtime"}
