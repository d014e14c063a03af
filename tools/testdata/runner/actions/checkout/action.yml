name: checkout
description: A stand-in. It fetches with the token, and leaves no credentials behind.
inputs:
  fetch-depth:
    description: How many commits to fetch, or 0 for all.
    default: "1"
  filter:
    description: What to leave out of a partial clone.
    default: ""
runs:
  using: composite
  steps:
    - shell: bash
      env:
        TOKEN: ${{ github.token }}
        DEPTH: ${{ inputs.fetch-depth }}
        FILTER: ${{ inputs.filter }}
      run: |
        git init --quiet
        git remote add origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
        credentials=$(printf 'x-access-token:%s' "$TOKEN" | base64)
        header="http.extraHeader=Authorization: Basic $credentials"
        options=()
        if [[ $DEPTH != 0 ]]; then options+=(--depth "$DEPTH"); fi
        if [[ -n $FILTER ]]; then options+=(--filter "$FILTER"); fi
        git -c "$header" fetch --quiet "${options[@]}" origin
        git -c "$header" checkout --quiet --detach "$GITHUB_SHA"
