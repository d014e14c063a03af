name: setup-go
description: A stand-in. It puts first on the PATH a go that tells the version asked for, and is otherwise the machine's.
inputs:
  go-version:
    description: The version to tell.
runs:
  using: composite
  steps:
    - shell: bash
      env:
        VERSION: ${{ inputs.go-version }}
      run: |
        mkdir "$RUNNER_TEMP/go"
        cat > "$RUNNER_TEMP/go/go" <<SCRIPT
        #!/bin/sh
        if [ "\$1" = version ]; then echo go$VERSION; else exec '$(command -v go)' "\$@"; fi
        SCRIPT
        chmod +x "$RUNNER_TEMP/go/go"
        echo "$RUNNER_TEMP/go" >> "$GITHUB_PATH"
