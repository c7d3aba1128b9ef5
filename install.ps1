# Usage: ./install.ps1 [FOLDER]
# Fetches cudaup.exe from a release, checks its digest, and puts it in FOLDER or %LOCALAPPDATA%\cudaup\bin.
# CUDAUP_RELEASE_URL names the release's files. Exits 4 where they cannot be fetched, and 5 where the digest is wrong.
param([string]$Folder = (Join-Path $env:LOCALAPPDATA 'cudaup/bin'))
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'

$url = if ($env:CUDAUP_RELEASE_URL) { $env:CUDAUP_RELEASE_URL } else { 'https://github.com/OWNER/cudaup/releases/latest/download' }
$name = 'cudaup-windows-x86_64.exe' # Windows on Arm runs it too, and gets Arm toolkits.
$work = (New-Item -ItemType Directory -Force (Join-Path $Folder ".cudaup-$([Guid]::NewGuid())")).FullName
try {
    foreach ($file in 'SHA256SUMS', $name) {
        try {
            Invoke-WebRequest -UseBasicParsing -TimeoutSec 600 "$url/$file" -OutFile (Join-Path $work $file)
        } catch {
            [Console]::Error.WriteLine("error: cannot fetch $file; check the connection, or set CUDAUP_RELEASE_URL")
            exit 4
        }
    }
    $digest = (Get-FileHash -Algorithm SHA256 -LiteralPath (Join-Path $work $name)).Hash
    if ((Get-Content -LiteralPath (Join-Path $work 'SHA256SUMS')) -notcontains "$digest  $name") {
        [Console]::Error.WriteLine("error: $name does not have the digest that SHA256SUMS gives; nothing was installed")
        exit 5
    }
    Move-Item -Force -LiteralPath (Join-Path $work $name) (Join-Path $Folder 'cudaup.exe')
} finally {
    Remove-Item -Recurse -Force -LiteralPath $work
}
[Console]::Error.WriteLine("installed cudaup.exe in $Folder; add that folder to PATH")
exit 0
