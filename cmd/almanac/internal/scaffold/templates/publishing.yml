<<- define "what publishing needs of the job" >>
<<- if eq .Publishing.Pages "branch" >>
      pages: write # to ask for a build
<<- end >>
<<- if eq .Publishing.Pages "deploy" >>
    outputs:
      uploaded: ${{ steps.upload.outcome }}
<<- end >>
<<- end >>

<<- define "publishing" >>
<<- if eq .Publishing.Pages "deploy" >>
      # A night that failed in part still has a site to show. An ad-hoc window has none.
      - name: Check that the report may be public
        id: check
        if: ${{ !cancelled() && steps.night.outputs.site == 'live' }}
        env:
<<- template "token" . >>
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
<<- end >>
