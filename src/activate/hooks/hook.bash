# shellcheck shell=bash disable=SC2154
_cudaup_complete() {
  mapfile -t COMPREPLY < <("$_cudaup_program" complete -- "${COMP_WORDS[@]:1:COMP_CWORD}")
}
complete -o default -F _cudaup_complete cudaup

[[ ${PROMPT_COMMAND[*]-} == *_cudaup_hook* ]] || PROMPT_COMMAND[0]="_cudaup_hook${PROMPT_COMMAND:+;$PROMPT_COMMAND}"
_cudaup_hook
