#!/bin/sh
# Runs the GNU parallel and Slurm lines of docs/golden-testing.md as they are written there, and compares their
# results with one process's.
#
#     tests/tools/schedulers.sh [OMBRA]
#
# It needs root, and Debian's parallel, slurm-wlm, munge and iproute2. Slurm runs from a temporary folder, in a
# network namespace that has only a loopback interface.
set -eu

if [ -z "${OMBRA_IN_NAMESPACE:-}" ]; then
    OMBRA_IN_NAMESPACE=1 exec unshare --net --uts "$0" "$@"
fi

root=$(cd "$(dirname "$0")/../.." && pwd)
PATH=$(cd "$(dirname "${1:-$root/build/ombra}")" && pwd):$PATH:/usr/sbin
work=$(mktemp -d)
chmod 755 "$work"
daemons=

finish() {
    status=$?
    [ "$status" = 0 ] || tail -n 20 "$work"/*.log "$work"/slurm-*.out || true
    for daemon in $daemons; do
        kill "$daemon" || true
        wait "$daemon" || true
    done
    rm -rf "$work"
    exit "$status"
}
trap finish EXIT
trap 'exit 1' INT TERM

await() {
    for _ in $(seq 300); do
        "$@" && return
        sleep 0.2
    done
    return 1
}

node_is_idle() {
    [ "$(sinfo --noheader --format=%T 2> /dev/null)" = idle ]
}

start_slurm() {
    hostname localhost
    ip link set lo up
    ip address add 127.0.0.2/8 dev lo # with only 127.0.0.1, getaddrinfo() takes IPv4 to be absent
    mungekey --create --keyfile=munge.key
    munged --foreground --key-file=munge.key --socket="$work/munge.socket" --pid-file=munge.pid \
        --seed-file=munge.seed 2> munge.log &
    daemons=$!
    await test -S munge.socket
    export SLURM_CONF="$work/slurm.conf"
    cat > "$SLURM_CONF" << END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=localhost Default=YES
END
    mkdir state spool
    slurmctld -D > slurmctld.log 2>&1 &
    daemons="$! $daemons"
    slurmd -D > slurmd.log 2>&1 &
    daemons="$! $daemons"
    await node_is_idle
}

write_scenes() {
    cat > scene.json << 'END'
{
  "output": {"size": [160, 90]},
  "camera": {"position": [4, 3, 6], "target": [0, 1, 0]},
  "sky": {"color": [0.3, 0.35, 0.45]},
  "objects": {
    "floor": {"shape": "plane", "size": [20, 20]},
    "ball": {"shape": "sphere", "position": {"keys": [[0, [-2, 1, 0]], [0.4, [2, 1, 0]]]}}
  },
  "lights": {"sun": {"type": "directional", "direction": [-1, -2, -1], "intensity": 3}}
}
END
    mkdir scenes
    for fov in 30 40 50 60 70; do
        echo "{\"extends\": \"../scene.json\", \"camera\": {\"fov\": $fov}}" > "scenes/$fov.json"
    done
}

# Runs the line of the page that begins with $1 and holds $2.
run_documented() {
    line=$(grep "^    $1 .*$2" "$root/docs/golden-testing.md") && sh -c "$line"
}

test_scheduler() {
    run_documented "$1" render
    diff -r frames one-process
    run_documented "$1" check > /dev/null
    for golden in golden/*.png; do # whichever shard has the wrong golden, the whole run fails
        cp "$golden" right.png
        cp one-process/0005.png "$golden"
        if run_documented "$1" check > /dev/null; then
            echo "$1: a wrong $golden passed" >&2
            exit 1
        fi
        cmp right.png "ombra-failures/$(basename "$golden" .png).actual.png"
        mv right.png "$golden"
        [ "$1" = parallel ] || break # a job array takes seconds
    done
    rm -r frames ombra-failures
    echo "$1: 12 frames and 5 goldens equal one process's"
}

cd "$work"
export PARALLEL_HOME="$work"
cp "$root"/docs/examples/*.sbatch .
write_scenes
ombra render scene.json --frames 0..11 -o 'one-process/{frame}.png'
[ "$(cksum one-process/*.png | cut -d ' ' -f 1 | sort -u | wc -l)" = 12 ]
ombra check scenes golden --update > /dev/null
test_scheduler parallel
start_slurm
test_scheduler sbatch
[ "$(cat ombra-reports/*.xml | grep -c '<testcase')" = 5 ]
