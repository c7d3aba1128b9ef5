# Reads, with builtins only, all that decides the toolkit. cudaup is started only when that has changed.
function _cudaup_hook --on-event fish_prompt --on-variable PWD
    set -q CUDAUP_NO_HOOK; and return
    set -l folder $PWD
    set -l state "$CUDAUP_CUDA"
    while test -n "$folder"
        path is -f $folder/{cudaup.yaml,cudaup.yml,.cuda-version,cudaup.lock}; and break
        set folder (string replace -r '/[^/]*$' '' -- $folder)
    end
    for file in "$folder"/{cudaup.yaml,cudaup.yml,.cuda-version,cudaup.lock} $_cudaup_watched
        if test -f $file -a -r $file
            read -lz text <$file
            set state "$state|$file|$text"
        end
    end
    if not set -q _cudaup_state; or test "$state" != "$_cudaup_state"
        set -g _cudaup_state $state
        $_cudaup_program hook fish | source
    end
end

# So that `cudaup use 12.9; and nvcc` need not wait for a prompt.
function cudaup
    $_cudaup_program $argv
    set -l result $status
    _cudaup_hook
    return $result
end

complete -c cudaup -e
complete -c cudaup -a '($_cudaup_program complete -- (commandline -opc)[2..] (commandline -ct))'
_cudaup_hook
