# Points out heads that were left at "running" because the verdict reporter was cancelled.
name: almanac sweep

on:
  schedule:
    - cron: "41 */4 * * *"
  workflow_dispatch:

permissions: {}

concurrency:
  group: almanac-sweep
  cancel-in-progress: false

jobs:
  sweep:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      actions: read
      contents: read
      issues: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: acme/almanac@v1
      - env:
          GH_TOKEN: ${{ github.token }}
        run: almanac notify --sweep-only --post
