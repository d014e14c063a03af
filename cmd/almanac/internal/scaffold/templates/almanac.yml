name: almanac

on:
  schedule:
    - cron: "17 << if .Hourly >>*<< else >>3<< end >> * * *"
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
    runs-on: << .Runner >>
    timeout-minutes: 150
    permissions:
      actions: read
      checks: read # for annotations, which tell a timeout from a cancellation
      contents: write # for the store, in refs/almanac/store
      issues: write # used only if almanac.toml enables notify
      pull-requests: << if .Verdicts >>write<< else >>read<< end >>
<<- if eq .Publishing.Pages "branch" >>
      pages: write # to ask for a build
<<- end >>
<<- if eq .Publishing.Pages "deploy" >>
    outputs:
      uploaded: ${{ steps.upload.outcome }}
<<- end >>
    steps:
<<- template "setup" . >>
      - name: Harvest and report
        id: night
        env:
          GH_TOKEN: ${{ github.token }}
          SINCE: ${{ inputs.since }}
          UNTIL: ${{ inputs.until }}
          PIN: ${{ inputs.pin }}
        # Exit code 4 means that the harvest goes on << if .Hourly >>in the next hour<< else >>tomorrow<< end >>.
        run: almanac run --remote origin --max-time << if .Hourly >>45m<< else >>2h<< end >> --since="$SINCE" --until="$UNTIL" --pin="$PIN" || test $? -eq 4
<<- if eq .Publishing.Pages "deploy" >>
      # A night that failed in part still has a site to show. An ad-hoc window has none.
      - name: Check that the report may be public
        id: check
        if: ${{ !cancelled() && steps.night.outputs.site == 'live' }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: almanac publish --check
      - uses: actions/upload-pages-artifact@v5
        id: upload
        if: ${{ !cancelled() && steps.check.outcome == 'success' }}
        with:
          path: .almanac/site

  deploy:
    needs: report
    if: ${{ !cancelled() && needs.report.outputs.uploaded == 'success' }}
    runs-on: << .Runner >>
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
<<- else if eq .Publishing.Pages "branch" >>
      - name: Build the Pages site, which a push with this token does not do
        if: ${{ !cancelled() && steps.night.outputs.site == 'live' }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh api --method POST "repos/$GITHUB_REPOSITORY/pages/builds"
<<- else >>
      - uses: << .UploadAction >>
        if: ${{ !cancelled() && steps.night.outputs.site != '' }}
        with:
          name: almanac-site
          path: .almanac/site
          include-hidden-files: true
          retention-days: 7
<<- end >>
