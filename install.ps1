# Usage: ./install.ps1 [FOLDER]
# Fetches cudaup.exe from a release, checks its digest, and puts it in FOLDER. With none, that is
# %LOCALAPPDATA%\cudaup\bin, which is added to the user's PATH. It must work in Windows PowerShell 5.
# CUDAUP_RELEASE_URL names the release's files. Exits 4 where they cannot be fetched, and 5 where the digest is wrong.

# Under `irm | iex` this runs in the user's own session. So it has a scope of its own, and only a file exits.
& {
    param([string]$Folder)
    $ErrorActionPreference = 'Stop'
    $ProgressPreference = 'SilentlyContinue'
    $isFile = [bool]{}.File

    function Stop-Install($Code, $Message) {
        if (-not $isFile) { throw $Message }
        [Console]::Error.WriteLine("error: $Message")
        exit $Code
    }

    function Get-File($Url, $Path) {
        foreach ($pause in 1, 2, 4, 0) {
            try {
                $reply = Invoke-WebRequest -UseBasicParsing -TimeoutSec 600 $Url
                [IO.File]::WriteAllBytes($Path, $reply.RawContentStream.ToArray())
                return $true
            } catch {
                if ([int]$_.Exception.Response.StatusCode -in 401, 403, 404) { break }
                Start-Sleep $pause
            }
        }
        $false
    }

    function Add-ToUserPath($Added) {
        # Through the registry, as .NET would expand each %VARIABLE% in it for good.
        $key = [Microsoft.Win32.Registry]::CurrentUser.CreateSubKey('Environment')
        $path = $key.GetValue('Path', '', 'DoNotExpandEnvironmentNames')
        if ($path.Split(';') -notcontains $Added) {
            $key.SetValue('Path', "$Added;$path".TrimEnd(';'), 'ExpandString')
            [Environment]::SetEnvironmentVariable('CUDAUP_UNUSED', $null, 'User') # Tells Explorer of the change.
        }
        if ($env:Path.Split(';') -notcontains $Added) { $env:Path = "$Added;$env:Path" }
    }

    # scripts/package fills in the address.
    $url = if ($env:CUDAUP_RELEASE_URL) { $env:CUDAUP_RELEASE_URL } else { '@REPOSITORY@/releases/latest/download' }
    if ($url.StartsWith('@')) { Stop-Install 2 "this copy of install.ps1 is not a release's; take that one, or set CUDAUP_RELEASE_URL" }
    $protocols = [Net.ServicePointManager]::SecurityProtocol
    if ($protocols -ne 0) { [Net.ServicePointManager]::SecurityProtocol = $protocols -bor [Net.SecurityProtocolType]::Tls12 }

    $isUsual = -not $Folder
    if ($isUsual) { $Folder = [IO.Path]::Combine($env:LOCALAPPDATA, 'cudaup', 'bin') }
    $name = 'cudaup-windows-x86_64.exe' # Windows on Arm runs it too, and gets Arm toolkits.
    $work = (New-Item -ItemType Directory -Force (Join-Path $Folder ".cudaup-$([Guid]::NewGuid())")).FullName
    try {
        foreach ($file in 'SHA256SUMS', $name) {
            if (-not (Get-File "$url/$file" (Join-Path $work $file))) {
                Stop-Install 4 "cannot fetch $file; check the connection, or set CUDAUP_RELEASE_URL"
            }
        }
        $bytes = [IO.File]::ReadAllBytes((Join-Path $work $name))
        $digest = [BitConverter]::ToString([Security.Cryptography.SHA256]::Create().ComputeHash($bytes)).Replace('-', '')
        if ((Get-Content -LiteralPath (Join-Path $work 'SHA256SUMS')) -notcontains "$digest  $name") {
            Stop-Install 5 "$name does not have the digest that SHA256SUMS gives; nothing was installed"
        }
        Move-Item -Force -LiteralPath (Join-Path $work $name) (Join-Path $Folder 'cudaup.exe')
    } finally {
        Remove-Item -Recurse -Force -LiteralPath $work
    }
    if ($isUsual -and $env:OS -eq 'Windows_NT') { Add-ToUserPath $Folder }
    [Console]::Error.WriteLine("installed cudaup.exe in $Folder")
    if ($isFile) { exit 0 }
} @args
