"""Throughput of `tenon diff fuzz` against bare loops over the same calls, measured in one run."""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from statistics import mean

from contained import environment_python, run_contained
from program import Tenon

ENVIRONMENTS = {"numpy": "python", "scipy": "python", "torch": "torch", "jax": "jax"}

# It prints the seconds that one call of each expression takes, with nothing converted or compared.
# Vectors are drawn as `wide` in core/differential/values.c draws the fuzzer's long ones.
BARE_LOOP = """
import importlib, json, sys, time
import numpy

library, shape, dtype, seconds, calls = json.loads(sys.argv[1])
names = {library: importlib.import_module(library)}
if library == "jax":
    names["jax"].config.update("jax_enable_x64", True)
numpy.seterr(all="ignore")
random = numpy.random.default_rng(0)
maker = {"torch": "from_numpy", "jax": "device_put"}.get(library)
convert = getattr(names[library], maker) if maker else numpy.asarray

def draw(positive):
    if len(shape) == 2:
        values = random.uniform(0.25, 2.75, shape)
        return values @ values.T + 4 * numpy.eye(shape[0])
    reach = random.choice([numpy.finfo(dtype).maxexp - 2, 40, 12, 6], shape)
    sizes = numpy.ldexp(random.uniform(1, 2, shape), random.integers(-reach, reach + 1))
    return sizes if positive else sizes * random.choice([-1, 1], shape)

times = []
for module, expression, positive in calls:
    importlib.import_module(module)
    names.update({name: convert(draw(positive).astype(dtype)) for name in "xyab"})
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
        "shape": [16387],
        "dtypes": ["float32", "float64"],
        "counted": "values",
        "target": 0.25,
    },
    {
        "title": "small-matrix cases a second",
        "libs": ["numpy", "scipy", "torch"],
        "operations": ["det", "inv", "solve", "cholesky", "eigvalsh"],
        "shape": [4, 4],
        "dtypes": ["float32"],
        "counted": "iterations",
        "target": 0.5,
    },
]


def bare_rate(suite, dtype, groups, folder):
    """The mean over the operations of what their calls, made one after another, get through."""
    seconds = dict.fromkeys((group["key"] for group in groups), 0.0)
    for library in suite["libs"]:
        members = [
            (group["key"], api)
            for group in groups
            for api in group["apis"]
            if api["ran"] and api["library"] == library
        ]
        calls = [[api["module"], api["call"], key.startswith("log/")] for key, api in members]
        python = environment_python(ENVIRONMENTS[library])
        argv = [python, "-c", BARE_LOOP, json.dumps([library, suite["shape"], dtype, 0.2, calls])]
        done = run_contained(argv, python=python, cwd=folder)
        if done.returncode:
            sys.exit(done.stderr)
        for (key, _), one_call in zip(members, json.loads(done.stdout)):
            seconds[key] += one_call
    each = suite["shape"][0] if suite["counted"] == "values" else 1
    return sum(each / total for total in seconds.values()) / len(seconds)


def measure(builds, suite, seconds):
    choice = ["--libs", ",".join(suite["libs"]), "--only", f"^({'|'.join(suite['operations'])})$"]
    # Chains come after the operations' groups, and are the compilers' time.
    fuzz = ["diff", "fuzz", *choice, "--max-groups", len(suite["operations"])]
    fuzz += ["--seconds-per-group", seconds, "--json"]
    print(f"{suite['title']}, {' + '.join(suite['libs'])} ({', '.join(suite['operations'])})")
    bare = None
    for tenon in builds:
        compared = tenon(*fuzz, "--compare-only").json
        if bare is None:
            groups = tenon("diff", "groups", *choice, "--json").jsonl
            bare = mean(bare_rate(suite, dtype, groups, tenon.cwd) for dtype in suite["dtypes"])
            print(f"  bare loop         {bare:15,.0f}")
        judged = tenon(*fuzz).json
        rate = compared[suite["counted"]] / compared["seconds"]
        whole = judged[suite["counted"]] / judged["seconds"]
        verdict = "met" if rate >= suite["target"] * bare else "MISSED"
        print(f"  {tenon.binary}")
        print(f"  --compare-only    {rate:15,.0f}  {rate / bare:.2f} of it", end="")
        print(f" (target {suite['target']}: {verdict})")
        print(f"  with the referee  {whole:15,.0f}  {whole / bare:.2f} of it", flush=True)
        if judged.get("values_screened"):
            print(f"  of them screened  {judged['values_screened'] / judged['seconds']:15,.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=4, help="for each group")
    parser.add_argument("--beside", type=Path, help="another build of tenon, to measure as well")
    parser.add_argument("--quick", action="store_true", help="only the elementwise operations")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as theirs:
        builds = [Tenon(ours, ours)]
        if options.beside:
            builds.append(Tenon(theirs, theirs, options.beside.absolute()))
        for suite in SUITES[: 1 if options.quick else None]:
            measure(builds, suite, options.seconds)


if __name__ == "__main__":
    main()
