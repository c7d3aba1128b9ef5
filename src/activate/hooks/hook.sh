# shellcheck shell=bash disable=SC2154
# Reads, with builtins only, all that decides the toolkit. cudaup is started only when that has changed.
_cudaup_hook() {
  local result=$? folder=$PWD state=${CUDAUP_CUDA-} file text
  [[ -z ${CUDAUP_NO_HOOK-} ]] || return $result
  while [[ $folder == */* && ! -f $folder/cudaup.yaml && ! -f $folder/cudaup.yml && ! -f $folder/.cuda-version &&
    ! -f $folder/cudaup.lock ]]; do
    folder=${folder%/*}
  done
  for file in "$folder"/{cudaup.yaml,cudaup.yml,.cuda-version,cudaup.lock} "${_cudaup_watched[@]}"; do
    if [[ -f $file && -r $file ]]; then
      IFS= read -r -d '' text <"$file" || true
      state+="|$file|$text"
    fi
  done
  if [[ $state != "${_cudaup_state-unset}" ]]; then
    _cudaup_state=$state
    eval "$("$_cudaup_program" hook bash)"
  fi
  return $result
}

# So that `cudaup use 12.9 && nvcc` need not wait for a prompt.
cudaup() {
  "$_cudaup_program" "$@"
  _cudaup_hook
}
