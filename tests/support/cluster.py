"""A Slurm cluster of one node: Debian's munged, slurmctld and slurmd, private to a test.

It lives in network and process namespaces of its own, so it meets no other cluster and ends
with its first process. Starting it needs root.
"""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from processes import wait_until

SETTINGS = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
MessageTimeout=60
MaxArraySize={array_size}
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes=ALL Default=YES State=UP
"""

# Name look-ups fail while the only address is the usual loopback one.
START = """
set -e
ip link set lo up
ip address add 127.0.0.2/8 dev lo
munged --force --key-file=munge.key --socket="$PWD/munge.socket" --pid-file="$PWD/munge.pid" \
    --log-file="$PWD/munge.log" --seed-file="$PWD/munge.seed"
slurmctld -D &
slurmd -D &
touch started
read -r never
"""


class Cluster:
    """`with Cluster() as cluster:` then give tenon cluster.env, and run Slurm with cluster(...)."""

    ARRAY_SIZE = 3

    def __enter__(self):
        self.folder = folder = Path(tempfile.mkdtemp(prefix="slurm-"))  # short, for the sockets
        for name in ("state", "spool", "bin"):
            (folder / name).mkdir()
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "munge.key").chmod(0o600)
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        host = socket.gethostname().partition(".")[0]
        settings = SETTINGS.format(host=host, folder=folder, array_size=self.ARRAY_SIZE)
        (folder / "slurm.conf").write_text(settings)
        path = f"{os.environ['PATH']}:/usr/sbin:/sbin"
        self.env = {"SLURM_CONF": str(folder / "slurm.conf"), "PATH": f"{folder}/bin:{path}"}
        with (folder / "start.log").open("w") as log:
            self.process = subprocess.Popen(
                ["unshare", "--net", "--pid", "--mount-proc", "--kill-child", "sh", "-c", START],
                cwd=folder,
                env=self.env,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
            )
        try:
            self._wait_for_node(path)
        except BaseException:
            self.__exit__()
            raise
        return self

    def _wait_for_node(self, path):
        wait_until(lambda: (self.folder / "started").exists() or self.process.poll() is not None)
        assert self.process.poll() is None, (self.folder / "start.log").read_text()
        for name in ("sbatch", "squeue", "scancel", "sinfo", "scontrol"):
            program = shutil.which(name, path=path)
            assert program, "install slurm-client"
            wrapper = self.folder / "bin" / name
            wrapper.write_text(f'#!/bin/sh\nexec nsenter -n -t {self.process.pid} {program} "$@"\n')
            wrapper.chmod(0o755)
        wait_until(lambda: self("sinfo", "--noheader", "--format=%T").strip() == "idle")

    def __exit__(self, *_):
        self.process.stdin.close()
        self.process.wait(60)
        shutil.rmtree(self.folder)

    def __call__(self, *argv):
        return subprocess.run(argv, env=self.env, capture_output=True, text=True).stdout

    def tasks(self, states="all"):
        """The ids, such as 7_0, of the tasks in those states."""
        return self("squeue", "--noheader", "--array", f"--states={states}", "--format=%i").split()
