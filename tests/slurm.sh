#!/bin/bash
# Renders on a real Slurm of one node, which listens on 127.0.0.1 only, and compares with a single run.
# One shard is requeued on the way, and another is killed outright.
#
# Usage, as root on Debian: tests/slurm.sh [PROGRAM]
set -euo pipefail

repository=$(realpath "$(dirname "$0")/..")
[ $# -gt 0 ] || cargo build --release --manifest-path "$repository/Cargo.toml"
raywright=$(realpath "${1:-$repository/target/release/raywright}")

if ! command -v slurmctld slurmd sbatch munged | wc -l | grep -qx 4; then
    apt-get update -q
    apt-get install -qy --no-install-recommends slurmctld slurmd slurm-client munge
fi

scratch=$(mktemp -d)
daemons=()
clean_up() {
    scancel --me 2>/dev/null || true
    kill "${daemons[@]}" 2>/dev/null || true
    wait
    rm -rf "$scratch"
}

# Waits up to two minutes for a command to succeed.
await() {
    for _ in $(seq 600); do
        "$@" && return
        sleep 0.2
    done
    echo "waited in vain for: $*" >&2
    tail -n 20 "$scratch"/*.log >&2
    return 1
}

start_slurm() {
    local host
    host=$(hostname -s)
    echo CgroupPlugin=cgroup/v1 >"$scratch/cgroup.conf"
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$scratch/munge.sock,cred_expire=10
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=2,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=127.0.0.1 CPUs=2 State=UNKNOWN
PartitionName=main Nodes=ALL Default=YES State=UP
END
    # Slurm binds to the address of the host's name.
    [ "$(getent ahostsv4 "$host" | awk 'NR == 1 { print $1 }')" = 127.0.0.1 ] || {
        echo "$host must resolve to 127.0.0.1" >&2
        return 1
    }
    chmod 755 "$scratch"
    mungekey -c -k "$scratch/munge.key"
    munged -F --socket="$scratch/munge.sock" --key-file="$scratch/munge.key" --pid-file="$scratch/munge.pid" \
        --seed-file="$scratch/munge.seed" 2>"$scratch/munged.log" &
    daemons+=($!)
    await test -S "$scratch/munge.sock"
    slurmctld -D -c >"$scratch/slurmctld.log" 2>&1 &
    daemons+=($!)
    slurmd -D >"$scratch/slurmd.log" 2>&1 &
    daemons+=($!)
    await is_idle
}

is_idle() { [ "$(sinfo -h -o %t 2>/dev/null)" = idle ] && [ -z "$(squeue -h)" ]; }
task() { echo "$(squeue -h -n raywright-shard -o %F | head -n 1)_$1"; }

export SLURM_CONF=$scratch/slurm.conf
trap clean_up EXIT
start_slurm

folder="$scratch/it's 100%j a \"\$(folder)\""
scene="my 'scene'.toml"
picture='a "picture".exr'
parts=$picture.parts
mkdir "$folder"
cd "$folder"
cp "$repository/scenes/cornell.toml" "$scene"
submit() {
    "$raywright" slurm "$scene" -o "$picture" --size 64x64 --samples "$1" --shards 2 --cpus 1 \
        --checkpoint-every 0.1 "${@:2}"
}
# The most samples that a shard's part holds, as the refusal to go back to one sample tells.
held() {
    { "$raywright" render "$scene" --size 64x64 --samples 1 --shard "$1/2" --checkpoint "$parts/$1.part" 2>&1 || true; } |
        grep -oP 'already has \K\d+' || echo 1
}

echo "== an endless render, whose shard 0 is requeued and goes on"
merge=$(submit 1000000000)
await test -e "$parts/0.part" -a -e "$parts/1.part"
scontrol suspend "$(task 1)"
scontrol requeue "$(task 0)"
await grep 'Going on from' "$parts/shard-0.log"
test "$(squeue -h -j "$merge" -o %T)" = PENDING

echo "== shard 1 is killed and shard 0 cancelled, so nothing is merged"
scontrol resume "$(task 1)"
scancel --batch --signal=KILL "$(task 1)"
scancel "$(task 0)"
await is_idle
test ! -e "$picture"

echo "== the same command goes on, to a count that it can reach"
most=$({ held 0 && held 1; } | sort -n | tail -n 1)
samples=$((most + 10))
submit "$samples" --sbatch=--array=0-1%1 --sbatch=--quiet
await is_idle
grep 'Going on from' "$parts/shard-1.log"

"$raywright" render "$scene" -o single.exr --size 64x64 --samples "$samples"
cmp single.exr "$picture"
echo "== the merged picture has the bytes of a single run"

echo "== more shards than one array may hold are accepted"
"$raywright" slurm "$scene" -o many.exr --size 64x64 --shards 2100 --cpus 1 --sbatch=--hold
test "$(squeue -h -r -n raywright-shard | wc -l)" = 2100
test "$(squeue -h -n raywright-merge -o %r)" != JobHeldUser
