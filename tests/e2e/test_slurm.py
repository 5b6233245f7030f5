"""Batches and fuzzing on a real Slurm controller and node."""

import pytest
from cluster import Cluster
from processes import wait_until
from program import strict_json

MODULE = """
def scale(x: int) -> int:
    if x < {n}:
        return x * {n}
    return x - {n}
"""

# Its import does not end until the test has opened the gate.
GATED = """
import os, time
while not os.path.exists(os.path.join(os.path.dirname(__file__), "gate")):
    time.sleep(0.05)
"""

SAME = ("--seed", "5", "--max-calls", "30", "--epoch", "1", "--json")
ON_SLURM = ("--on", "slurm", "--set", "slurm.poll_seconds=0.3")
ON_SLURM += ("--set", f"slurm.array_size={Cluster.ARRAY_SIZE}")


@pytest.fixture(scope="module")
def cluster():
    with Cluster() as started:
        yield started


@pytest.fixture
def tenon(tenon, cluster):
    tenon.env.update(cluster.env)
    return tenon


def comparable(batch):
    varying = ("session", "seconds")
    return [{k: v for k, v in row.items() if k not in varying} for row in batch["targets"]]


def suites(project):
    return {path.name: path.read_text() for path in project.glob("tests/*.py")}


def test_a_batch_survives_a_killed_task_and_a_killed_submitter(tenon, cluster, project, write):
    write("a_slow.py", GATED + MODULE.format(n=9))
    for n in range(2, 5):
        write(f"it's {n}/m{n}.py", MODULE.format(n=n))
    key = {"TENON_API_KEY": "s3cret-key", "TENON_MODEL": "unused"}

    with tenon.start("batch", ".", *SAME, *ON_SLURM, env=key) as submitter:
        slow = wait_until(lambda: [t for t in cluster.tasks("running") if t.endswith("_0")])[0]
        submitter.kill()
    stored = [p.read_bytes() for p in cluster.folder.glob("state/**/environment")]
    assert stored and not any(b"s3cret" in environment for environment in stored)

    with tenon.start("batch", ".", *SAME, *ON_SLURM, env=key) as submitter:
        assert any("reattached" in line for line in submitter.stderr)
        cluster("scancel", "--full", "--signal=KILL", slow)
        assert any("task 0 ended with no result" in line for line in submitter.stderr)
        write("gate", "")
        stdout, stderr = submitter.communicate(timeout=600)
    assert submitter.returncode == 0, stderr
    assert not list(project.glob(".tenon/slurm/*"))

    merged, written = strict_json(stdout), suites(project)
    assert len(written) == 4
    for name in written:
        (project / "tests" / name).unlink()
    assert comparable(tenon("batch", ".", *SAME).json) == comparable(merged)
    assert suites(project) == written


def test_cancel_ends_the_jobs_and_the_wait(tenon, cluster, write):
    write("slow.py", GATED)
    with tenon.start("batch", "slow.py", *SAME, *ON_SLURM) as submitter:
        wait_until(lambda: cluster.tasks("running"))
        (array,) = tenon("slurm", "list", "--json").json["arrays"]
        assert (array["tasks"], array["finished"], array["queued"]) == (1, 0, 1)
        assert tenon("slurm", "cancel", "--json").json == {"cancelled": 1}
        submitter.communicate(timeout=120)
    assert submitter.returncode == 130
    wait_until(lambda: not cluster.tasks("pending,running,completing"))


def test_a_refused_job_names_the_cause(tenon, write):
    write("a.py", MODULE.format(n=2))
    refused = tenon("batch", "a.py", *ON_SLURM, "--set", "slurm.options=--partition=no", expect=3)
    assert "partition" in refused.stderr and "slurm.options" in refused.stderr
    needs_key = tenon("batch", "a.py", *ON_SLURM, "--generator", "llm", expect=2)
    assert "slurm.use_model" in needs_key.stderr


# Real --clusters needs an accounting database, so these put the one cluster behind that option.
SUBMIT_FAR = """#!/bin/sh
[ "$1" = --clusters=near,far ] && shift && job=$({real} "$@") && echo "$job;far"
"""
ASK_FAR = """#!/bin/sh
[ "$1" = --clusters=far ] || exit 0
shift && echo "CLUSTER: far" && exec {real} "$@"
"""


def test_jobs_on_another_cluster_are_followed_and_cancelled(tenon, cluster, write):
    for name, script in (("sbatch", SUBMIT_FAR), ("squeue", ASK_FAR), ("scancel", ASK_FAR)):
        write(f"../far/{name}", script.format(real=cluster.folder / "bin" / name)).chmod(0o755)
    tenon.env["PATH"] = f"{tenon.cwd.parent}/far:{tenon.env['PATH']}"
    write("slow.py", GATED)
    far = ("--set", "slurm.options=--clusters=near,far")
    with tenon.start("batch", "slow.py", *SAME, *ON_SLURM, *far) as submitter:
        wait_until(lambda: cluster.tasks("running") or submitter.poll())
        cancelled = tenon("slurm", "cancel", "--json").json
        _, said = submitter.communicate(timeout=120)
    assert cancelled == {"cancelled": 1} and said.count("submitted") == 1
    wait_until(lambda: not cluster.tasks("pending,running,completing"))
