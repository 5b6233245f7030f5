"""Suites of tensor code: cosmic-ray's mutants that they kill, on the lines that they run, and
whether they pass on another torch and under another seed."""

import argparse
import json
import sys
from pathlib import Path

import fresh
import kills
import suites
from contained import environment_python, run_contained
from program import BINARY

MODULES = (
    "torch.nn.utils.spectral_norm,torch.nn.utils.weight_norm,torch.nn.utils.fusion,"
    "torch.nn.utils.convert_parameters,torch.nn.modules.flatten,torch.nn.modules.distance,"
    "torch.nn.modules.fold,torch.nn.utils.rnn,torch.distributions.laplace,torch.optim.rprop"
)


def failures_on(python, job, text):
    (job.folder / "test_elsewhere.py").write_text(text)
    argv = [python, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--tb=no", "test_elsewhere.py"]
    done = run_contained(argv, python=python, cwd=job.folder, env={"COLUMNS": 200})
    return [line for line in done.stdout.splitlines() if line.startswith(("FAILED", "ERROR"))]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    suites.add_arguments(parser, "tensors")
    parser.add_argument("--modules", default=MODULES)
    parser.add_argument("--mutants", type=int, default=15, help="of each module")
    parser.add_argument("--other", type=Path, help="the Python of another torch")
    parser.set_defaults(no_private=True)
    options = parser.parse_args()
    tools = fresh.make_environment(options.work, {kills.COSMIC_RAY})
    python = environment_python("torch")
    killed = tried = reseeded = moved = 0
    count = len(options.modules.split(","))
    for module in options.modules.split(","):
        job = suites.Job(options, options.work, python, module, BINARY)
        if not job.result()["passed"]:
            print(f"{module}: no suite that passes", flush=True)
            continue
        kept = job.folder / f"kills-{options.mutants}.json"
        if not kept.exists():
            found = kills.killers(
                tools, python, job.folder, module, [job.suite.name], options.mutants
            )
            kept.write_text(json.dumps(found))
        found, text = json.loads(kept.read_text()), job.suite.read_text()
        alive = [line for line, by in found if not by[0]]
        killed, tried = killed + len(found) - len(alive), tried + len(found)
        seeded = "seed(0)" in text and failures_on(
            python, job, text.replace("seed(0)", "seed(977)")
        )
        elsewhere = failures_on(options.other, job, text) if options.other else []
        reseeded, moved = reseeded + (not seeded), moved + (not elsewhere)
        print(f"{module}: of {len(found)} mutants, those on lines {alive} live", flush=True)
        print(*(seeded or ()), *elsewhere, sep="\n", file=sys.stderr, flush=True)
    print(f"{killed} of {tried} mutants killed; {reseeded} of {count} suites pass reseeded")
    if options.other:
        print(f"{moved} of {count} suites pass on the other torch")


if __name__ == "__main__":
    main()
