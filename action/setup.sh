#!/bin/sh
# Usage: setup.sh find|build|digest
# Puts cudaup on the job's PATH. `find` takes the local or released program or, failing that, gives the cache key under
# which the one that `build` makes is kept. `digest` prints that of the program's source, as setup.ps1 works it out.
set -eu

source=$(cd "$(dirname "$0")/.." && pwd)
source_digest() (
  cd "$source"
  find CMakeLists.txt action cmake manifests platforms src -type f | LC_ALL=C sort | tr '\n' '\0' | xargs -0 sha256sum |
    sha256sum | cut -c1-64
)
if [ "$1" = digest ]; then
  source_digest
  exit
fi

bin=$RUNNER_TEMP/cudaup/bin
output() { echo "$1=$2" >>"$GITHUB_OUTPUT"; }
fail() {
  echo "::error title=cudaup::$1"
  exit "$2"
}

if [ "$1" = build ]; then
  CUDAUP_NO_APT_INSTALL=1 bash "$source/scripts/build" ||
    fail "this ref of the action is not a released one, and cudaup did not build. Fix: use a release's tag or commit." 1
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

digest=$(source_digest)
is_of_this_source() { grep -qsF "$digest" "$bin/cudaup"; } # scripts/build puts it there.
if is_of_this_source; then
  exit # An earlier use in this job found it.
fi

# Releases are on github.com, also for Enterprise Server. A tag such as v1 moves, so the source says which one it is.
version=$(sed -n 's/^project(cudaup VERSION \([0-9.]*\).*/\1/p' "$source/CMakeLists.txt")
repository=$(sed -n 's/^Repository = "\(.*\)"/\1/p' "$source/pyproject.toml")
case $repository in
*/OWNER/*) repository=${ACTION_REPOSITORY:+https://github.com/$ACTION_REPOSITORY} ;;
esac
export CUDAUP_RELEASE_URL="${CUDAUP_RELEASE_URL:-${repository:+$repository/releases/download/v$version}}"

if [ -n "$CUDAUP_RELEASE_URL" ]; then
  # A container may have neither curl nor wget, but the runner mounts its own nodes, some of which are for musl.
  for node in /__e/node*/bin/node "$RUNNER_TEMP"/../../externals/node*/bin/node; do
    if "$node" -e 'fetch' 2>/dev/null; then
      export CUDAUP_NODE="$node"
    fi
  done
  status=0
  PATH=$bin:$PATH sh "$source/install.sh" "$bin" || status=$?
  [ $status = 0 ] || [ $status = 4 ] || exit $status
  if [ $status = 0 ]; then
    case "v$version." in
    "${ACTION_REF:-none}".*) exit ;;
    esac
    if is_of_this_source; then
      exit
    fi
    echo "this ref's source differs from release $version, so cudaup is built from it"
    rm "$bin/cudaup"
  fi
fi

recipe=$(cd "$source" && cat CMakePresets.json scripts/build scripts/common.sh scripts/deps | sha256sum | cut -c1-8)
output source-key "cudaup-program-$(uname -m)-$(getconf GNU_LIBC_VERSION | tr ' ' -)-$(echo "$digest" | cut -c1-20)-$recipe"
