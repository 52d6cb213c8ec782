# Copy this to .github/workflows/, and set the repository variable STILLTRUE_SOURCE to what pip should install.
name: stilltrue night

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

concurrency:
  group: stilltrue-night

jobs:
  night:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      STILLTRUE_EMBED_KIND: none
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0 # history proves a finding, and the other branches hold the open proposals
          persist-credentials: false

      - name: Install stilltrue
        env:
          SOURCE: ${{ vars.STILLTRUE_SOURCE }}
        run: pipx install "${SOURCE:?set the repository variable STILLTRUE_SOURCE}"

      # The ledger holds the strikes and rejections. A cache cannot be overwritten, so each night saves a new one.
      - uses: actions/cache/restore@v4
        with:
          path: ${{ runner.temp }}/stilltrue
          key: stilltrue-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: stilltrue-

      - name: Night
        env:
          STILLTRUE_HOME: ${{ runner.temp }}/stilltrue
          STILLTRUE_FORGE: github
          STILLTRUE_FORGE_URL: ${{ github.server_url }}
          # With the job's own token, a pull request's checks wait for a person to start them.
          STILLTRUE_FORGE_TOKEN: ${{ secrets.STILLTRUE_FORGE_TOKEN || github.token }}
          STILLTRUE_WEBHOOK_URL: ${{ secrets.STILLTRUE_WEBHOOK_URL }}
        run: |
          stilltrue night --json >"$RUNNER_TEMP/night.json"
          jq '{reports, forge}' "$RUNNER_TEMP/night.json"
          jq --exit-status '.forge.failures == {}' "$RUNNER_TEMP/night.json" >/dev/null

      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: ${{ runner.temp }}/stilltrue
          key: stilltrue-${{ github.run_id }}-${{ github.run_attempt }}
