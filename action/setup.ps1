# As setup.sh, for Windows runners.
param([ValidateSet('find', 'build')][string]$Step)
$ErrorActionPreference = 'Stop'

$source = Split-Path $PSScriptRoot
$bin = Join-Path $env:RUNNER_TEMP 'cudaup/bin'
$program = Join-Path $bin 'cudaup.exe'
function Add-Line($File, $Line) { [IO.File]::AppendAllText($File, "$Line`n") }
function Stop-Step($Message, $Code) {
    "::error title=cudaup::$Message"
    exit $Code
}

if ($Step -eq 'build') {
    if (-not $env:VCPKG_ROOT) { $env:VCPKG_ROOT = $env:VCPKG_INSTALLATION_ROOT }
    Set-Location -LiteralPath $source
    cmake --preset msvc -A x64 -DBUILD_TESTING=OFF
    if ($LASTEXITCODE -eq 0) { cmake --build --preset msvc --parallel }
    if ($LASTEXITCODE -ne 0) { Stop-Step 'cudaup did not build; use a released ref, or cudaup-path' 1 }
    Copy-Item build/msvc/Release/cudaup.exe $program
    exit 0
}

if ($env:IF_UNSUPPORTED -and $env:IF_UNSUPPORTED -notin 'fail', 'skip') { Stop-Step 'if-unsupported must be fail or skip' 2 }
Add-Line $env:GITHUB_OUTPUT 'skipped=false'
New-Item -ItemType Directory -Force $bin | Out-Null
Add-Line $env:GITHUB_PATH $bin

if ($env:CUDAUP_PATH) {
    if (-not [IO.File]::Exists($env:CUDAUP_PATH)) { Stop-Step 'cudaup-path names no file' 2 }
    if ($env:CUDAUP_PATH -ne $program) { [IO.File]::Copy($env:CUDAUP_PATH, $program, $true) }
    exit 0
}

$version = (Select-String -LiteralPath (Join-Path $source CMakeLists.txt) -Pattern '^project\(cudaup VERSION ([0-9.]+)').Matches[0].Groups[1].Value
if ($env:ACTION_REF -and "v$version.".StartsWith("$env:ACTION_REF.")) {
    if (-not $env:CUDAUP_RELEASE_URL) {
        $env:CUDAUP_RELEASE_URL = "$env:GITHUB_SERVER_URL/$env:ACTION_REPOSITORY/releases/download/v$version"
    }
    & (Join-Path $source install.ps1) $bin
    if ($LASTEXITCODE -ne 4) { exit $LASTEXITCODE }
}

$parts = 'CMakeLists.txt', 'CMakePresets.json', 'vcpkg.json', 'cmake', 'manifests', 'platforms', 'src', 'action'
$digests = Get-ChildItem -Recurse -File -LiteralPath ($parts | ForEach-Object { Join-Path $source $_ }) |
    Sort-Object FullName | ForEach-Object { (Get-FileHash -LiteralPath $_.FullName).Hash }
$digest = (Get-FileHash -InputStream ([IO.MemoryStream][Text.Encoding]::ASCII.GetBytes("$digests"))).Hash
Add-Line $env:GITHUB_OUTPUT "source-key=cudaup-program-windows-$($digest.Substring(0, 20))"
exit 0
