# Reads all that decides the toolkit. cudaup is started only when that has changed.
function global:Update-CudaupEnvironment {
    if ($env:CUDAUP_NO_HOOK) { return }
    $folder = $ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath
    $files = @()
    while ($folder -and -not $files) {
        $files = @('cudaup.yaml', 'cudaup.yml', '.cuda-version', 'cudaup.lock' |
                ForEach-Object { [IO.Path]::Combine($folder, $_) } | Where-Object { [IO.File]::Exists($_) })
        $folder = [IO.Path]::GetDirectoryName($folder)
    }
    $state = "|$env:CUDAUP_CUDA"
    foreach ($file in $files + $global:CudaupWatched) {
        if ([IO.File]::Exists($file)) { $state += "|$file|" + [IO.File]::ReadAllText($file) }
    }
    if ($state -cne $global:CudaupState) {
        $global:CudaupState = $state
        $result = $global:LASTEXITCODE
        $script = & $global:CudaupProgram hook powershell | Out-String
        if ($script) { Invoke-Expression $script }
        $global:LASTEXITCODE = $result
    }
}

if (-not (Test-Path Variable:global:CudaupPrompt)) {
    $global:CudaupState = ''
    $global:CudaupPrompt = $function:prompt
    function global:prompt {
        Update-CudaupEnvironment
        & $global:CudaupPrompt
    }
}

Register-ArgumentCompleter -Native -CommandName cudaup -ScriptBlock {
    param($typed, $line)
    $words = @($line.CommandElements | Select-Object -Skip 1 | ForEach-Object { "$_" })
    # Windows PowerShell drops an empty argument, so a blank stands for the word not yet begun.
    if (-not $typed) { $words += ' ' }
    & $global:CudaupProgram complete '--' @words
}
Update-CudaupEnvironment
