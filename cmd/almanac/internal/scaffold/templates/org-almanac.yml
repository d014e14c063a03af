<<- define "ask for a token" >>
      - name: Check that there is a token for the organisation
        env:
          GIVEN: ${{ secrets.ALMANAC_TOKEN != '' || secrets.ALMANAC_APP_KEY != '' }}
        run: |
          if [ "$GIVEN" != true ]; then
            echo "::error::Set the secret ALMANAC_TOKEN, or an app's variable ALMANAC_APP_ID and secret ALMANAC_APP_KEY."
            exit 1
          fi
<<- end >>

<<- define "credentials of a night" >>
<<- template "token" . >>
          # Pushes go to this repository, with the job's own token.
          ALMANAC_GIT_TOKEN: ${{ github.token }}
<<- template "keys of the bucket" . >>
<<- end ->>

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

permissions: {}

concurrency:
  group: almanac
  cancel-in-progress: false

jobs:
<<- if .Legs >>
  # Each leg harvests its share of the repositories, and pushes their rows to the store.
  # To change how many there are, run `almanac init --upgrade --legs N`, as LEG below has the number too.
  harvest:
    runs-on: << .Runner >>
    timeout-minutes: 150
    strategy:
      fail-fast: false
      matrix:
        leg: [<< range $i, $leg := .Legs >><< if $i >>, << end >><< $leg >><< end >>]
    permissions:
<<- template "permission to push only the store" . >>
    steps:
<<- template "ask for a token" >>
<<- template "setup" . >>
      - name: Harvest
        env:
<<- template "credentials of a night" . >>
          LEG: ${{ matrix.leg }}/<< len .Legs >>
        # Exit code 4 means that the harvest goes on tomorrow.
        run: almanac run --org << .Org >> --remote << .Remote >> --max-time 2h --leg "$LEG" || test $? -eq 4
<< end >>
  report:
<<- if .Legs >>
    # A leg that failed costs only its own repositories.
    needs: harvest
    if: ${{ !cancelled() }}
<<- end >>
    runs-on: << .Runner >>
    timeout-minutes: << if .Legs >>60<< else >>150<< end >>
    permissions:
<<- template "permission to push" . >>
<<- template "what publishing needs of the job" . >>
    steps:
<<- template "ask for a token" >>
<<- template "setup with history" . >>
      - name: << if .Legs >>Report<< else >>Harvest and report<< end >>
        id: night
        env:
<<- template "credentials of a night" . >>
          SINCE: ${{ inputs.since }}
          UNTIL: ${{ inputs.until }}
<<- $public := "" >><< if eq .Publishing.Pages "deploy" >><< $public = " --public" >><< end >>
<<- if .Legs >>
        run: almanac run --org << .Org >> --remote << .Remote >><< $public >> --skip-harvest --since="$SINCE" --until="$UNTIL"
<<- else >>
        # Exit code 4 means that the harvest goes on tomorrow.
        run: almanac run --org << .Org >> --remote << .Remote >><< $public >> --max-time 2h --since="$SINCE" --until="$UNTIL" || test $? -eq 4
<<- end >>
<<- template "publishing" . >>
