#!/bin/sh
# Usage: setup.sh find|build
# Puts cudaup on the job's PATH. `find` takes the local or released program or, failing that, gives the cache key under
# which the one that `build` makes is kept.
set -eu

source=$(cd "$(dirname "$0")/.." && pwd)
bin=$RUNNER_TEMP/cudaup/bin
output() { echo "$1=$2" >>"$GITHUB_OUTPUT"; }
fail() {
  echo "::error title=cudaup::$1"
  exit "$2"
}

if [ "$1" = build ]; then
  CUDAUP_NO_APT_INSTALL=1 bash "$source/scripts/build"
  cp "$source/build/cudaup" "$bin/cudaup"
  exit
fi

case ${IF_UNSUPPORTED:=fail} in
fail | skip) ;;
*) fail "if-unsupported must be fail or skip" 2 ;;
esac
if [ "$RUNNER_OS" != Linux ]; then
  [ "$IF_UNSUPPORTED" = skip ] ||
    fail "CUDA exists only for Linux and Windows. Fix: add 'if-unsupported: skip' to let this job go on without it." 3
  output skipped true
  exit
fi
output skipped false
mkdir -p "$bin"
echo "$bin" >>"$GITHUB_PATH"

if [ -n "${CUDAUP_PATH-}" ]; then
  [ -f "$CUDAUP_PATH" ] || fail "cudaup-path names no file" 2
  [ "$CUDAUP_PATH" = "$bin/cudaup" ] || install -m 755 -- "$CUDAUP_PATH" "$bin/cudaup"
  exit
fi

# A tag such as v1 moves, so the release is the one that the source at that tag says it is.
version=$(sed -n 's/^project(cudaup VERSION \([0-9.]*\).*/\1/p' "$source/CMakeLists.txt")
case "v$version." in
"${ACTION_REF:-none}".*)
  # A container may have neither curl nor wget, but the runner mounts its own node there.
  for CUDAUP_NODE in /__e/node2*/bin/node; do :; done
  export CUDAUP_NODE CUDAUP_RELEASE_URL="${CUDAUP_RELEASE_URL:-$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$version}"
  status=0
  PATH=$bin:$PATH sh "$source/install.sh" "$bin" || status=$?
  [ $status = 4 ] || exit $status
  ;;
esac

digest=$(cd "$source" && find CMake* cmake manifests platforms scripts src action -type f | LC_ALL=C sort | xargs cat | sha256sum)
output source-key "cudaup-program-$(uname -m)-$(getconf GNU_LIBC_VERSION | tr ' ' -)-$(echo "$digest" | cut -c1-20)"
