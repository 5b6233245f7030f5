"""One total of cores and memory for a command. The totals are small, and so is the greed."""

import contextlib
import subprocess
import time
from pathlib import Path

from processes import children, descendants, survivors, wait_until
from workers import Workers

HOLD = "import sys, time; sys.held = b'x' * ({} << 20); time.sleep({})"
SIGN = "def sign(n: int) -> int:\n    return 1 if n > 0 else -1 if n < 0 else 0\n"
QUICK = ("--set", "run.mutation_seconds=0", "--seed", 1, "--json")


def test_workers_within_their_own_limits_are_held_to_the_total(tenon):
    with Workers(tenon, total_memory_mb=150) as workers:
        assert workers(HOLD.format(40, 0.3), worker="small")["end"] == "returned"
        outcome = workers(HOLD.format(110, 30), worker="large")
        assert outcome["end"] == "memory" and "sandbox.total_memory_mb" in outcome["what"]
        assert workers.result("import sys; result = len(sys.held) >> 20", worker="small") == 40
        assert "sandbox.total_memory_mb" in workers(HOLD.format(120, 30), do="cold")["error"]


def test_forks_that_run_at_once_divide_the_memory(tenon):
    with Workers(tenon, total_memory_mb=300) as workers:
        assert workers(HOLD.format(120, 0.3), worker="a", side_by_side=1)["end"] == "returned"
        assert workers(HOLD.format(120, 30), worker="b", side_by_side=4)["end"] == "memory"
        # Reserved and never touched, so that only the kernel can object.
        reserve = (
            "import mmap, os; mmap.mmap(-1, (400 + 32 * os.cpu_count()) << 20, mmap.MAP_PRIVATE)"
        )
        assert "Cannot allocate memory" in workers(reserve, worker="b")["what"]
        assert workers(reserve, worker="a")["end"] == "returned"


def test_a_worker_is_watched_while_another_is_waited_for(tenon):
    with Workers(tenon, memory_mb=64) as workers:
        workers("", worker="waited")
        before = descendants(workers.process.pid)
        workers(HOLD.format(100, 60), worker="greedy", do="send")
        greedy = descendants(workers.process.pid) - before
        assert greedy
        wait_until(
            lambda: (
                workers("import time; time.sleep(0.2)", worker="waited") and not survivors(greedy)
            ),
            20,
        )
        assert workers(do="wait")["end"] == "memory"


def test_the_suite_does_not_depend_on_how_many_cases_run_at_once(tenon, write):
    write("sign.py", SIGN)
    run = ("run", "sign.py", "--max-calls", 60, "--out", "-", *QUICK[:-1])
    alone = tenon(*run, "--set", "sandbox.cores=1", "--workspace", "one").stdout
    assert "def test_" in alone and alone == tenon(*run, "--workspace", "all").stdout


def case_runners(pid, above=0):
    """Counts the busy interpreters below three others: a batch's root, a target's, a search's."""
    with contextlib.suppress(OSError):
        above += Path(f"/proc/{pid}/comm").read_text().startswith("python")
        if above == 4:
            return "State:\tR" in Path(f"/proc/{pid}/status").read_text()
    return sum(case_runners(child, above) for child in children(pid))


def test_a_batch_keeps_to_the_quota_of_its_control_group(tenon, write, tmp_path):
    group = tmp_path / "cgroup"
    group.mkdir()
    (group / "cpu.max").write_text("100000 100000\n")
    for name in ("a.py", "b.py"):
        write(name, SIGN)
    tenon.under = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", group, "/sys/fs/cgroup"]
    batch = tenon.argv("batch", ".", "--seconds", 0.5, *QUICK)
    seen = []
    with subprocess.Popen(batch, cwd=tenon.cwd, env=tenon.env) as process:
        while process.poll() is None:
            seen.append(case_runners(process.pid))
            time.sleep(0.01)
    assert process.returncode == 0
    # One that is on its way out may be seen beside the next.
    assert seen.count(1) > 10 * sum(count > 1 for count in seen)
