name: cudaup for Jimver/cuda-toolkit
description: Takes the inputs of Jimver/cuda-toolkit, and gives its outputs and variables.
inputs:
  cuda:
    description: The release.
    default: '13.2.0'
  sub-packages:
    description: A JSON array of Linux or Windows names; empty is the whole toolkit.
    default: '[]'
  non-cuda-sub-packages:
    description: A JSON array of further names, on Linux.
    default: '[]'
  method:
    description: local or network, which mean the same.
    default: local
  linux-local-args:
    description: Ignored; no installer runs.
    default: '["--toolkit", "--samples"]'
  use-github-cache:
    description: auto keeps the toolkit in the repository's cache where that is faster, up to 2 GB; or true or false.
    default: auto
  use-local-cache:
    description: Ignored; a runner that keeps its home keeps the toolkit.
    default: 'true'
  log-file-suffix:
    description: Ignored; no artifact is uploaded.
    default: log.txt
  prefix:
    description: A folder for a standalone toolkit; the default is in cudaup's home.
  mirror:
    description: An address or folder to use in place of NVIDIA's server; one per line.
  cudaup-path:
    description: A cudaup program to use in place of the released one.
outputs:
  cuda:
    description: The input, as given.
    value: ${{ inputs.cuda }}
  CUDA_PATH:
    description: The toolkit's folder.
    value: ${{ steps.install.outputs.path }}
runs:
  using: composite
  steps:
    - name: Find cudaup
      id: find
      shell: ${{ runner.os == 'Windows' && 'powershell' || 'sh' }}
      run: ${{ runner.os == 'Windows' && '& "$env:GITHUB_ACTION_PATH/../setup.ps1" find; exit $LASTEXITCODE' || 'sh "$GITHUB_ACTION_PATH/../setup.sh" find' }}
      env:
        ACTION_REF: ${{ github.action_ref }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        CUDAUP_PATH: ${{ inputs.cudaup-path }}
    - id: program
      if: steps.find.outputs.source-key
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      continue-on-error: true
      with:
        key: ${{ steps.find.outputs.source-key }}
        path: ${{ runner.temp }}/cudaup/bin
    - name: Build cudaup
      if: steps.find.outputs.source-key && steps.program.outputs.cache-hit != 'true'
      shell: ${{ runner.os == 'Windows' && 'powershell' || 'sh' }}
      run: ${{ runner.os == 'Windows' && '& "$env:GITHUB_ACTION_PATH/../setup.ps1" build; exit $LASTEXITCODE' || 'sh "$GITHUB_ACTION_PATH/../setup.sh" build' }}
    - if: steps.find.outputs.source-key && steps.program.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      continue-on-error: true
      with:
        key: ${{ steps.find.outputs.source-key }}
        path: ${{ runner.temp }}/cudaup/bin
    - name: Resolve
      id: plan
      if: steps.find.outputs.skipped != 'true'
      shell: ${{ runner.os == 'Windows' && 'powershell' || 'sh' }}
      run: cudaup action plan
      env:
        CUDAUP_INPUTS: ${{ toJSON(inputs) }}
        CUDAUP_INPUT_PREFIX: ${{ inputs.prefix }}
        CUDAUP_INPUT_MIRROR: ${{ inputs.mirror }}
        CUDAUP_FLAVOUR: jimver
    - if: steps.plan.outputs.key
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      continue-on-error: true
      with:
        key: ${{ steps.plan.outputs.key }}
        path: ${{ steps.plan.outputs.bundle }}
    - name: Install
      id: install
      if: steps.find.outputs.skipped != 'true'
      shell: ${{ runner.os == 'Windows' && 'powershell' || 'sh' }}
      run: cudaup action install
      env:
        CUDAUP_INPUTS: ${{ toJSON(inputs) }}
        CUDAUP_INPUT_PREFIX: ${{ inputs.prefix }}
        CUDAUP_INPUT_MIRROR: ${{ inputs.mirror }}
        CUDAUP_FLAVOUR: jimver
    - name: Link /usr/local/cuda
      if: runner.os == 'Linux' && steps.install.outputs.path
      shell: sh
      run: sh "$GITHUB_ACTION_PATH/link.sh"
      env:
        CUDAUP_RELEASE: ${{ steps.install.outputs.release }}
        CUDA_PATH: ${{ steps.install.outputs.path }}
    - name: Pack for the cache
      id: pack
      if: steps.install.outputs.save == 'true'
      continue-on-error: true
      shell: ${{ runner.os == 'Windows' && 'powershell' || 'sh' }}
      run: cudaup action pack
      env:
        CUDAUP_INPUTS: ${{ toJSON(inputs) }}
        CUDAUP_FLAVOUR: jimver
        CUDAUP_TOOLKIT: ${{ steps.install.outputs.path }}
        CUDAUP_BUNDLE: ${{ steps.plan.outputs.bundle }}
    - if: steps.pack.outputs.packed == 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      continue-on-error: true
      with:
        key: ${{ steps.plan.outputs.key }}
        path: ${{ steps.plan.outputs.bundle }}
    - name: Free the bundle's space
      if: steps.pack.outputs.packed == 'true'
      continue-on-error: true
      shell: ${{ runner.os == 'Windows' && 'powershell' || 'sh' }}
      run: cudaup action discard
      env:
        CUDAUP_BUNDLE: ${{ steps.plan.outputs.bundle }}
