"""The search's speed beside a bare traced loop, and how a run grows with the size of its module."""

import argparse
import itertools
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from contained import environment_python, run_contained
from processes import peak_own_megabytes
from program import Tenon, strict_json

TARGETS = "torch.nn.utils.spectral_norm,torch.nn.modules.pooling,torch.nn.utils.rnn"
SECONDS = 10
CALLS_A_FUNCTION = 100
# The loop has no watchdog, and a generated case may ask for any amount of memory.
LOOP_MEMORY = 3 << 30

# Prints the seconds that the cases take under coverage.py, once compiled, with no bookkeeping.
BARE_LOOP = """
import contextlib, importlib, json, sys, time, warnings
import coverage

warnings.simplefilter("ignore")
prepared, texts = json.load(open(sys.argv[1]))
module = importlib.import_module(sys.argv[2])
names = {**vars(module), prepared["alias"]: module, "_tenon_limit": lambda test, value: value}
names["_tenon_in"] = lambda *arguments: arguments[-1]
cases = [compile(text, "case", "exec") for text in texts]
for statement in [*prepared["symbols"].values(), prepared["setup"]]:
    with contextlib.suppress(Exception):
        exec(statement, names)

def loop(cases):
    started = time.perf_counter()
    for case in cases:
        try:
            exec(case, dict(names))
        except BaseException:
            pass
    return time.perf_counter() - started

loop(cases)  # so that no late import is timed
coverage.Coverage(data_file=None, branch=True, include=[module.__file__]).start()
print(loop(cases))
"""

FUNCTION = """
def grade_{n}(score: int, strict: bool = False) -> str:
    if score < 0:
        raise ValueError("the score is negative")
    if score > {n} and not strict:
        return "high"
    return "low"
"""


def run(tenon, *flags, env=None):
    with tempfile.TemporaryFile("w+") as printed:
        command = ("run", *flags, "--seed", 1, "--json", "--set", "run.mutation_seconds=0")
        started = time.perf_counter()
        with tenon.start(*command, stdout=printed, stderr=subprocess.DEVNULL, env=env) as process:
            megabytes = peak_own_megabytes(process)
        printed.seek(0)
        return strict_json(printed.read()), time.perf_counter() - started, megabytes


def read_search(trace):
    """What prepared the worker, the cases tried before any was observed, and their seconds."""
    lines = [strict_json(line) for line in trace.read_text().splitlines()]
    prepared = [line for line in lines if line["request"]["op"] == "search.cases.prepare"]
    batches = [line for line in lines if line["request"]["op"] == "search.cases.run"]
    batches = [batch for batch in batches if "members" not in batch["request"]["cases"][0]]
    batches = list(
        itertools.takewhile(lambda b: "careful" not in b["request"]["cases"][0], batches)
    )
    # What follows a case that spoils its process is sent again.
    texts = {case["text"]: None for batch in batches[:-1] for case in batch["request"]["cases"]}
    return prepared[-1]["request"], list(texts), batches[-1]["time"] - batches[0]["time"]


def measure_speed(tenon, target):
    trace, cases = tenon.cwd / f"{target}.trace", tenon.cwd / "cases.json"
    _, _, megabytes = run(
        tenon, target, "--seconds", SECONDS, "--epoch", 1, env={"TENON_TRACE": str(trace)}
    )
    prepared, texts, seconds = read_search(trace)
    cases.write_text(json.dumps([prepared, texts]))
    python = environment_python("torch")
    loop = [python, "-c", BARE_LOOP, cases, target]
    done = run_contained(loop, python=python, cwd=tenon.cwd, memory=LOOP_MEMORY)
    if done.returncode:
        raise SystemExit(done.stderr)
    rate, bare = len(texts) / seconds, len(texts) / float(done.stdout.split()[-1])
    print(
        f"{target}: {rate:.0f} cases a second, a bare traced loop over the same {len(texts)}",
        f"{bare:.0f}, ratio {rate / bare:.2f}; {megabytes:.0f} MB of tenon's own",
    )


def measure_growth(tenon, functions):
    name = f"grades_{functions}.py"
    (tenon.cwd / name).write_text("\n".join(FUNCTION.format(n=n) for n in range(functions)))
    summary, seconds, megabytes = run(tenon, name, "--max-calls", CALLS_A_FUNCTION * functions)
    branches = "{covered} of {total}".format(**summary["branches"])
    print(f"{functions} functions: {seconds:.1f} s, {megabytes:.0f} MB, {branches} branches")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--functions", type=int, default=30, help="in the smaller module")
    parser.add_argument("--targets", default=TARGETS, help="torch modules to time the search on")
    options = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder) / "project"
        project.mkdir()
        tenon = Tenon(project, folder)
        for target in options.targets.split(","):
            measure_speed(tenon, target)
        for count in (options.functions, 10 * options.functions):
            measure_growth(tenon, count)


if __name__ == "__main__":
    main()
