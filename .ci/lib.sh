# shellcheck shell=bash
# What the scripts here share. Sourcing it moves to the root of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

root=$PWD
# Builds with other flags or compilers each get a folder here, so that they do not evict each other.
builds=${CARGO_TARGET_DIR:-$root/target}/ci
tools=${XDG_CACHE_HOME:-$HOME/.cache}/batch-loops
# The newest Rust of which conda-forge has every target that we need.
cross_rust=1.94.0
# What runs again under each sanitizer, CPU and compiler.
behaviour_tests=(--package batch-loops --test loops --test arrays --test broadcast --test halo)
# The features for other crates' arrays.
array_features=image,nalgebra,ndarray,ndarray-0_16
export root builds tools cross_rust behaviour_tests array_features CARGO_INCREMENTAL=0

step() {
    printf '\n== [%d:%02d] %s\n' $((SECONDS / 60)) $((SECONDS % 60)) "$*"
}

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# need_packages NAME..: installs the Debian packages that are missing.
need_packages() {
    dpkg --status "$@" >/dev/null 2>&1 && return
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    [[ $EUID -eq 0 ]] || as_root=(sudo "${as_root[@]}")
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends "$@"
}

# use_rust VERSION [PACKAGE..]: puts that Rust from conda-forge first on the path, with these of its packages.
use_rust() {
    local version=$1 prefix=$tools/rust-$1 verb=install package missing=()
    for package in rust "rust-std-$(host_target)" "${@:2}"; do
        compgen -G "$prefix/conda-meta/$package-$version-*.json" >/dev/null || missing+=("$package=$version")
    done
    if ((${#missing[@]})); then
        command -v micromamba >/dev/null || fail "install micromamba, which fetches Rust $version from conda-forge"
        [[ -d $prefix/conda-meta ]] || verb=create
        # Its dependencies are a C toolchain, and the system has one.
        micromamba "$verb" --yes --quiet --prefix "$prefix" --channel conda-forge --no-deps "${missing[@]}"
    fi
    export PATH=$prefix/bin:$PATH
    [[ $(rustc --version) == "rustc $version"* ]] || fail "Rust $version is not first on the path"
}

# fetch_nvrtc VERSION: fetches that NVRTC from conda-forge, and names the folder of its libraries.
fetch_nvrtc() {
    local prefix=$tools/nvrtc-${1%.*}
    if [[ ! -e $prefix/lib/libnvrtc.so.${1%.*} ]]; then
        command -v micromamba >/dev/null || fail "install micromamba, which fetches NVRTC from conda-forge"
        # Alone, so that no other C++ runtime replaces the system's.
        micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge --no-deps "cuda-nvrtc=$1" >&2
    fi
    echo "$prefix/lib"
}

host_target() {
    rustc --print host-tuple
}

# copy_checkout FOLDER: copies the files that git knows or does not ignore.
copy_checkout() {
    mkdir -p "$1"
    git ls-files -z --cached --others --exclude-standard |
        tar --create --null --files-from=- --ignore-failed-read | tar --extract --directory="$1"
}

# new_workspace FOLDER: starts a workspace for programs, with the checkout's versions of dependencies, and moves there.
new_workspace() {
    mkdir -p "$1/crates"
    cd "$1"
    printf '[workspace]\nmembers = ["crates/*"]\nresolver = "3"\n\n[profile.dev]\ndebug = false\n' >Cargo.toml
    cp "$root/Cargo.lock" .
}

# add_crate NAME EDITION FILE DEPENDENCY..: adds a crate to it, made of a file of tests/programs.
add_crate() {
    local kind='[lib]'
    ! grep -q '^fn main' "$root/tests/programs/$3" || kind='[[bin]]'
    mkdir -p "crates/$1"
    printf '%s\n' '[package]' "name = \"$1\"" "edition = \"$2\"" \
        "$kind" "name = \"$1\"" "path = \"$root/tests/programs/$3\"" \
        '[features]' 'planted = []' 'reexported = []' 'renamed = []' \
        '[dependencies]' "${@:4}" >"crates/$1/Cargo.toml"
}

export on_batch="batch-loops = { path = \"$root\" }" on_every_form='every_form = { path = "../every_form" }'
