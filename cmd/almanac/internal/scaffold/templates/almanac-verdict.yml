# Posts the verdict on each head. It runs the default branch's files, never a pull request's.
name: almanac verdict

on:
  workflow_run:
    workflows: << quote .ChangeWorkflows >>
    types: [completed]

permissions: {}

concurrency:
  group: almanac-verdict-${{ github.event.workflow_run.event }}-${{ github.event.workflow_run.head_branch }}
  cancel-in-progress: false

jobs:
  verdict:
    if: >-
      (github.event.workflow_run.event == 'pull_request' && github.event.workflow_run.pull_requests[0].number) ||
      (github.event.workflow_run.event == 'push' && github.event.workflow_run.head_branch == github.event.repository.default_branch)
    runs-on: << .Runner >>
    timeout-minutes: 10
    permissions:
      actions: read
      checks: read # to tell a timeout from a cancellation
      contents: read
      issues: write
      pull-requests: write
    steps:
<<- template "setup" . >>
      - env:
          GH_TOKEN: ${{ github.token }}
          PULL: ${{ github.event.workflow_run.event == 'pull_request' && github.event.workflow_run.pull_requests[0].number || 0 }}
        run: almanac ci verdict --pr "$PULL" --post
