#!/usr/bin/env bash
# The body of action.yml. Inputs arrive in the environment, so that none is read as shell code.
set -euo pipefail

if ! command -v cuport >/dev/null; then
  cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/cuport"
  PATH="$RUNNER_TEMP/cuport/bin:$PATH"
fi

arguments=()
[[ -z $CUPORT_SINCE ]] || arguments+=("--since=$CUPORT_SINCE")
[[ -z $CUPORT_BASELINE ]] || arguments+=("--baseline=$CUPORT_BASELINE")
arguments+=(--)
while IFS= read -r path; do
  [[ -z $path ]] || arguments+=("$path")
done <<<"$CUPORT_PATHS"

# Status 1 means that errors were found; only the last call fails the job for that.
write() { cuport check --format "$1" "${arguments[@]}" || [[ $? == 1 ]] || exit 2; }
write markdown >>"$GITHUB_STEP_SUMMARY"
[[ -z $CUPORT_SARIF_FILE ]] || write sarif >"$CUPORT_SARIF_FILE"
cuport check --format github "${arguments[@]}"
