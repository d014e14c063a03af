# shellcheck shell=bash
# What the action's scripts share. They keep to bash 3.2, which macOS has.

fail() {
  echo "::error title=almanac::$*"
  exit 1
}

# The machine's operating system, as Go names it.
host_os() {
  case $(uname -s) in
    MINGW* | MSYS* | CYGWIN*) echo windows ;;
    *) uname -s | tr '[:upper:]' '[:lower:]' ;;
  esac
}

# The machine's processor, as Go names it.
host_arch() {
  case $(uname -m) in
    x86_64) echo amd64 ;;
    aarch64) echo arm64 ;;
    *) uname -m ;;
  esac
}

# What ends the name of a program on this machine.
program_suffix() {
  if [[ $(host_os) == windows ]]; then echo .exe; fi
}

# What ends the name of an archive for this machine, be it almanac's or Go's.
archive_suffix() {
  if [[ $(host_os) == windows ]]; then echo .zip; else echo .tar.gz; fi
}

if command -v sha256sum >/dev/null; then
  sha256=(sha256sum)
else
  sha256=(shasum -a 256)
fi

# Prints the SHA-256 of stdin.
digest() {
  "${sha256[@]}" | cut -d ' ' -f 1
}

# download URL FILE. It sends no token, and reads no .curlrc.
download() {
  curl --disable --fail --silent --show-error --location --retry 2 --connect-timeout 10 --max-time 300 \
    --output "$2" "$1"
}

# unpack_checked ARCHIVE SHA256 unpacks into the current folder, or ends the script if the archive has another digest.
unpack_checked() {
  local archive=$1 wanted=$2 found
  found=$(digest <"$archive")
  if [[ $found != "$wanted" ]]; then
    fail "The SHA-256 of $archive is $found, but $wanted was published. Nothing was installed."
  fi
  case $archive in
    *.zip) unzip -q "$archive" ;;
    *) tar -xzf "$archive" ;;
  esac
}

# Moves to a new folder, $scratch, which is removed when the script ends.
enter_scratch() {
  cd "$RUNNER_TEMP" || exit
  scratch=$PWD/$(mktemp -d almanac-scratch.XXXXXX)
  trap 'cd / && rm -rf "$scratch"' EXIT
  cd "$scratch" || exit
}
