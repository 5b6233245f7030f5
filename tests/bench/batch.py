"""Batches: the gain from a second job, imports for each job, and memory at scale."""

import argparse
import contextlib
import ctypes
import os
import struct
import subprocess
import tempfile
import time
from pathlib import Path

from contained import environment_python
from processes import peak_own_megabytes
from program import Tenon, strict_json

TORCH_MODULES = [
    "torch.nn.utils.spectral_norm",
    "torch.nn.utils.weight_norm",
    "torch.nn.utils.fusion",
    "torch.nn.utils.convert_parameters",
    "torch.nn.modules.flatten",
    "torch.nn.modules.distance",
    "torch.nn.modules.dropout",
    "torch.nn.modules.pixelshuffle",
    "torch.nn.modules.channelshuffle",
    "torch.nn.modules.fold",
]
SMALL_MODULE = "def above(x: int) -> bool:\n    return x > {}\n"
BUDGET = ("--seed", "1", "--epoch", "1", "--json")


@contextlib.contextmanager
def new_project():
    with tempfile.TemporaryDirectory() as name:
        project = Path(name) / "project"
        project.mkdir()
        yield Tenon(project, name)


@contextlib.contextmanager
def counting_torch_imports():
    """Counts how often the kernel sees torch/version.py read, which each import does once."""
    in_open, in_close = 0x20, 0x10  # without the closes, the kernel would merge equal events
    (folder,) = environment_python("torch").parents[1].glob("lib/python3.??/site-packages/torch")
    watched = next(folder.glob("__pycache__/version.*.pyc"), folder / "version.py")
    libc = ctypes.CDLL(None)
    events = libc.inotify_init1(os.O_NONBLOCK)
    libc.inotify_add_watch(events, bytes(watched), in_open | in_close)
    counted = []
    yield counted
    masks = [event[1] for event in struct.iter_unpack("iIII", os.read(events, 1 << 20))]
    counted.append(masks.count(in_open))
    os.close(events)


def run_torch_batch(jobs, calls):
    with new_project() as tenon, counting_torch_imports() as imports:
        started = time.perf_counter()
        flags = (*BUDGET, "--jobs", jobs, "--max-calls", calls)
        batch = tenon("batch", *TORCH_MODULES, *flags, expect=None, timeout=3600).json
        seconds = time.perf_counter() - started
    print(
        f"{len(TORCH_MODULES)} torch modules, --jobs {jobs}: {seconds:.1f} s, "
        f"{batch['targets_passed']} suites, {batch['passed']} tests, {imports[0]} imports of torch"
    )
    return seconds


def peak_memory(targets):
    with new_project() as tenon, tempfile.TemporaryFile("w+") as printed:
        for n in range(targets):
            (tenon.cwd / f"m{n}.py").write_text(SMALL_MODULE.format(n))
        flags = (*BUDGET, "--jobs", "2", "--max-calls", "10")
        with tenon.start(
            "batch", ".", *flags, stdout=printed, stderr=subprocess.DEVNULL
        ) as process:
            peak = peak_own_megabytes(process)
        printed.seek(0)
        batch = strict_json(printed.read())
    print(f"{targets} targets: {peak:.1f} MB, {batch['targets_passed']} suites")
    return peak


def main():
    parts = ["jobs", "memory"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--full", action="store_true", help="1,000 targets, and a longer search")
    options = parser.parse_args()
    chosen = [options.only] if options.only else parts
    if "jobs" in chosen:
        one, two = (run_torch_batch(jobs, 1000 if options.full else 100) for jobs in (1, 2))
        print(f"two jobs are {one / two:.2f} times as fast as one (target: 1.8)")
    if "memory" in chosen:
        few, many = map(peak_memory, (100, 1000) if options.full else (4, 40))
        print(f"ten times the targets take {many / few:.2f} times the memory (target: within 2)")


if __name__ == "__main__":
    main()
