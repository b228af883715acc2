# shellcheck shell=bash
# `require_dotnet` puts a quiet .NET SDK on the PATH, from conda-forge if the machine has none.
#
# This needs checks.sh.

require_dotnet() {
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/tickloom/dotnet-8
    export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false
    export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
    export DOTNET_EnableDiagnostics=0 MSBUILDDISABLENODEREUSE=1

    ! dotnet --list-sdks 2>/dev/null | grep -Eq '^([89]|[1-9][0-9])\.' || return 0
    if [[ ! -f $prefix/complete ]]; then
        command -v micromamba >/dev/null ||
            fail "install the .NET 8 SDK, or micromamba so that conda-forge's can be used"
        rm -rf "$prefix"
        quietly micromamba create --yes --prefix "$prefix" --override-channels \
            --channel conda-forge dotnet-sdk=8
        touch "$prefix/complete"
    fi
    export DOTNET_ROOT=$prefix/lib/dotnet
    PATH=$DOTNET_ROOT:$PATH
}
