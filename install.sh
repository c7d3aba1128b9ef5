#!/bin/sh
# Usage: sh install.sh [FOLDER]
# Fetches cudaup for this machine from a release, checks its digest, and puts it in FOLDER or ~/.local/bin.
# CUDAUP_RELEASE_URL names the release's files. Exits 4 where they cannot be fetched, and 5 where the digest is wrong.
set -eu

url=${CUDAUP_RELEASE_URL:-https://github.com/OWNER/cudaup/releases/latest/download}
folder=${1:-$HOME/.local/bin}

fail() {
  echo "error: $2" >&2
  exit "$1"
}

fetch() {
  if command -v curl >/dev/null; then
    curl -fsSL --retry 3 --connect-timeout 30 --max-time 600 --proto-redir "=https,${url%%:*}" -o "$2" "$1"
  elif command -v wget >/dev/null; then
    wget -q -T 30 -O "$2" "$1"
  elif [ -x "${CUDAUP_NODE-}" ]; then
    "$CUDAUP_NODE" -e 'fetch(process.argv[1]).then(async reply => reply.ok
      ? fs.writeFileSync(process.argv[2], Buffer.from(await reply.arrayBuffer())) : process.exit(1))' "$1" "$2"
  else
    fail 1 "this needs curl or wget"
  fi
}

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
*) echo "that folder is not on PATH yet" >&2 ;;
esac
