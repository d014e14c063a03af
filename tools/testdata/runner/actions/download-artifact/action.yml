name: download-artifact
description: A stand-in. Like the real one, it fails on a name that is missing, but not on a pattern that matches nothing.
inputs:
  name:
    description: One artifact.
  pattern:
    description: A glob of artifacts. If it matches several, each gets a folder.
  path:
    description: Where to put the files.
    default: .
runs:
  using: composite
  steps:
    - shell: bash
      env:
        GLOB: ${{ inputs.name || inputs.pattern }}
        FOLDER: ${{ inputs.path }}
      run: |
        shopt -s nullglob
        matches=("$STORAGE"/artifacts/$GLOB)
        if [ ${#matches[@]} = 0 ]; then exit; fi
        if [ ${#matches[@]} = 1 ]; then matches[0]+=/.; fi
        mkdir -p "$FOLDER"
        cp -R "${matches[@]}" "$FOLDER"
