name: almanac
description: Builds almanac from this repository, puts it on the PATH, and runs it if asked.

inputs:
  args:
    description: Arguments to run almanac with, quoted as in a shell. With none, it is only installed.
    default: ""
  token:
    description: >-
      The GitHub token for that command. A harvest needs the permissions actions: read, checks: read and
      pull-requests: read.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v7
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - name: Build almanac
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        CGO_ENABLED: "0"
        GOWORK: "off"
        VERSION: ${{ github.action_ref }}
      run: |
        mkdir -p "$RUNNER_TEMP/almanac-bin"
        go build -trimpath -buildvcs=false -ldflags "-X main.version=${VERSION:-dev}" -o "$RUNNER_TEMP/almanac-bin/" ./cmd/almanac
        echo "$RUNNER_TEMP/almanac-bin" >> "$GITHUB_PATH"
    - name: Run almanac
      if: inputs.args != ''
      shell: bash
      env:
        ARGS: ${{ inputs.args }}
        GH_TOKEN: ${{ inputs.token }}
      # xargs splits the words as a shell would, but runs nothing that is in them.
      run: |
        words=()
        while IFS= read -r -d '' word; do words+=("$word"); done < <(printf '%s' "$ARGS" | xargs printf '%s\0')
        almanac "${words[@]}"
