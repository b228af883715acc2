# shellcheck shell=bash
# Functions with which a test script says what holds, and stops at what does not.

ok() {
    printf '%4d s  ok  %s\n' "$SECONDS" "$*"
}

fail() {
    echo "FAIL: $*" >&2
    exit 1
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || fail "$*"$'\n'"$output"
}

# same WHAT VALUE...: fails unless all the values are equal and not empty.
same() {
    local what=$1 value
    shift
    for value; do
        [[ -n $value && $value == "$1" ]] || fail "$what differ:$(printf '\n  %s' "$@")"
    done
}

# await WHAT COMMAND...: tries the command until it succeeds, for half a minute.
await() {
    local what=$1 deadline=$((SECONDS + 30))
    shift
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || fail "waited in vain for $what"
        sleep 0.1
    done
}

# code_block PAGE LANGUAGE N: the Nth piece of code in that language on a page of the manual.
code_block() {
    awk -v language="$2" -v wanted="$3" \
        '/^```/ { inside = index($0, language) && ++count == wanted; next } inside' "$1"
}
