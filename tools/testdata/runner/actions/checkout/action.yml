name: checkout
description: A stand-in. It fetches the whole repository with the token, and leaves no credentials behind.
runs:
  using: composite
  steps:
    - shell: bash
      env:
        TOKEN: ${{ github.token }}
      run: |
        git init --quiet
        git remote add origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
        credentials=$(printf 'x-access-token:%s' "$TOKEN" | base64)
        git -c http.extraHeader="Authorization: Basic $credentials" fetch --quiet origin
        git checkout --quiet --detach "$GITHUB_SHA"
