name: almanac

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
    inputs:
      since:
        description: Start of the window, such as 2026-09-01 or 14d
      until:
        description: End of the window
      pin:
        description: A name under which to freeze that window's report for ever

permissions: {}

concurrency:
  group: almanac
  cancel-in-progress: false

jobs:
  report:
    runs-on: ubuntu-latest
    timeout-minutes: 150
    permissions:
      actions: read
      contents: write # for the store, in refs/almanac/store
      pull-requests: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: acme/almanac@v1
      - name: Harvest and report
        env:
          GH_TOKEN: ${{ github.token }}
          SINCE: ${{ inputs.since }}
          UNTIL: ${{ inputs.until }}
          PIN: ${{ inputs.pin }}
        # Exit code 4 means that the harvest goes on tomorrow.
        run: almanac run --remote origin --max-time 2h --since="$SINCE" --until="$UNTIL" --pin="$PIN" || test $? -eq 4
      - name: Check that the report may be public
        env:
          GH_TOKEN: ${{ github.token }}
        run: almanac publish --check
      - uses: actions/upload-pages-artifact@v5
        with:
          path: .almanac/site

  deploy:
    needs: report
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
