<< if not .EachRun ->>
# Written by almanac init --each-run=false, so only this workflow saves runs.
<< end ->>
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
<<- template "permission to push" . >>
      issues: write # used only if almanac.toml enables notify
      pull-requests: << if .Verdicts >>write<< else >>read<< end >>
<<- template "what publishing needs of the job" . >>
    steps:
<<- template "setup with history" . >>
      - name: Harvest and report
        id: night
        env:
<<- template "token" . >>
<<- template "keys of the bucket" . >>
          SINCE: ${{ inputs.since }}
          UNTIL: ${{ inputs.until }}
          PIN: ${{ inputs.pin }}
        # Exit code 4 means that the harvest goes on << if .Hourly >>in the next hour<< else >>tomorrow<< end >>.
        run: almanac run --remote << .Remote >> --max-time << if .Hourly >>45m<< else >>2h<< end >> --since="$SINCE" --until="$UNTIL" --pin="$PIN" || test $? -eq 4
<<- template "publishing" . >>
