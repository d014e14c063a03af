#!/usr/bin/env bash
# Puts one folder on the job's PATH, and fills it from the release of the action's own repository and ref.
# If there is none, it leaves the folder empty for the cache or build.sh, and sets the output `build-key`.
#
# It reads ALMANAC_REPOSITORY and ALMANAC_REF, which are empty for a local action, ALMANAC_SERVER and ALMANAC_PREBUILT.
set -euo pipefail
source_dir=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=action/common.sh
source "$source_dir/action/common.sh"

repository=$ALMANAC_REPOSITORY
ref=$ALMANAC_REF
# Inside another composite action, the runner gives that one's repository and ref. The folder's name has the true ones.
if [[ $source_dir =~ /_actions/([^/]+/[^/]+)/([^/]+)$ ]]; then
  repository=${BASH_REMATCH[1]}
  ref=${BASH_REMATCH[2]}
fi
address=${ALMANAC_SERVER%/}/$repository
platform=$(host_os)-$(host_arch)
program=almanac$(program_suffix)

# Prints the tags of the commit that the ref names, which finds v1.2.3 for v1 or for a commit's id.
tags_of_ref() {
  GIT_TERMINAL_PROMPT=0 git -c credential.helper= -c http.lowSpeedLimit=1 -c http.lowSpeedTime=10 \
    ls-remote --tags --heads "$address" 2>/dev/null |
    awk -v ref="$ref" '
      # An annotated tag has a second line, which ends in ^{} and has the commit.
      { sub(/\^\{\}$/, "", $2); commits[$2] = $1 }
      END {
        wanted = ref
        if (("refs/heads/" ref) in commits) wanted = commits["refs/heads/" ref]
        if (("refs/tags/" ref) in commits) wanted = commits["refs/tags/" ref]
        for (name in commits) {
          tag = name
          if (commits[name] == wanted && sub(/^refs\/tags\//, "", tag) && tag != ref) print tag
        }
      }' | sort
}

# install_release TAG sets `installed` if that tag has a release with an archive for this machine.
install_release() {
  local tag=$1 name archive wanted
  name=almanac-$tag-$platform
  archive=$name$(archive_suffix)
  download "$address/releases/download/$tag/SHA256SUMS" SHA256SUMS 2>/dev/null || return 0
  wanted=$(awk -v archive="$archive" '$2 == archive { print $1 }' SHA256SUMS)
  if [[ -z $wanted ]]; then
    return
  fi
  if ! download "$address/releases/download/$tag/$archive" "$archive"; then
    echo "::warning title=almanac::The release $tag lists $archive, which cannot be downloaded."
    return
  fi
  unpack_checked "$archive" "$wanted"
  mkdir -p "$folder"
  mv "$name/$program" "$folder/"
  installed=true
  echo "Installed almanac from the release $tag of $repository."
}

install_any_release() {
  local tag
  install_release "$ref"
  if [[ $installed == true ]]; then
    return
  fi
  for tag in $(tags_of_ref); do
    install_release "$tag"
    if [[ $installed == true ]]; then
      return
    fi
  done
  echo "Found no release of $repository@$ref for $platform at $ALMANAC_SERVER."
}

# Prints a digest of all that a build depends on: the source, and the version that the program is to give.
build_digest() {
  cd "$source_dir"
  {
    echo "$ref"
    find . \( -name .git -o -path ./bin -o -path ./dist -o -path ./.almanac \) -prune -o -type f -print0 |
      LC_ALL=C sort -z | xargs -0 "${sha256[@]}"
  } | digest
}

if [[ $ALMANAC_PREBUILT != true && $ALMANAC_PREBUILT != false ]]; then
  fail "The input prebuilt must be true or false."
fi

enter_scratch
installed=false
if [[ $ALMANAC_PREBUILT == true && -n $repository && -n $ref ]]; then
  folder=$RUNNER_TEMP/almanac-release-$(echo "$address@$ref" | digest)
  if [[ -x $folder/$program ]]; then
    installed=true
  else
    install_any_release
  fi
fi
if [[ $installed == false ]]; then
  key=almanac-build-$platform-$(build_digest)
  folder=$RUNNER_TEMP/$key
  if [[ ! -x $folder/$program ]]; then
    echo "build-key=$key" >>"$GITHUB_OUTPUT"
  fi
fi
echo "folder=$folder" >>"$GITHUB_OUTPUT"
echo "version=${ref:-dev}" >>"$GITHUB_OUTPUT"
echo "$folder" >>"$GITHUB_PATH"
