# shellcheck shell=bash
# Functions that run named processes in the background, and end them when the script ends.
#
# A process writes to $scratch/NAME, and its errors to $scratch/NAME.log. This needs checks.sh.

patience_seconds=90
declare -A pids

# use_scratch FOLDER: empties the folder, and keeps the output of processes there.
use_scratch() {
    scratch=$1
    rm -rf "$scratch"
    mkdir -p "$scratch"
    trap 'crash "${!pids[@]}"' EXIT
}

# start NAME COMMAND...
start() {
    : >"$scratch/$1"
    timeout --signal KILL "$patience_seconds" "${@:2}" >"$scratch/$1" 2>"$scratch/$1.log" &
    pids[$1]=$!
}

# finish NAME...: waits for each, and fails unless it ended well.
finish() {
    local name status=0
    for name; do
        wait "${pids[$name]}" || status=$?
        unset "pids[$name]"
        ((status == 0)) || fail "$name ended with $status:"$'\n'"$(said_by "$name")"
    done
}

# crash NAME...: kills each with no warning. `timeout` has made it a process group.
crash() {
    local name
    for name; do
        # Bash would report the death of a job that it still owns.
        disown "${pids[$name]}" 2>/dev/null || true
        kill -KILL -- "-${pids[$name]}" 2>/dev/null || true
        unset "pids[$name]"
    done
}

# while_running NAME WHAT COMMAND...: like `await`, but it gives up at once if that process ends.
while_running() {
    until "${@:3}" >/dev/null 2>&1; do
        kill -0 "${pids[$1]}" 2>/dev/null ||
            fail "$1 ended, or used up its $patience_seconds s, before $2:"$'\n'"$(said_by "$1")"
        sleep 0.1
    done
}

said_by() {
    tail -q -n 20 "$scratch/$1.log" "$scratch/$1"
}

# start_relay NAME TICKLOOM [FLAG...]: on loopback, and on a free port unless its folder has one.
start_relay() {
    start "$1" "$2" relay "${@:3}"
    while_running "$1" "it printed its URL" url_of "$1"
}

url_of() {
    grep -Eom1 'https://[^ ]+' "$scratch/$1"
}

# figure NAME KEY: the value of KEY= in the output of NAME.
figure() {
    sed -En "s/.*\\b$2=([^ ]+).*/\\1/p" "$scratch/$1"
}
