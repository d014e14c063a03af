<<- define "checkout" >>
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
<<- if eq .Action "./.github/actions/almanac" >>
          submodules: true
<<- end >>
<<- end >>

<<- define "setup" >>
<<- template "checkout" . >>
      - uses: << .Action >>
<<- end >>

<<- define "setup with history" >>
<<- template "checkout" . >>
          # The commits, without their files, date the entries of the retry allowlist.
          fetch-depth: 0
          filter: blob:none
      - uses: << .Action >>
<<- end >>

<<- define "permission to push" >>
<<- if not .Bucket >>
      contents: write # for the store, in refs/almanac/store
<<- else if eq .Publishing.Pages "branch" >>
      contents: write # for the Pages branch
<<- else >>
      contents: read
<<- end >>
<<- end >>

<<- define "permission to push only the store" >>
      contents: << if .Bucket >>read<< else >>write # for the store, in refs/almanac/store<< end >>
<<- end >>

<<- define "keys of the bucket" >>
<<- if .Bucket >>
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
          AWS_REGION: ${{ vars.AWS_REGION }}
          AWS_ENDPOINT_URL: ${{ vars.AWS_ENDPOINT_URL }}
<<- end >>
<<- end >>

<<- define "token" >>
<<- if .Org >>
          # Either a token or an app reads the organisation.
          GH_TOKEN: ${{ secrets.ALMANAC_TOKEN }}
          ALMANAC_APP_ID: ${{ vars.ALMANAC_APP_ID }}
          ALMANAC_APP_KEY: ${{ secrets.ALMANAC_APP_KEY }}
<<- else >>
          GH_TOKEN: ${{ github.token }}
<<- end >>
<<- end >>
