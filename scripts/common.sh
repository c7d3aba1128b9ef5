# shellcheck shell=bash
# Shared by the scripts beside this file.
set -euo pipefail
shopt -s inherit_errexit

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# Whatever is slow to make is kept outside the checkout, so that a clean clone finds it again.
cache=${CUDAUP_DEV_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/cudaup-dev}
export root cache
mkdir -p "$cache"

say() { printf '%s\n' "$*" >&2; }
die() {
  say "error: $*"
  exit 1
}
have() { command -v "$1" >/dev/null; }

# lock NAME: waits for any other script that holds this lock, and holds it until the shell or subshell ends.
lock() {
  local descriptor
  exec {descriptor}>"$cache/$1.lock"
  ! have flock || flock "$descriptor"
}

# in_background COMMAND...: runs it on idle cores until the script ends. $! is its process.
# It must not need apt, which may ask for a password and does not bear being killed.
in_background() {
  trap end_background EXIT
  set -m
  (
    renice -n 19 -p $BASHPID
    "$@"
  ) </dev/null &>>"$cache/background.log" &
  set +m
}
end_background() { for job in $(jobs -rp); do kill -- "-$job" 2>/dev/null || true; done; }

# Installs those of the named Debian packages that are missing. Does nothing where there is no apt.
need_packages() {
  have apt-get && [[ -z ${CUDAUP_NO_APT_INSTALL-} ]] || return 0
  local package installed missing=() as_root=()
  installed=$(dpkg-query -W -f ' ${Package}=${db:Status-Status} ' "$@" 2>/dev/null) || true
  for package; do
    [[ $installed == *" $package=installed "* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    have sudo || die "these packages are missing; install them as root: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing ${missing[*]}"
  (
    lock apt
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
  ) >&2
}

# The address of this system's apt mirror with the given label; empty where it has none.
apt_mirror() {
  # shellcheck disable=SC2016 # apt expands these, not the shell
  apt-get indextargets --format '$(LABEL) $(REPO_URI)' | awk -v label="$1" '$1 == label && !seen++ { print $2 }'
}

# private_apt DIR LINE...: an apt configuration in DIR/apt.conf with these sources; the system's stays as it is.
private_apt() {
  local dir=$1
  shift
  mkdir -p "$dir"/{lists/partial,cache/archives/partial,empty}
  : >"$dir/status"
  printf '%s\n' "$@" >"$dir/sources.list"
  cat >"$dir/apt.conf" <<EOF
Dir::Etc::SourceList "$dir/sources.list"; Dir::Etc::SourceParts "$dir/empty";
Dir::State::Lists "$dir/lists"; Dir::State::status "$dir/status"; Dir::Cache "$dir/cache";
APT::Sandbox::User "$(id -un)";
EOF
  apt-get -c "$dir/apt.conf" update -qq >&2
}

# conda_tools NAME PACKAGE...: prints a prefix that holds these conda-forge packages.
conda_tools() (
  local prefix=$cache/conda/$1 log=$cache/conda-$1.log
  lock "conda-$1"
  shift
  if [[ $(cat "$prefix/.packages" 2>/dev/null) != "$*" ]]; then
    have micromamba || die "this needs micromamba, for: $*"
    say "installing $* from conda-forge"
    rm -rf "$prefix"
    micromamba create -y -p "$prefix" -c conda-forge "$@" >"$log" 2>&1 || die "$(tail -n 20 "$log")"
    echo "$*" >"$prefix/.packages"
  fi
  echo "$prefix"
)

repository_address() { sed -n 's/^Repository = "\(.*\)"/\1/p' "$root/pyproject.toml"; }

# python_tools NAME PACKAGE...: prints a virtual environment that holds these packages.
python_tools() {
  local prefix=$cache/python/$1
  shift
  if [[ $(cat "$prefix/.packages" 2>/dev/null) != "$*" ]]; then
    need_packages python3-venv
    /usr/bin/python3 -m venv --clear "$prefix"
    "$prefix/bin/pip" install -q "$@" >&2
    echo "$*" >"$prefix/.packages"
  fi
  echo "$prefix"
}

is_at_least() { printf '%s\n' "$2" "$1" | sort -CV; }

# Before minutes go into the libraries.
require_recent_tools() {
  local cmake gcc advice="take a released program as the README says, or build on Debian 12, Ubuntu 24.04 or newer"
  cmake=$(cmake --version 2>/dev/null | awk 'NR == 1 { print $3 }') || true
  is_at_least "${cmake:-0}" 3.25 || die "building needs CMake 3.25, and this system has ${cmake:-none}; $advice"
  gcc=$(g++ -dumpfullversion 2>/dev/null) || true
  is_at_least "${gcc:-0}" 12 || have micromamba || die "building needs g++ 12, and this system has ${gcc:-none}; $advice"
}

native_platform() { if [[ $(uname -m) == aarch64 ]]; then echo linux-sbsa; else echo linux-x86_64; fi; }

# Sets CUDAUP_TOOL_PREFIX, which platforms/PLATFORM.cmake puts in front of gcc and g++. With micromamba, Linux builds
# use glibc 2.17, so that the program runs on any distribution; without it, the system's compiler serves.
choose_toolchain() {
  local conda
  case $1 in
  windows-x86_64)
    need_packages g++-mingw-w64-x86-64-posix
    CUDAUP_TOOL_PREFIX=x86_64-w64-mingw32-
    ;;
  linux-x86_64 | linux-sbsa)
    CUDAUP_TOOL_PREFIX=
    if [[ $(uname -m) == x86_64 ]] && { have micromamba || [[ $1 != linux-x86_64 ]]; }; then
      local subdir=64 processor=x86_64
      [[ $1 == linux-x86_64 ]] || subdir=aarch64 processor=aarch64
      conda=$(conda_tools "gcc-$processor" "gxx_linux-$subdir=15" "sysroot_linux-$subdir=2.17")
      CUDAUP_TOOL_PREFIX=$conda/bin/$processor-conda-linux-gnu-
    elif [[ $1 != "$(native_platform)" ]]; then
      die "$1 is cross-built only on x86_64"
    fi
    ;;
  *) die "there is no build for $1; the platforms are linux-x86_64, linux-sbsa and windows-x86_64" ;;
  esac
  export CUDAUP_TOOL_PREFIX
}

# So that a clone in another folder reuses the objects.
export CCACHE_DIR=$cache/ccache CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1 CCACHE_SLOPPINESS=pch_defines,time_macros

# What plain CMake needs on Debian 12; the last two only make it faster.
# shellcheck disable=SC2034 # for the scripts that read this file
dev_packages=(build-essential cmake ninja-build ccache ca-certificates catch2 libarchive-dev libcli11-dev
  libcurl4-openssl-dev libfmt-dev libisal-dev liblzma-dev libssl-dev libxxhash-dev libyaml-dev libzstd-dev
  libtomlplusplus-dev nlohmann-json3-dev zlib1g-dev clang-19 mold)

# configure_once FOLDER OPTION...: Ninja notices any other change, but another compiler needs a fresh start.
configure_once() {
  local folder=$1
  shift
  [[ $(cat "$folder/options" 2>/dev/null) != "$*" ]] || return 0
  cmake --fresh -S "$root" -B "$folder" "$@" >/dev/null
  echo "$*" >"$folder/options"
}

configure_preset() {
  local options=()
  require_recent_tools
  # With a precompiled header, clang takes half of g++'s time for a file.
  ! have clang++-19 || options+=(-DCMAKE_CXX_COMPILER=clang++-19)
  ! have mold || options+=(-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=mold)
  # In this mode a miss costs no run of the preprocessor.
  ! have ccache || options+=('-DCMAKE_CXX_COMPILER_LAUNCHER=env;CCACHE_DEPEND=1;ccache')
  configure_once "$root/build/$1" --preset "$1" "${options[@]}"
}

build_preset() {
  configure_preset "$1"
  cmake --build "$root/build/$1" --parallel "$(nproc)" "${@:2}"
}
