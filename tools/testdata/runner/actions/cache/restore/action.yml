name: cache/restore
description: A stand-in. It copies a folder back, if one was saved under the key.
inputs:
  key:
    description: The entry's name.
  path:
    description: One folder.
outputs:
  cache-hit:
    description: true if there was such an entry.
    value: ${{ steps.copy.outputs.cache-hit }}
runs:
  using: composite
  steps:
    - id: copy
      shell: bash
      env:
        ENTRY: cache/${{ inputs.key }}
        FOLDER: ${{ inputs.path }}
      run: |
        if [ -d "$STORAGE/$ENTRY" ]; then
          cp -R "$STORAGE/$ENTRY" "$FOLDER"
          echo cache-hit=true >> "$GITHUB_OUTPUT"
        fi
