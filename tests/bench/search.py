"""The search's speed beside a bare traced loop, and how a run grows with the size of its module."""

import argparse
import contextlib
import json
import os
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path

from contained import environment_python, run_contained
from processes import peak_own_megabytes
from program import Tenon, strict_json

TARGET = "torch.nn.utils.spectral_norm"
SECONDS = 10
CALLS_A_FUNCTION = 100

# Prints how many of a suite's tests run in a second under coverage.py, less their assertions.
BARE_LOOP = """
import ast, sys, time, warnings
import coverage

class Unassert(ast.NodeTransformer):
    def visit_Assert(self, node):
        return ast.copy_location(ast.Pass(), node)

warnings.simplefilter("ignore")
names = {}
exec(compile(Unassert().visit(ast.parse(open(sys.argv[1]).read())), "suite", "exec"), names)
tests = [f for name, f in names.items() if name.startswith("test_") and not f.__code__.co_argcount]
[test() for test in tests]
coverage.Coverage(data_file=None, branch=True, include=[sys.argv[2]]).start()
count, started = 0, time.perf_counter()
while time.perf_counter() - started < 3:
    count += len([test() for test in tests])
print(count / (time.perf_counter() - started))
"""

FUNCTION = """
def grade_{n}(score: int, strict: bool = False) -> str:
    if score < 0:
        raise ValueError("the score is negative")
    if score > {n} and not strict:
        return "high"
    return "low"
"""


def run(tenon, *flags):
    with tempfile.TemporaryFile("w+") as printed:
        command = ("run", *flags, "--seed", 1, "--json", "--set", "run.mutation_seconds=0")
        started = time.perf_counter()
        with tenon.start(*command, stdout=printed, stderr=subprocess.DEVNULL) as process:
            megabytes = peak_own_megabytes(process)
        printed.seek(0)
        return strict_json(printed.read()), time.perf_counter() - started, megabytes


def measure_speed(tenon):
    summary, _, megabytes = run(tenon, TARGET, "--seconds", SECONDS, "--epoch", 1)
    with contextlib.closing(sqlite3.connect(tenon.cwd / ".tenon/tenon.db")) as db:
        (text,) = db.execute("SELECT state FROM session_revisions ORDER BY number DESC").fetchone()
    state = json.loads(text)
    rate = state["search_calls"] / (state["search_spent"] * SECONDS)
    python = environment_python("torch")
    argv = [python, "-c", BARE_LOOP, summary["test_file"], summary["source_file"]]
    done = run_contained(argv, python=python, cwd=tenon.cwd)
    if done.returncode:
        raise SystemExit(done.stderr)
    bare = float(done.stdout)
    print(f"{TARGET}, one core: {rate:.0f} cases a second, {megabytes:.0f} MB of tenon's own")
    print(f"a bare traced loop over the cases that it kept: {bare:.0f}; ratio {rate / bare:.2f}")


def measure_growth(tenon, functions):
    name = f"grades_{functions}.py"
    (tenon.cwd / name).write_text("\n".join(FUNCTION.format(n=n) for n in range(functions)))
    summary, seconds, megabytes = run(tenon, name, "--max-calls", CALLS_A_FUNCTION * functions)
    branches = "{covered} of {total}".format(**summary["branches"])
    print(f"{functions} functions: {seconds:.1f} s, {megabytes:.0f} MB, {branches} branches")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--functions", type=int, default=30, help="in the smaller module")
    functions = parser.parse_args().functions
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder) / "project"
        project.mkdir()
        tenon = Tenon(project, folder)
        measure_speed(tenon)
        for count in (functions, 10 * functions):
            measure_growth(tenon, count)


if __name__ == "__main__":
    main()
