# Publishes the archives of a version's tag. The action downloads them.
name: release

on:
  push:
    tags: ["v*.*.*"]

permissions: {}

jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: write # to create the release
    env:
      TAG: ${{ github.ref_name }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
          cache: false
      - run: make test
      # SOURCE is the action that `almanac init` names in the workflows that it writes.
      - run: make dist VERSION="$TAG" SOURCE="$GITHUB_REPOSITORY@$TAG"
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_ENTERPRISE_TOKEN: ${{ github.token }}
        run: |
          prerelease=false
          if [[ $TAG == *-* ]]; then prerelease=true; fi
          gh release create "$TAG" dist/* --repo "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" --verify-tag \
            --prerelease="$prerelease" --title "almanac $TAG" --notes "CHANGELOG.md, in each archive, says what changed."
