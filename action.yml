name: cuport
description: Annotates the CUDA in a pull request that would need a person to become SYCL
branding:
  icon: cpu
  color: green
inputs:
  paths:
    description: Folders and files to check, one a line
    default: .
  since:
    description: >-
      Report only what came after this revision. On a pull request the default is its base branch,
      which needs a checkout with `fetch-depth: 0`. An empty string reports everything
    default: ${{ github.base_ref && format('origin/{0}', github.base_ref) || '' }}
  baseline:
    description: A file from `cuport check --write-baseline`, whose diagnostics are not reported
    default: ""
  sarif-file:
    description: Also write the diagnostics to this file as SARIF
    default: ""
runs:
  using: composite
  steps:
    - name: Check
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/integrations/github-action.sh"
      env:
        CUPORT_PATHS: ${{ inputs.paths }}
        CUPORT_SINCE: ${{ inputs.since }}
        CUPORT_BASELINE: ${{ inputs.baseline }}
        CUPORT_SARIF_FILE: ${{ inputs.sarif-file }}
