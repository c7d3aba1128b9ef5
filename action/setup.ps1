# As setup.sh, for Windows runners. It must work in Windows PowerShell 5.
param([ValidateSet('find', 'build', 'digest')][string]$Step)
$ErrorActionPreference = 'Stop'

$source = Split-Path $PSScriptRoot
function Get-Sha256([byte[]]$Bytes) {
    [BitConverter]::ToString([Security.Cryptography.SHA256]::Create().ComputeHash($Bytes)).Replace('-', '').ToLower()
}
function Get-SourceDigest {
    $paths = @([IO.Path]::Combine($source, 'CMakeLists.txt'))
    foreach ($folder in 'action', 'cmake', 'manifests', 'platforms', 'src') {
        $paths += [IO.Directory]::GetFiles([IO.Path]::Combine($source, $folder), '*', 'AllDirectories')
    }
    [string[]]$names = $paths | ForEach-Object { $_.Substring($source.Length + 1).Replace('\', '/') }
    [Array]::Sort($names, [StringComparer]::Ordinal)
    $lines = $names | ForEach-Object { "$(Get-Sha256 ([IO.File]::ReadAllBytes("$source/$_")))  $_`n" }
    Get-Sha256 ([Text.Encoding]::UTF8.GetBytes(-join $lines))
}
if ($Step -eq 'digest') { return Get-SourceDigest }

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
    if ($LASTEXITCODE -ne 0) {
        Stop-Step "this ref of the action is not a released one, and cudaup did not build. Fix: use a release's tag or commit." 1
    }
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

$digest = Get-SourceDigest
# scripts/build puts the digest into the program.
function Test-Program {
    [IO.File]::Exists($program) -and [Text.Encoding]::ASCII.GetString([IO.File]::ReadAllBytes($program)).Contains($digest)
}
if (Test-Program) { exit 0 }

function Read-Setting($File, $Pattern) {
    [regex]::Match([IO.File]::ReadAllText((Join-Path $source $File)), "(?m)^$Pattern").Groups[1].Value
}
$version = Read-Setting CMakeLists.txt 'project\(cudaup VERSION ([0-9.]+)'
$repository = Read-Setting pyproject.toml 'Repository = "(.*)"'
if ($repository -clike '*/OWNER/*') {
    $repository = if ($env:ACTION_REPOSITORY) { "https://github.com/$env:ACTION_REPOSITORY" }
}
if ($repository -and -not $env:CUDAUP_RELEASE_URL) { $env:CUDAUP_RELEASE_URL = "$repository/releases/download/v$version" }

if ($env:CUDAUP_RELEASE_URL) {
    & (Join-Path $source install.ps1) $bin
    if ($LASTEXITCODE -notin 0, 4) { exit $LASTEXITCODE }
    if ($LASTEXITCODE -eq 0) {
        if (($env:ACTION_REF -and "v$version.".StartsWith("$env:ACTION_REF.")) -or (Test-Program)) { exit 0 }
        "this ref's source differs from release $version, so cudaup is built from it"
        [IO.File]::Delete($program)
    }
}

$recipe = Get-Sha256 ([IO.File]::ReadAllBytes("$source/vcpkg.json") + [IO.File]::ReadAllBytes("$source/CMakePresets.json"))
Add-Line $env:GITHUB_OUTPUT "source-key=cudaup-program-windows-$($digest.Substring(0, 20))-$($recipe.Substring(0, 8))"
exit 0
