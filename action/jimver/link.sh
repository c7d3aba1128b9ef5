#!/bin/sh
# Gives the toolkit in CUDA_PATH the names that Jimver's action gives it: /usr/local/cuda-X.Y and /usr/local/cuda.
# A job that may not write there goes on without them.
set -eu

parent=${CUDAUP_LINK_FOLDER:-/usr/local}
for link in "$parent/cuda-${CUDAUP_RELEASE%.*}" "$parent/cuda"; do
  # On a runner that is kept between jobs, these names may be the machine's own toolkit.
  if [ -e "$link" ] && ! { [ -L "$link" ] && [ -d "$link/.cudaup" ]; }; then
    echo "::warning title=cudaup::$link is another toolkit, and is left as it is. Use CUDA_PATH in its place."
  elif ! ln -sfn "$CUDA_PATH" "$link" 2>/dev/null && ! sudo -n ln -sfn "$CUDA_PATH" "$link" 2>/dev/null; then
    echo "::notice title=cudaup::This job may not create $link. Use CUDA_PATH in its place."
  fi
done
