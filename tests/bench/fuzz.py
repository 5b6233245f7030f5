"""Throughput of `tenon diff fuzz` against bare loops over the same calls, measured in one run."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from contained import environment_python, run_contained
from program import Tenon

ENVIRONMENTS = {"numpy": "python", "scipy": "python", "torch": "torch", "jax": "jax"}

# It prints the seconds that one call of each expression takes, with nothing converted or compared.
BARE_LOOP = """
import importlib, json, sys, time
import numpy

library, shape, seconds, calls = json.loads(sys.argv[1])
names = {library: importlib.import_module(library)}
random = numpy.random.default_rng(0)
maker = {"torch": "from_numpy", "jax": "device_put"}.get(library)
convert = getattr(names[library], maker) if maker else numpy.asarray
for name in "xyab":
    values = random.uniform(0.25, 2.75, shape)
    if len(shape) == 2:
        values = values @ values.T + 4 * numpy.eye(shape[0])
    names[name] = convert(values.astype("float32"))
times = []
for module, expression in calls:
    importlib.import_module(module)
    wait = ".block_until_ready()" if library == "jax" else ""
    exec(f"def loop():\\n    for _ in range(100):\\n        r = {expression}\\n    r{wait}", names)
    names["loop"]()
    count, started = 0, time.perf_counter()
    while time.perf_counter() - started < seconds:
        names["loop"]()
        count += 100
    times.append((time.perf_counter() - started) / count)
print(json.dumps(times))
"""

SUITES = [
    {
        "title": "elementwise values a second",
        "libs": ["numpy", "torch", "jax"],
        "operations": ["sin", "exp", "log", "tanh", "hypot"],
        "shape": [4096],
        "counted": "values",
        "target": 0.2,
    },
    {
        "title": "small-matrix cases a second",
        "libs": ["numpy", "scipy", "torch"],
        "operations": ["det", "inv", "solve", "cholesky", "eigvalsh"],
        "shape": [4, 4],
        "counted": "iterations",
        "target": 0.5,
    },
]


def bare_rate(suite, groups, folder):
    """The mean over the operations of what their calls, made one after another, get through."""
    seconds = dict.fromkeys((group["key"] for group in groups), 0.0)
    for library in suite["libs"]:
        members = [
            (group["key"], api)
            for group in groups
            for api in group["apis"]
            if api["ran"] and api["library"] == library
        ]
        calls = [[api["module"], api["call"]] for _, api in members]
        python = environment_python(ENVIRONMENTS[library])
        argv = [python, "-c", BARE_LOOP, json.dumps([library, suite["shape"], 0.3, calls])]
        done = run_contained(argv, python=python, cwd=folder)
        if done.returncode:
            sys.exit(done.stderr)
        for (key, _), one_call in zip(members, json.loads(done.stdout)):
            seconds[key] += one_call
    each = suite["shape"][0] if suite["counted"] == "values" else 1
    return sum(each / total for total in seconds.values()) / len(seconds)


def measure(tenon, suite, seconds):
    choice = ["--libs", ",".join(suite["libs"]), "--only", f"^({'|'.join(suite['operations'])})$"]
    fuzz = ["diff", "fuzz", *choice, "--seconds-per-group", seconds, "--json"]
    compared = tenon(*fuzz, "--compare-only").json
    bare = bare_rate(suite, tenon("diff", "groups", *choice, "--json").jsonl, tenon.cwd)
    judged = tenon(*fuzz).json
    rate = compared[suite["counted"]] / compared["seconds"]
    whole = judged[suite["counted"]] / judged["seconds"]
    verdict = "met" if rate >= suite["target"] * bare else "MISSED"
    print(f"{suite['title']}, {' + '.join(suite['libs'])} ({', '.join(suite['operations'])})")
    print(f"  bare loop         {bare:15,.0f}")
    print(f"  --compare-only    {rate:15,.0f}  {rate / bare:.2f} of it", end="")
    print(f" (target {suite['target']}: {verdict})")
    print(f"  with the referee  {whole:15,.0f}  {whole / bare:.2f} of it", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=4, help="for each group")
    seconds = parser.parse_args().seconds
    with tempfile.TemporaryDirectory() as folder:
        for suite in SUITES:
            measure(Tenon(Path(folder), folder), suite, seconds)


if __name__ == "__main__":
    main()
