# shellcheck shell=bash
# `require_godot` sets $GODOT to a Godot 4: the one that it names already, the one on the PATH, or
# Debian unstable's, which is unpacked into a cache and installs nothing.
#
# This needs checks.sh.

require_godot() {
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/tickloom/godot
    GODOT=${GODOT:-$(type -P godot || echo "$prefix/godot")}
    [[ $GODOT != "$prefix/godot" || -x $GODOT ]] || unpack_godot "$prefix"
    [[ $("$GODOT" --headless --version) =~ ^4\.([6-9]|[1-9][0-9]) ]] ||
        fail "$GODOT is not Godot 4.6 or later; set GODOT to one that is"
}

unpack_godot() {
    local prefix=$1 mirror package libraries=$1/tree/usr/lib/x86_64-linux-gnu
    # shellcheck disable=SC2016 # apt expands it.
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -v security | sed -n 1p)
    [[ $mirror ]] || fail "install Godot 4.6, and set GODOT to it"
    rm -rf "$prefix"
    mkdir -p "$prefix"/{tree,apt/{etc/apt/{sources.list,preferences}.d,var/lib/dpkg}}
    mkdir -p "$prefix"/apt/var/{lib/apt/lists,cache/apt/archives}/partial
    touch "$prefix/apt/var/lib/dpkg/status"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror unstable main" \
        >"$prefix/apt/etc/apt/sources.list"
    local apt=(apt-get -o "Dir=$prefix/apt" -o "Dir::State::status=$prefix/apt/var/lib/dpkg/status")
    quietly "${apt[@]}" update
    quietly "${apt[@]}" install --yes --download-only --no-install-recommends godot
    for package in "$prefix"/apt/var/cache/apt/archives/*.deb; do
        dpkg-deb --extract "$package" "$prefix/tree"
    done
    # It needs unstable's C library, and so that one's loader.
    printf '#!/usr/bin/env bash\nexec %q --library-path %q %q "$@"\n' "$libraries/ld-linux-x86-64.so.2" \
        "$libraries:$libraries/pulseaudio" "$prefix/tree/usr/bin/godot" >"$prefix/godot"
    chmod +x "$prefix/godot"
}
