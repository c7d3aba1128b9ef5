name: cudaup matrix
description: Expands a matrix and resolves every row, before any runner starts.
inputs:
  file:
    description: The YAML or JSON file that holds the matrix.
    required: true
  at:
    description: Where it is in the file, such as steps.0.matrix.
  map:
    description: COLUMN=OPTION pairs, such as package=components.
  prune:
    description: true drops the rows that cannot be built, instead of failing.
    default: 'false'
  mirror:
    description: An address or folder to use in place of NVIDIA's server; one per line.
  cudaup-path:
    description: A cudaup program to use in place of the released one.
outputs:
  matrix:
    description: For fromJSON in strategy.matrix. Each row has its release.
    value: ${{ steps.matrix.outputs.matrix }}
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
    - name: Check the matrix
      id: matrix
      shell: ${{ runner.os == 'Windows' && 'powershell' || 'sh' }}
      run: cudaup action matrix
      env:
        CUDAUP_INPUTS: ${{ toJSON(inputs) }}
        CUDAUP_INPUT_MIRROR: ${{ inputs.mirror }}
        CUDAUP_INPUT_FILE: ${{ inputs.file }}
