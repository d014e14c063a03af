#!/usr/bin/env bash
# Builds almanac for this machine into ALMANAC_FOLDER, as ALMANAC_VERSION, whatever the job has told Go to do.
# A machine with no Go that can do that gets one from ALMANAC_GO_MIRROR, for this build only.
set -euo pipefail
source_dir=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=action/common.sh
source "$source_dir/action/common.sh"

# Forgets Go's settings, but for where modules come from, and for caches that the job has named.
isolate_go() {
  local name value
  for name in GOPROXY GOSUMDB GONOSUMDB; do
    # `go env` also knows what `go env -w` has set.
    if value=$(GOTOOLCHAIN=local go env "$name" 2>/dev/null); then
      export "$name=$value"
    fi
  done
  for name in $(compgen -e); do
    case $name in
      GOPROXY | GOSUMDB | GONOSUMDB | GOCACHE | GOMODCACHE) ;;
      GO* | CGO_*) unset "$name" ;;
    esac
  done
  export CGO_ENABLED=0 GOENV=off GOWORK=off GOTOOLCHAIN=auto GOPATH=$scratch/gopath
  export GOCACHE=${GOCACHE:-$scratch/gocache}
}

# can_build GO reports whether that program is, or can fetch, the version of Go that go.mod asks for.
can_build() {
  (cd "$source_dir" && "$1" list -m) >/dev/null 2>&1
}

# Unpacks the version of Go that go.mod asks for into ./go.
download_go() {
  local version archive
  version=$(awk '$1 == "go" { print $2 }' "$source_dir/go.mod")
  archive=go$version.$(host_os)-$(host_arch)$(archive_suffix)
  local address=${ALMANAC_GO_MIRROR%/}/$archive
  if ! download "$address.sha256" go.sha256 || ! download "$address" "$archive"; then
    fail "Building almanac needs Go $version. The runner has none, and $address cannot be downloaded."
  fi
  unpack_checked "$archive" "$(cut -d ' ' -f 1 go.sha256)"
}

enter_scratch
# Go makes the modules that it downloads read-only.
trap 'cd / && chmod -R u+w "$scratch" && rm -rf "$scratch"' EXIT
isolate_go
go=go
if ! can_build "$go"; then
  download_go
  go=$scratch/go/bin/go
fi
cd "$source_dir"
"$go" build -buildvcs=false -ldflags "-s -w -X main.version=$ALMANAC_VERSION" -o "$ALMANAC_FOLDER/" ./cmd/almanac
echo "Built almanac $ALMANAC_VERSION from source."
