#!/usr/bin/env bash
# Runs test_slurm.py on a Slurm of two nodes. It needs root. Slurm listens on every address, so it
# gets a network namespace; a process namespace makes sure that no daemon outlives the tests.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
if (($$ != 1)); then
  exec unshare --net --pid --fork --kill-child --mount-proc "$here/slurm.sh" "$@"
fi

state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
chmod 755 "$state"
mkdir "$state"/{controller,n1,n2}
host=$(hostname -s)

# Slurm asks only for the address families in use, and 127.0.0.1 does not count as one.
ip link set lo up
ip address add 127.0.0.2/8 dev lo

export SLURM_CONF=$state/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=sheaf
SlurmctldHost=$host(127.0.0.1)
AuthInfo=socket=$state/munge,cred_expire=5
StateSaveLocation=$state/controller
SlurmctldPidFile=$state/controller.pid
SlurmctldLogFile=$state/controller.log
SlurmdSpoolDir=$state/%n
SlurmdPidFile=$state/%n.pid
SlurmdLogFile=$state/%n.log
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
MaxArraySize=4
NodeName=n[1-2] NodeHostname=$host NodeAddr=127.0.0.1 Port=[17001-17002] CPUs=2
PartitionName=all Nodes=ALL Default=YES
END

mungekey --create --keyfile "$state/munge.key"
munged --socket "$state/munge" --key-file "$state/munge.key" --pid-file "$state/munge.pid" \
  --log-file "$state/munge.log" --seed-file "$state/munge.seed"
slurmctld
slurmd -N n1
slurmd -N n2

cd "$here"
PYTHONPATH=../cli python3 -B -m unittest "${@:-test_slurm}"
