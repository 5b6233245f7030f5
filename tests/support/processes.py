"""Watching real processes, without sleeping for a guessed time."""

import contextlib
import os
import time
from pathlib import Path


def wait_until(condition, seconds=120):
    """Returns the condition's first true value; fails if there is none in time."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {condition}"
        time.sleep(0.02)
    return value


def _table():
    """{pid: (parent, start time)} of the processes that have not ended."""
    table = {}
    for entry in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError, IndexError):
            fields = Path(f"/proc/{entry}/stat").read_bytes().rpartition(b")")[2].split()
            if fields[0] != b"Z":
                table[int(entry)] = (int(fields[1]), int(fields[19]))
    return table


def descendants(top):
    """{(pid, start time)} below a process."""
    table, found, parents = _table(), set(), {top}
    while parents:
        parents = {pid for pid, (parent, _) in table.items() if parent in parents}
        found |= {(pid, table[pid][1]) for pid in parents}
    return found


def children(top):
    return sorted(pid for pid, (parent, _) in _table().items() if parent == top)


def survivors(processes):
    """Those of descendants()'s processes that still run."""
    return processes & {(pid, started) for pid, (_, started) in _table().items()}


def _own_megabytes(top):
    """tenon's processes, less the Python ones, with each shared page counted once."""
    total = 0
    for pid in (top, *(pid for pid, _ in descendants(top))):
        with contextlib.suppress(OSError, IndexError):
            if Path(f"/proc/{pid}/comm").read_text().startswith("tenon"):
                total += int(
                    Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]
                )
    return total / 1024


def peak_own_megabytes(process):
    """Waits for a tenon to end."""
    peak = 0
    while process.poll() is None:
        peak = max(peak, _own_megabytes(process.pid))
        time.sleep(0.05)
    return peak
