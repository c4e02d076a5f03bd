# shellcheck shell=bash
# Running steps side by side, for .ci/run and .ci/release.

# With this, a test whose program is missing fails.
export CI=true
# A check builds once, so saving state for the next build only costs time.
export CARGO_INCREMENTAL=0
logs=target/logs
mkdir -p $logs
declare -A lanes=()

# step NAME COMMAND…: prints a line when it starts and one when it ends, with its test counts or all of a failure.
step() {
    local name=$1 started=$SECONDS status=0 cpu TIMEFORMAT='%0U + %0S'
    shift
    printf '%5d s  start   %s\n' "$SECONDS" "$name"
    cpu=$({ time "$@" >"$logs/$name.log" 2>&1 </dev/null; } 2>&1) || status=$?
    if ((status)); then
        cat "$logs/$name.log"
        printf '%5d s  FAILED  %s, with exit code %d\n' "$SECONDS" "$name" "$status"
        return "$status"
    fi
    printf '%5d s  passed  %s (%d s, %d s of CPU)\n' "$SECONDS" "$name" $((SECONDS - started)) $((cpu))
    sed -n -E '/^test result: |^=+ [0-9]+ passed|: works$/s/^/                 /p' "$logs/$name.log"
}

# meanwhile LANE COMMAND…: starts it in the background, in a process group of its own.
meanwhile() {
    set -m
    "${@:2}" &
    set +m
    lanes[$1]=$!
}

# finish LANE…: waits for each, and fails if it did.
finish() {
    local lane
    for lane; do
        wait "${lanes[$lane]}"
        unset "lanes[$lane]"
    done
}

# A lane that nothing waited for must not pass unseen, nor outlive the run.
end_lanes() {
    local status=$? lane
    for lane in "${!lanes[@]}"; do
        kill -- "-${lanes[$lane]}" 2>/dev/null || true
        status=$((status ? status : 1))
    done
    ((status == 0)) || echo "The run failed. Each step's output is in $logs/."
    exit "$status"
}
trap end_lanes EXIT
