# shellcheck shell=bash
# Shared by the scripts beside this file.
set -euo pipefail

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

# Installs those of the named Debian packages that are missing. Does nothing where there is no apt.
need_packages() {
  have apt-get || return 0
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    have sudo || die "these packages are missing; install them as root: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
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
