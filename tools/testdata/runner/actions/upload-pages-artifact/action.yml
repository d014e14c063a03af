name: upload-pages-artifact
description: A stand-in. It keeps a folder for deploy-pages.
inputs:
  path:
    description: The site.
runs:
  using: composite
  steps:
    - shell: bash
      env:
        SITE: ${{ inputs.path }}
      run: |
        mkdir -p "$STORAGE/artifacts"
        cp -R "$SITE" "$STORAGE/artifacts/github-pages"
