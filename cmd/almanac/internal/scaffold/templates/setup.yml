<<- define "setup" >>
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
<<- if eq .Action "./.github/actions/almanac" >>
          submodules: true
<<- end >>
      - uses: << .Action >>
<<- end >>
