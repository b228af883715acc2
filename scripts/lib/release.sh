# shellcheck shell=bash
# The source of the released commit, from git history. This needs toolchain.sh and checks.sh.

release_commit=039cf63fd13f6503729a024b61c8ada9502daabc
release=${toolchain_cache:?}/release-$release_commit

# Puts that source in $release, once. Call it under `with_lock release`.
unpack_release() {
    [[ ! -d $release ]] || return 0
    git cat-file -e "$release_commit^{commit}" 2>/dev/null ||
        fail "this clone lacks the released commit, $release_commit." \
            "If it is shallow, run \`git fetch --unshallow\`"
    echo "building the release, once, in $release" >&2
    mkdir -p "$release.partial"
    git archive "$release_commit" | tar -x -C "$release.partial" || return
    mv "$release.partial" "$release"
}
