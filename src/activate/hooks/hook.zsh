_cudaup_complete() {
  local -a found
  found=(${(f)"$("$_cudaup_program" complete -- "${(@)words[2,CURRENT]}")"})
  compadd -a found || _files
}
if (($+functions[compdef])); then
  compdef _cudaup_complete cudaup
fi

autoload -Uz add-zsh-hook
add-zsh-hook precmd _cudaup_hook
add-zsh-hook chpwd _cudaup_hook
_cudaup_hook
