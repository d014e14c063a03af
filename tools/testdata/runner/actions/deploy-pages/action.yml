name: deploy-pages
description: A stand-in. It replaces the whole site with what upload-pages-artifact kept.
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        rm -rf "${STORAGE:?}/pages"
        cp -R "$STORAGE/artifacts/github-pages" "$STORAGE/pages"
