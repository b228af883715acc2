# shellcheck shell=bash
# Functions that let plain `cargo` build and run for other targets. Source this file from bash.
#
#   require_packages NAME...     installs Debian packages that are missing
#   require_server PACKAGE PATH  puts one program of a Debian package on PATH, and starts no service
#   require_target TARGET        then `cargo build --target TARGET` has a standard library
#   require_check_target TARGET  the same for `cargo check` only, which is quicker to set up
#   require_emulator TARGET      then `cargo run --target TARGET` links and runs, under qemu or Wine
#
# Each exports cargo's variables for its own target only, so host builds are not invalidated, and
# each may run in several processes at once. Leave RUSTFLAGS unset: cargo would prefer it.

toolchain_cache=${XDG_CACHE_HOME:-$HOME/.cache}/tickloom/$(rustc --version | cut -d' ' -f2)
# Where rustup cannot reach its server it hangs rather than fails.
rustup_seconds=${TICKLOOM_RUSTUP_SECONDS:-15}
mkdir -p "$toolchain_cache"

require_packages() {
    with_lock packages install_packages "$@"
}

require_server() {
    local package=$1 program=$2 folder
    PATH=$PATH:$toolchain_cache
    ! command -v "${program##*/}" >/dev/null || return 0
    apt-cache show "$package" >/dev/null 2>&1 || with_lock packages apt_get update
    folder=$(mktemp -d)
    (cd "$folder" && apt-get -qq download "$package" 2>/dev/null)
    dpkg-deb --fsys-tarfile "$folder"/*.deb | tar -x -C "$folder" ".$program"
    mv "$folder$program" "$toolchain_cache/"
    rm -rf "$folder"
}

require_target() {
    provide_standard_library "$1" build
}

require_check_target() {
    provide_standard_library "$1" check
}

require_emulator() {
    local target=$1
    case $target in
        aarch64-unknown-linux-gnu) use_qemu "$target" aarch64-linux-gnu arm64 aarch64 ;;
        armv7-unknown-linux-gnueabihf) use_qemu "$target" arm-linux-gnueabihf armhf arm ;;
        i686-unknown-linux-gnu) use_qemu "$target" i686-linux-gnu i386 i386 ;;
        powerpc64-unknown-linux-gnu) use_qemu "$target" powerpc64-linux-gnu ppc64 ppc64 ;;
        riscv64gc-unknown-linux-gnu) use_qemu "$target" riscv64-linux-gnu riscv64 riscv64 ;;
        x86_64-pc-windows-gnu) use_wine "$target" ;;
        *) toolchain_error "no emulator is known for $target" ;;
    esac
    require_target "$target"
}

# The name of cargo's environment variable for a setting (LINKER, RUNNER, RUSTFLAGS) of a target.
target_variable() {
    local target=${1^^}
    echo "CARGO_TARGET_${target//-/_}_$2"
}

toolchain_error() {
    echo "error: $*" >&2
    exit 1
}

with_lock() {
    local lock=$toolchain_cache/$1.lock
    shift
    { flock 9 && "$@" 9>&-; } 9>"$lock" || toolchain_error "could not finish: $*"
}

apt_get() {
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    "${apt[@]}" "$@"
}

install_packages() {
    local package missing=()
    for package; do
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    command -v apt-get >/dev/null || toolchain_error "this needs Debian's ${missing[*]}"
    echo "installing ${missing[*]}" >&2
    # If the lists cannot be refreshed just now, the old ones may still do.
    apt_get update || true
    apt_get -o DPkg::Lock::Timeout=300 install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Runs `rustup ARGUMENTS`, unless rustup has timed out within the last hour.
try_rustup() {
    local timed_out=$toolchain_cache/rustup-timed-out status=0
    command -v rustup >/dev/null || return 1
    [[ -z $(find "$timed_out" -mmin -60 2>/dev/null) ]] || return 1
    timeout "$rustup_seconds" rustup "$@" >/dev/null 2>&1 || status=$?
    ((status != 124)) || touch "$timed_out"
    return "$status"
}

# Takes rustup's library if it is there or can be had, and otherwise builds one from source.
provide_standard_library() {
    local target=$1 command=$2
    [[ ! -d $(rustc --print target-libdir --target "$target") ]] || return 0
    [[ ! -d $toolchain_cache/build-$target ]] || command=build
    local sysroot=$toolchain_cache/$command-$target
    if [[ ! -d $sysroot ]]; then
        ! try_rustup target add "$target" || return 0
        with_lock "$target" build_sysroot "$target" "$command" "$sysroot"
    fi
    export "$(target_variable "$target" RUSTFLAGS)=--sysroot=$sysroot"
}

# Prints the folder that holds the source of the standard library.
library_source() {
    local installed prefix=$toolchain_cache/source
    installed=$(rustc --print sysroot)/lib/rustlib/src/rust/library
    if [[ -d $installed ]] || { [[ ! -d $prefix ]] && try_rustup component add rust-src; }; then
        echo "$installed"
        return
    fi
    if [[ ! -f $prefix/complete ]]; then
        command -v micromamba >/dev/null ||
            toolchain_error "rustup did not answer in $rustup_seconds s. Run \`rustup target add\`" \
                "yourself, or install micromamba so that conda-forge's rust-src can be used"
        rm -rf "$prefix"
        micromamba create --quiet --yes --no-deps --prefix "$prefix" --channel conda-forge \
            "rust-src=${toolchain_cache##*/}" >&2 && touch "$prefix/complete" || return 1
    fi
    echo "$prefix/lib/rustlib/src/rust/library"
}

# The sysroot is put together aside and then renamed, so one that exists is complete.
build_sysroot() {
    local target=$1 command=$2 sysroot=$3
    [[ ! -d $sysroot ]] || return 0
    local source work=$sysroot.partial
    local libraries=$work/sysroot/lib/rustlib/$target/lib
    source=$(with_lock source library_source) || return 1
    echo "building the standard library for $target" >&2
    rm -rf "$work"
    mkdir -p "$libraries" "$work/src"
    touch "$work/src/lib.rs"
    printf '[package]\nname = "empty"\nedition = "2024"\n[workspace]\n' >"$work/Cargo.toml"
    (
        cd "$work" &&
            RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$source \
                RUSTFLAGS=-Cembed-bitcode=yes CARGO_PROFILE_RELEASE_OPT_LEVEL=1 \
                cargo "$command" --quiet --release --target "$target" --target-dir target \
                -Zbuild-std=std,panic_abort,panic_unwind
    ) || return 1
    find "$work/target/$target/release/deps" -name 'lib*.r*' ! -name 'libempty-*' \
        -exec cp -t "$libraries" {} + || return 1
    if [[ $target == *-windows-gnu ]]; then
        local object
        for object in rsbegin rsend; do
            RUSTC_BOOTSTRAP=1 rustc -O -Awarnings --emit=obj --target "$target" \
                "$source/rtstartup/$object.rs" -o "$libraries/$object.o" || return 1
        done
    fi
    mv "$work/sysroot" "$sysroot" && rm -rf "$work"
}

use_qemu() {
    local target=$1 triplet=$2 architecture=$3 qemu=$4
    require_packages qemu-user "gcc-$triplet" "libc6-dev-$architecture-cross"
    export "$(target_variable "$target" LINKER)=$triplet-gcc"
    export "$(target_variable "$target" RUNNER)=qemu-$qemu -L /usr/$triplet"
}

use_wine() {
    require_packages gcc-mingw-w64-x86-64-win32 wine wine64
    export WINEPREFIX=$toolchain_cache/wine WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml=
    export "$(target_variable "$1" RUNNER)=wine"
    with_lock wine prepare_wine
}

# Rust's standard library imports ProcessPrng from a DLL that Wine 8 lacks.
prepare_wine() {
    local library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
    [[ -f $library ]] || wine wineboot --init 2>/dev/null || return 1
    [[ -f $library ]] || x86_64-w64-mingw32-gcc -shared -o "$library" -xc - -ladvapi32 <<'C'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T length) {
    return RtlGenRandom(bytes, length);
}
C
}
