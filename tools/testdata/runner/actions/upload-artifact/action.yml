name: upload-artifact
description: A stand-in. Like the real one, it passes over a path that is missing, and refuses a name that is taken.
inputs:
  name:
    description: The artifact's name.
  path:
    description: One file or folder.
  overwrite:
    description: With true, a name may be used again.
runs:
  using: composite
  steps:
    - shell: bash
      env:
        ARTIFACT: artifacts/${{ inputs.name }}
        UPLOAD: ${{ inputs.path }}
        OVERWRITE: ${{ inputs.overwrite }}
      run: |
        if [ ! -e "$UPLOAD" ]; then exit; fi
        if [ -d "$UPLOAD" ]; then UPLOAD+=/.; fi
        if [ "$OVERWRITE" = true ]; then rm -rf "${STORAGE:?}/$ARTIFACT"; fi
        mkdir -p "$STORAGE/artifacts"
        mkdir "$STORAGE/$ARTIFACT"
        cp -R "$UPLOAD" "$STORAGE/$ARTIFACT"
