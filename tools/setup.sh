# shellcheck shell=bash
# Sourced by the other scripts: goes to the top of the checkout, and gives them ways to install what they need.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# For pinned tools, which are no part of the system.
export TOOLS_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/amdgcn-tools
export PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin

fail() {
    echo "error: $*" >&2
    exit 1
}

step() {
    printf '\n== %s\n' "$*"
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

apt_get() {
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@"
}

is_installed() {
    [ "$(dpkg-query -Wf '${db:Status-Status}\n' "$@" 2> /dev/null | grep -cx installed)" = $# ]
}

need_packages() {
    command -v apt-get > /dev/null || { echo "No apt here; assuming that you have: $*" && return; }
    is_installed "$@" && return
    step "Installing $*"
    apt_get update
    apt_get install -y --no-install-recommends "$@" > /dev/null
}

need_build_tools() {
    command -v cargo > /dev/null || fail "cargo is not on the PATH; install Rust first"
    need_packages gcc libc6-dev binutils ca-certificates meson ninja-build pkg-config python3
}

# need_crate NAME VERSION: puts the programs of a pinned crate first on the PATH.
need_crate() {
    local root=$TOOLS_CACHE/$1-$2
    [ -d "$root/bin" ] || cargo install --quiet --locked --debug --root "$root" "$1@$2"
    PATH=$root/bin:$PATH
}

add_llvm_repository() {
    local key=/usr/share/keyrings/apt.llvm.org.asc release
    release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    step "This release has no LLVM 22: adding LLVM's own repository as /etc/apt/sources.list.d/llvm-22.list"
    need_packages curl
    as_root curl -fsSL -o $key https://apt.llvm.org/llvm-snapshot.gpg.key
    echo "deb [signed-by=$key] https://apt.llvm.org/$release/ llvm-toolchain-$release-22 main" |
        as_root tee /etc/apt/sources.list.d/llvm-22.list
}

# The tests compare our output with that of LLVM 22's tools.
need_llvm() {
    if command -v apt-get > /dev/null && ! is_installed llvm-22 lld-22; then
        apt_get update
        apt-cache show llvm-22 2> /dev/null | grep ^Version: > /dev/null || add_llvm_repository
    fi
    need_packages llvm-22 lld-22
}

# The plugin is built for each of these, and tested in their llc and clang. bindgen takes clang's library.
need_plugin_hosts() {
    need_llvm
    need_packages g++ llvm-15-dev llvm-19-dev llvm-22-dev clang-19 clang-22
}

# configure FOLDER OPTION...: `meson setup`, whether or not it was run before.
configure() {
    if [ -f "$1/build.ninja" ]; then meson setup --reconfigure "$@"; else meson setup "$@"; fi > /dev/null ||
        fail "Meson failed: $(tail "$1/meson-logs/meson-log.txt")"
}
