"""The built-in generator on 30 modules that it was never tuned on: branch coverage, and how many
of the delivered tests' calls mypy accepts.

Do not change a recipe or the search because of what one of these modules shows. If you must, move
that module's whole package to another benchmark, and put a new one in its place.
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path

import suites
from contained import environment_python

HERE = Path(__file__).resolve().parent
TOOLS = ["pytest==9.2.0", "mypy==2.5.0", "coverage", "numpy"]
COLUMNS = {
    "branches": ("branches %", ".1f"),
    "ill_typed_only": ("of that, only by tests that mypy refuses", ".1f"),
    "calls": ("annotated calls", ".0f"),
    "refused": ("mypy refuses", ".0f"),
    **suites.COLUMNS_BESIDE,
    "tests": ("tests", ".0f"),
    "xfails": ("xfails", ".0f"),
    "seconds": ("wall s", ".0f"),
}


def make_environment(work, requirements):
    folder = work.absolute() / "env"
    python, stamp = folder / "bin" / "python", folder / "installed.txt"
    wanted = TOOLS + sorted(requirements)
    if not stamp.exists() or stamp.read_text().split() != wanted:
        subprocess.run([environment_python("python"), "-m", "venv", "--clear", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *wanted], check=True)
        stamp.write_text(" ".join(wanted))
    return python


def judge_calls(job, result):
    if not job.suite.exists():
        return {"calls": 0, "refused": 0}
    kept = job.folder / "typed_calls.json"
    if not kept.exists():
        job.readable.append(HERE)
        package = job.module.split(".")[0]
        done = job.contained(HERE / "typed_calls.py", package, job.suite.name, kept.name)
        if done.returncode != 0:
            sys.exit(f"mypy cannot judge {job.suite}:\n{done.stderr[-2000:]}")
    judged = json.loads(kept.read_text())
    refused = {failure["test"] for failure in judged["failures"]}
    only = sum(set(tests) <= refused for tests in result.get("taken", {}).values())
    count = result.get("branch_count")
    return {
        "calls": judged["calls"],
        "refused": len(judged["failures"]),
        "ill_typed_only": 100 * only / count if count else None,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    suites.add_arguments(parser, "fresh")
    options = parser.parse_args()
    listed = [line.split("\t") for line in (HERE / "fresh_modules.tsv").read_text().splitlines()]
    modules = [module for _, module in listed if re.search(options.only, module)]
    if not modules:
        sys.exit(f"no module matches {options.only}")
    python = make_environment(options.work, {requirement for requirement, _ in listed})

    def run_module(module):
        job = suites.Job(options, options.work, python, module, options.tenon)
        row = {"module": module, **job.result()}
        row.update(judge_calls(job, row))
        if options.against:
            other = suites.Job(options, options.work, python, module, options.against)
            row.update(suites.beside(row, other.result()))
        print(suites.format_row(row, COLUMNS), file=sys.stderr, flush=True)
        return row

    rows = suites.map_modules(run_module, modules, options.jobs)
    suites.print_table("fresh", rows, COLUMNS)
    calls, refused = (sum(row[count] for row in rows) for count in ("calls", "refused"))
    if calls:
        print(f"{calls - refused} of {calls} calls pass mypy: {100 * (1 - refused / calls):.1f}%")


if __name__ == "__main__":
    main()
