"""The built-in generator on 160 modules of PyTorch and TensorFlow, beside ATTest's suites.

The generator was tuned on these; fresh.py has modules that it was not.
"""

import argparse
import csv
import functools
import re
import subprocess
import sys
from pathlib import Path

import suites
from contained import environment_python

HERE = Path(__file__).resolve().parent
# By the environment that it runs in: the rows of library_modules.tsv that make a set.
SETS = {"torch-1.13": "torch-1.13.1", "tensorflow-2.9": "tensorflow-2.9.1", "torch": "torch-1.13.1"}
PYNGUIN = "pynguin==0.48.0"
# With its ML option Pynguin ends in a NameError: it skips imports before it has read the flag.
START_PYNGUIN = """
import runpy
from pynguin import generator
from pynguin.analyses import module
from pynguin.utils.pynguinml import ml_testing_resources, np_rng
module.tr = generator.tr = ml_testing_resources
generator.np_rng = np_rng
runpy.run_module("pynguin", run_name="__main__")
"""
COLUMNS = {
    "branches": ("branches %", ".1f"),
    "public": ("public %", ".1f"),
    **suites.COLUMNS_BESIDE,
    "attest": ("ATTest %", ".1f"),
    "pynguin": ("Pynguin %", ".1f"),
    "relative": ("relative", ".2f"),
    "tests": ("tests", ".0f"),
    "lines": ("lines", ".0f"),
    "xfails": ("xfails", ".0f"),
    "suite_seconds": ("suite s", ".1f"),
    "seconds": ("wall s", ".0f"),
}


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    suites.add_arguments(parser, "modules")
    parser.add_argument("--sets", default="torch-1.13,tensorflow-2.9", help=", ".join(SETS))
    parser.add_argument("--every", type=int, default=1, help="take every N-th module of a set")
    parser.add_argument("--quarter", action="store_true", help="--every 4 --no-private")
    parser.add_argument("--quick", action="store_true", help="for tuning: 16 modules, 10 s each")
    parser.add_argument("--pynguin", action="store_true", help="run it too, on the torch sets")
    options = parser.parse_args()
    if options.quarter:
        options.every, options.no_private = 4, True
    options.chosen = slice(options.every - 1, None, options.every)
    if options.quick:  # none of these is in the sample of --every 4, 5 or 10
        options.chosen, options.seconds = slice(2, None, 10), 10
    return options


class PynguinJob(suites.Job):
    def __init__(self, options, work, python, module):
        super().__init__(options, work, python, module, binary=None)
        self.tools = work.absolute() / "pynguin"

    def settings(self):
        return f"{PYNGUIN}-{self.options.seconds}s-{self.options.seed}"

    def generate(self):
        if not self.tools.exists():
            pip = [self.python, "-m", "pip", "install", "--quiet", "--target", self.tools]
            subprocess.run([*pip, PYNGUIN], check=True)
        self.readable.append(self.tools)
        done = self.contained(
            *("-c", START_PYNGUIN, "--project-path", ".", "--module-name", self.module),
            *("--output-path", "out", "--report-dir", "/tmp/report", "--seed", self.options.seed),
            *("--maximum-search-time", self.options.seconds, "--ml-testing-enabled", "True"),
            *("--constructor-function", "torch.tensor", "--constructor-function-parameter", "data"),
            *("--assertion-generation", "SIMPLE", "--no-rich", "-v"),
            env={"PYNGUIN_DANGER_AWARE": "1", "PYTHONPATH": self.tools},
        )
        for written in self.folder.glob("out/test_*.py"):
            written.rename(self.suite)
        return done.stdout + done.stderr


def run_module(options, environment, published):
    """The module's row of the table."""
    module = published["module"]
    where = (options, options.work / environment, environment_python(environment), module)
    row = {"module": module, **suites.Job(*where, options.tenon).result()}
    if published["branches"] == "0":
        row.update(branches=None, public=None)
    elif environment != "torch":  # ATTest's figures are for the versions that it was run on
        row["attest"] = float(published["attest_branch_pct"])
    if options.against and row["branches"] is not None:
        row.update(suites.beside(row, suites.Job(*where, options.against).result()))
    if options.pynguin and row["branches"] is not None and environment.startswith("torch"):
        theirs = PynguinJob(*where).result()
        row["pynguin"] = theirs["branches"] if theirs["tests"] else None  # where it runs
    rivals = [row[tool] for tool in ("attest", "pynguin") if row.get(tool) is not None]
    if rivals and row["branches"] is not None:
        low, high = (round(end([row["branches"], *rivals]), 2) for end in (min, max))
        row["relative"] = (round(row["branches"], 2) - low) / (high - low) if high > low else 1.0
    print(suites.format_row(row, COLUMNS), file=sys.stderr, flush=True)
    return row


def main():
    options = parse_arguments()
    with (HERE / "library_modules.tsv").open() as file:
        published = list(csv.DictReader(file, delimiter="\t"))
    for environment in options.sets.split(","):
        if environment not in SETS:
            sys.exit(f"there is no set {environment}; choose among {', '.join(SETS)}")
        rows = [row for row in published if row["library_version"] == SETS[environment]]
        rows = [row for row in rows[options.chosen] if re.search(options.only, row["module"])]
        run = functools.partial(run_module, options, environment)
        if rows:
            suites.print_table(environment, suites.map_modules(run, rows, options.jobs), COLUMNS)


if __name__ == "__main__":
    main()
