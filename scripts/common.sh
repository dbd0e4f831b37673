# shellcheck shell=bash
# Shared by the scripts: where things are, and how the conda environments get there.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
deps=$root/.deps

say() { printf '\n==> %s\n' "$*" >&2; }
die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

fetch_micromamba() {
  local platform
  case "$(uname -s)-$(uname -m)" in
    Linux-x86_64) platform=linux-64 ;;
    Linux-aarch64) platform=linux-aarch64 ;;
    *) die "install micromamba, mamba or conda for $(uname -sm) and run this again" ;;
  esac
  local url=https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-$platform
  local partial=$deps/micromamba.partial
  say "Fetching micromamba"
  mkdir -p "$deps"
  if command -v curl >/dev/null; then
    curl --fail --location --silent --show-error --connect-timeout 15 --output "$partial" "$url"
  else
    wget --quiet --timeout=15 --tries=2 --output-document="$partial" "$url"
  fi || die "cannot download $url; put micromamba, mamba or conda on PATH and run this again"
  chmod +x "$partial"
  mv "$partial" "$deps/micromamba"
}

# create_environment PREFIX FILE
create_environment() {
  if command -v micromamba >/dev/null; then
    micromamba create --yes --quiet --prefix "$1" --file "$2"
  elif command -v mamba >/dev/null; then
    mamba env create --yes --quiet --prefix "$1" --file "$2"
  elif command -v conda >/dev/null; then
    # conda may add its default channels, whose builds do not mix with conda-forge's.
    CONDA_DEFAULT_CHANNELS=conda-forge conda env create --yes --quiet --prefix "$1" --file "$2"
  else
    [ -x "$deps/micromamba" ] || fetch_micromamba
    "$deps/micromamba" --root-prefix "$deps/mamba" create --yes --quiet --prefix "$1" --file "$2"
  fi
}

# ensure_environment NAME FILE: makes .deps/NAME hold what FILE lists.
ensure_environment() {
  local prefix=$deps/$1 wanted
  # An environment has its own path built in, so a moved checkout needs a new one.
  wanted=$(echo "$prefix" && cat "$2")
  [ "$(cat "$prefix/installed-from" 2>/dev/null)" != "$wanted" ] || return 0
  say "Installing $2 into $prefix"
  rm -rf "$prefix"
  local file=$2
  # There is no MKL for Arm.
  if [ "$(uname -m)" = aarch64 ]; then
    file=$prefix.yml
    mkdir -p "$deps"
    sed 's/=cpu_mkl/=cpu_generic/' "$2" >"$file"
  fi
  create_environment "$prefix" "$file" >&2
  echo "$wanted" >"$prefix/installed-from"
}

# Puts the compiler, CMake and the libraries in reach: those of environment.yml, or of the file that
# $TOLK_ENVIRONMENT last named.
use_build_environment() {
  local file=$root/environment.yml
  if [ -n "${TOLK_ENVIRONMENT:-}" ]; then
    mkdir -p "$deps"
    file=$(realpath -e "$TOLK_ENVIRONMENT")
    ln -sfr "$file" "$deps/chosen.yml"
  fi
  if [ -e "$deps/chosen.yml" ]; then file=$deps/chosen.yml; fi
  ensure_environment tolk "$file"
  # CMake's cache holds the paths of the checkout and of the libraries.
  if ! cmp -s "$deps/tolk/installed-from" "$root/build/configured-with"; then
    rm -rf "$root/build/CMakeCache.txt" "$root/build/CMakeFiles" "$root/build/lint"
    mkdir -p "$root/build"
    cp "$deps/tolk/installed-from" "$root/build/configured-with"
  fi
  export PATH=$deps/tolk/bin:$PATH
  use_ccache
}

use_ccache() {
  export CCACHE_DIR=${CCACHE_DIR:-$deps/ccache}
  export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
}

use_peer_environment() {
  ensure_environment peers "$root/tests/peers/environment.yml"
}

# configure FOLDER [CMAKE ARGUMENT ...]
configure() {
  local folder=$1
  shift
  cmake -S "$root" -B "$folder" -G Ninja --log-level=ERROR \
    -DCMAKE_PREFIX_PATH="$deps/tolk" -DCMAKE_CXX_COMPILER="$deps/tolk/bin/c++" \
    -DCMAKE_CXX_COMPILER_LAUNCHER="$deps/tolk/bin/ccache" "$@" >&2
}

# One for each core, but a compiler needs about 2 GB.
build_jobs() {
  local bytes limit jobs
  bytes=$(($(getconf _PHYS_PAGES) * $(getconf PAGE_SIZE)))
  limit=$(cat /sys/fs/cgroup/memory.max 2>/dev/null || true)
  if [[ $limit =~ ^[0-9]+$ ]] && ((limit < bytes)); then bytes=$limit; fi
  jobs=$((bytes / 2000000000))
  echo $((jobs < 1 ? 1 : jobs < $(nproc) ? jobs : $(nproc)))
}

# build TARGET ...
build() {
  ninja -C "$root/build" -j "$(build_jobs)" "$@" >&2
}
