#!/bin/sh
# Usage: sh install.sh [FOLDER]
# Fetches cudaup for this machine from a release, checks its digest, and puts it in FOLDER or ~/.local/bin.
# CUDAUP_RELEASE_URL names the release's files. Exits 4 where they cannot be fetched, and 5 where the digest is wrong.
set -eu

fail() {
  echo "error: $2" >&2
  exit "$1"
}

fetch() {
  if command -v curl >/dev/null; then
    curl -fsSL --retry 3 --connect-timeout 30 --max-time 600 --proto-redir "=https,${url%%:*}" -o "$2" "$1"
  elif command -v wget >/dev/null; then
    wget -q -t 4 -T 30 -O "$2" "$1"
  elif [ -x "${CUDAUP_NODE-}" ]; then
    NODE_USE_ENV_PROXY=1 "$CUDAUP_NODE" -e '(async () => {
      for (const pause of [1000, 2000, 4000, 0]) {
        try {
          const reply = await fetch(process.argv[1], {signal: AbortSignal.timeout(600000)});
          if (reply.ok) return fs.writeFileSync(process.argv[2], Buffer.from(await reply.arrayBuffer()));
          if (reply.status < 500 && reply.status != 429) break;
        } catch (error) {
          console.error(error.message);
        }
        await new Promise(done => setTimeout(done, pause));
      }
      process.exit(1);
    })()' "$1" "$2"
  else
    fail 1 "this needs curl or wget"
  fi
}

# A function, so that a copy which was cut short on its way to sh does nothing.
main() {
  # scripts/package fills in the address.
  url=${CUDAUP_RELEASE_URL:-@REPOSITORY@/releases/latest/download}
  folder=${1:-$HOME/.local/bin}
  case $url in
  @*) fail 2 "this copy of install.sh is not a release's; take that one, or set CUDAUP_RELEASE_URL" ;;
  esac
  case "$(uname -s) $(uname -m)" in
  "Linux x86_64") name=cudaup-linux-x86_64 ;;
  "Linux aarch64") name=cudaup-linux-aarch64 ;;
  *) fail 3 "cudaup is built for Linux on x86_64 and aarch64, and for Windows (see install.ps1)" ;;
  esac

  mkdir -p "$folder"
  work=$(mktemp -d "$folder/.cudaup.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  for file in SHA256SUMS $name; do
    fetch "$url/$file" "$work/$file" || fail 4 "cannot fetch $file; check the connection, or set CUDAUP_RELEASE_URL"
  done
  grep -q "^$(sha256sum <"$work/$name" | cut -c1-64)  $name\$" "$work/SHA256SUMS" ||
    fail 5 "$name does not have the digest that SHA256SUMS gives; nothing was installed"
  chmod 755 "$work/$name"
  mv -f "$work/$name" "$folder/cudaup"
  echo "installed $folder/cudaup" >&2
  case ":$PATH:" in
  *":$folder:"*) ;;
  *) echo "that folder is not on PATH yet: add it there, in your shell's start-up file" >&2 ;;
  esac
}

main "$@"
