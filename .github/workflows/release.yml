name: Release
on:
  push:
    tags: ['v*.*.*']
permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y git ca-certificates bzip2
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - name: Package
        run: |
          # The action takes its program from the address that is committed, if one is.
          grep -qF -e /OWNER/ -e "/$GITHUB_REPOSITORY\"" pyproject.toml
          scripts/set-repository "$GITHUB_REPOSITORY"
          scripts/package
          test "v$(build/cudaup --version | cut -d' ' -f2)" = "$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist
      - name: Build the image
        run: |
          for pair in amd64:x86_64 arm64:aarch64; do
            buildah build --platform "linux/${pair%:*}" --build-arg "PROCESSOR=${pair#*:}" --manifest cudaup \
              -f .github/release.Containerfile dist
          done
      - name: Publish the image, under its version and its major
        run: |
          buildah login --username "$GITHUB_ACTOR" --password-stdin ghcr.io <<<"$GH_TOKEN"
          version=${GITHUB_REF_NAME#v}
          for tag in "$version" "${version%%.*}"; do
            buildah manifest push --all cudaup "docker://ghcr.io/${GITHUB_REPOSITORY,,}:$tag"
          done
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Publish, then move the major's tag, which the action's users follow
        run: |
          gh release create "$GITHUB_REF_NAME" dist/* --notes-file CHANGELOG.md
          git push --force origin "HEAD:refs/tags/${GITHUB_REF_NAME%%.*}"
        env:
          GH_TOKEN: ${{ github.token }}
