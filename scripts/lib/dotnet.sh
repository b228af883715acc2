# shellcheck shell=bash
# `require_dotnet` puts a quiet .NET SDK on the PATH, from conda-forge if the machine has none.
# `require_mono` does the same for Mono.
#
# This needs checks.sh.

require_dotnet() {
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/tickloom/dotnet-8
    export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false
    export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
    export DOTNET_EnableDiagnostics=0 MSBUILDDISABLENODEREUSE=1

    ! dotnet --list-sdks 2>/dev/null | grep -Eq '^([89]|[1-9][0-9])\.' || return 0
    from_conda_forge "$prefix" dotnet-sdk=8 "the .NET 8 SDK"
    export DOTNET_ROOT=$prefix/lib/dotnet
    PATH=$DOTNET_ROOT:$PATH
}

require_mono() {
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/tickloom/mono-6
    ! command -v mono >/dev/null || return 0
    from_conda_forge "$prefix" mono=6.12 Mono
    PATH=$PATH:$prefix/bin
}

# from_conda_forge PREFIX PACKAGE NAME
from_conda_forge() {
    [[ ! -f $1/complete ]] || return 0
    command -v micromamba >/dev/null || fail "install $3, or micromamba so that conda-forge's can be used"
    rm -rf "$1"
    quietly micromamba create --yes --prefix "$1" --override-channels --channel conda-forge "$2"
    touch "$1/complete"
}
