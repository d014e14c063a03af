# Saves each run's reports as soon as it ends, before "re-run all jobs" can delete them.
name: almanac harvest

on:
  workflow_run:
    workflows: << quote .EveryWorkflow >>
    types: [completed]

permissions: {}

concurrency:
  group: almanac-harvest-${{ github.event.workflow_run.id }}
  cancel-in-progress: false

jobs:
  harvest:
    # A run that passed is rarely run again, and can wait for the nightly.
    if: github.event.workflow_run.conclusion != 'success' && github.event.workflow_run.conclusion != 'skipped'
    runs-on: << .Runner >>
    timeout-minutes: 30
    permissions:
      actions: read
      checks: read # for annotations, which tell a timeout from a cancellation
<<- template "permission to push only the store" . >>
    steps:
<<- template "setup" . >>
      - env:
          GH_TOKEN: ${{ github.token }}
<<- template "keys of the bucket" . >>
          RUN: ${{ github.event.workflow_run.id }}
        # A push unites this run with the remote's store, and discards nothing. --since spares it fetching older days.
        run: |
          almanac harvest --run "$RUN" || test $? -eq 4
          almanac store push --remote << .Remote >> --since 1d
