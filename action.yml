name: stilltrue
description: Report the agent memories that this pull request makes stale.
branding:
  icon: check-circle
  color: green

inputs:
  base:
    description: Report only what broke since this revision. Empty checks everything.
    default: ${{ github.event.pull_request.base.sha }}
  store:
    description: A folder of memories, or one file. Empty finds the repository's own.
    default: ""
  sarif:
    description: Also write a SARIF report to this file.
    default: ""
  fail:
    description: Whether a finding fails the job. A check that could not run always does.
    default: "true"

runs:
  using: composite
  steps:
    - name: Install stilltrue
      shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/stilltrue"
        "$RUNNER_TEMP/stilltrue/bin/pip" install --quiet --constraint "$GITHUB_ACTION_PATH/requirements.lock" "$GITHUB_ACTION_PATH"
        echo "$RUNNER_TEMP/stilltrue/bin" >>"$GITHUB_PATH"
    - name: Verify
      shell: bash
      # Inputs go through the environment, so that a branch's name is never read as shell.
      env:
        BASE: ${{ inputs.base }}
        STORE: ${{ inputs.store }}
        SARIF: ${{ inputs.sarif }}
        FAIL: ${{ inputs.fail }}
      run: |
        found=0
        verify() {
          stilltrue verify --no-judge --dry-run ${BASE:+"--base=$BASE"} ${STORE:+"--store=$STORE"} "$@" || found=$?
          [ "$found" -le 1 ] || exit "$found"
        }
        verify --format github
        verify --format markdown >>"$GITHUB_STEP_SUMMARY"
        [ -z "$SARIF" ] || verify --format sarif >"$SARIF"
        [ "$FAIL" != true ] || exit "$found"
