# Posts the verdict on each head. It runs the default branch's files, never a pull request's.
name: almanac verdict

on:
  workflow_run:
    workflows: ["ci"]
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
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      actions: read
      contents: read
      issues: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: acme/almanac@v1
      - env:
          GH_TOKEN: ${{ github.token }}
          PULL: ${{ github.event.workflow_run.event == 'pull_request' && github.event.workflow_run.pull_requests[0].number || 0 }}
        run: almanac ci verdict --pr "$PULL" --post
