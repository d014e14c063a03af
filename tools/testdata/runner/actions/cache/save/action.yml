name: cache/save
description: A stand-in. It copies a folder to where later jobs find it.
inputs:
  key:
    description: The entry's name.
  path:
    description: One folder.
runs:
  using: composite
  steps:
    - shell: bash
      env:
        ENTRY: cache/${{ inputs.key }}
        FOLDER: ${{ inputs.path }}
      run: |
        mkdir -p "$STORAGE/cache"
        cp -R "$FOLDER" "$STORAGE/$ENTRY"
