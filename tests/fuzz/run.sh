#!/bin/sh
# Usage: run.sh FUZZER WORK_FOLDER [SECONDS]
# With a time it adds to the inputs in the work folder. Without one it makes a short run from the seeds alone,
# with a fixed random seed.
set -eu
fuzzer=$1 work=$2 name=${1##*fuzz-}

if [ -n "${3:-}" ]; then
    inputs=$work/inputs
    set -- -max_total_time="$3"
else
    inputs=$work/short
    rm -rf "$inputs"
    if [ "$name" = render ]; then runs=300; else runs=5000; fi
    set -- -seed=1 -runs=$runs
fi
mkdir -p "$inputs"

if "$fuzzer" "$@" -max_len=8192 -timeout=300 -print_final_stats=1 -artifact_prefix="$work/" \
    "$inputs" "$(dirname "$0")/seeds/$name" >"$work/log" 2>&1; then
    echo "fuzz $name: $(sed -n 's/^stat::number_of_executed_units: *//p' "$work/log") inputs, no finding"
else
    tail -n 60 "$work/log"
    echo "fuzz $name: FAILED; $fuzzer FILE repeats it"
    exit 1
fi
