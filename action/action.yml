name: cudaup
description: Installs and activates a CUDA toolkit. With no inputs it follows the repository's cudaup.yaml and lock.
inputs:
  cuda:
    description: 12, 12.9, 12.9.1, latest, a range or local. Put it in quotes.
  components:
    description: Such as compiler,cublas,cudnn@9.10; the default is compiler.
  without:
    description: Components to leave out of a group, or of what `for` finds.
  arch:
    description: The GPUs to build for, such as 90a,sm_121 or a100.
  host-compiler:
    description: gcc-12, clang-16, msvc-19.44, auto or a path.
  allow-unsupported-compiler:
    description: true lifts the compiler check, here and in nvcc.
  std:
    description: The C++ standard, 11 to 23.
  driver:
    description: The driver to run on, such as 535.104.05, 580 or auto.
  glibc:
    description: The glibc to run on, such as 2.17 or auto.
  pick:
    description: newest (the default) or oldest of the releases that fit.
  platform:
    description: The default is the runner's.
  platforms:
    description: What a lock covers. An install takes only its own platform.
  target:
    description: A second platform to cross-compile for.
  static:
    description: true adds the static form of every library. The component cublas-static adds one.
  no-static:
    description: true leaves out the static libraries that all and -dev packages hold.
  runtime-only:
    description: true keeps only shared libraries and licences.
  link-only:
    description: true keeps only what compiling and linking need of each library, for a job that runs nothing.
  source:
    description: auto (the default) or redist, which takes none of NVIDIA's wheels.
  fetch-compiler:
    description: true installs the host compiler too, where the runner has none that fits. Linux only.
  for:
    description: python, or a Python environment, source tree or program to take the request from; one per line.
  library-path:
    description: false leaves LD_LIBRARY_PATH alone.
  compat:
    description: true adds the forward-compatibility driver, which is used if the host's is older.
  prefix:
    description: A folder for a standalone toolkit; the default is in cudaup's home.
  cache:
    description: auto keeps the toolkit in the repository's cache where that is faster, up to 2 GB; or true or false.
    default: auto
  locked:
    description: true fails unless cudaup.lock fits.
    default: 'false'
  if-unsupported:
    description: fail or skip, on a system that has no CUDA, such as macOS.
    default: fail
  mirror:
    description: An address or folder to use in place of NVIDIA's server; one per line.
  wheel-index:
    description: A Python package index to use in place of NVIDIA's.
  cudaup-path:
    description: A cudaup program to use in place of the released one.
outputs:
  release:
    description: The release that was installed, such as 12.9.1.
    value: ${{ steps.install.outputs.release }}
  path:
    description: The toolkit's folder.
    value: ${{ steps.install.outputs.path }}
  architectures:
    description: The architectures, as CMake takes them.
    value: ${{ steps.install.outputs.architectures }}
  cache-hit:
    description: Whether the toolkit came from the cache.
    value: ${{ steps.install.outputs.cache-hit }}
  skipped:
    description: Whether this system has no CUDA.
    value: ${{ steps.find.outputs.skipped }}
runs:
  using: composite
  steps:
    - name: Find cudaup
      id: find
      shell: ${{ runner.os == 'Windows' && 'powershell' || 'sh' }}
      run: ${{ runner.os == 'Windows' && '& "$env:GITHUB_ACTION_PATH/setup.ps1" find; exit $LASTEXITCODE' || 'sh "$GITHUB_ACTION_PATH/setup.sh" find' }}
      env:
        ACTION_REF: ${{ github.action_ref }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        CUDAUP_PATH: ${{ inputs.cudaup-path }}
        IF_UNSUPPORTED: ${{ inputs.if-unsupported }}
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
      run: ${{ runner.os == 'Windows' && '& "$env:GITHUB_ACTION_PATH/setup.ps1" build; exit $LASTEXITCODE' || 'sh "$GITHUB_ACTION_PATH/setup.sh" build' }}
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
        CUDAUP_INPUT_FOR: ${{ inputs.for }}
        CUDAUP_INPUT_MIRROR: ${{ inputs.mirror }}
        CUDAUP_INPUT_WHEEL_INDEX: ${{ inputs.wheel-index }}
        CUDAUP_INPUT_HOST_COMPILER: ${{ inputs.host-compiler }}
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
        CUDAUP_INPUT_FOR: ${{ inputs.for }}
        CUDAUP_INPUT_MIRROR: ${{ inputs.mirror }}
        CUDAUP_INPUT_WHEEL_INDEX: ${{ inputs.wheel-index }}
        CUDAUP_INPUT_HOST_COMPILER: ${{ inputs.host-compiler }}
    - name: Pack for the cache
      id: pack
      if: steps.install.outputs.save == 'true'
      continue-on-error: true
      shell: ${{ runner.os == 'Windows' && 'powershell' || 'sh' }}
      run: cudaup action pack
      env:
        CUDAUP_INPUTS: ${{ toJSON(inputs) }}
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
