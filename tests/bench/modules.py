"""The built-in generator on 160 modules of PyTorch and TensorFlow, beside ATTest's suites.

Each suite is measured by a cold, contained pytest under coverage.py; one that fails scores 0. A
result is kept in the work folder, and is made again only when the binary or a setting changes.
"""

import argparse
import csv
import functools
import hashlib
import json
import re
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

from contained import environment_python, run_contained
from cores import map_on_one_core_each
from program import BINARY, Tenon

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
PRIVATE_TEST = re.compile(r"^def (\w+)\([^)]*\):\n    # Private", re.MULTILINE)
NO_SUITE = {"passed": False, "branches": 0.0, "public": 0.0, "tests": 0, "xfails": 0, "lines": 0}


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=BINARY.parent / "bench" / "modules")
    parser.add_argument("--sets", default="torch-1.13,tensorflow-2.9", help=", ".join(SETS))
    parser.add_argument("--only", default="", help="a regular expression on module names")
    parser.add_argument("--every", type=int, default=1, help="take every N-th module of a set")
    parser.add_argument("--quick", action="store_true", help="for tuning: 16 modules, 10 s each")
    parser.add_argument("--seconds", type=int, default=30, help="of search, for each module")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=1, help="over 1, each module gets one core")
    parser.add_argument("--pynguin", action="store_true", help="run it too, on the torch sets")
    options = parser.parse_args()
    options.work = options.work.absolute()
    options.chosen = slice(options.every - 1, None, options.every)
    if options.quick:  # none of these is in the sample of --every 5 or --every 10
        options.chosen, options.seconds = slice(2, None, 10), 10
    return options


class Job:
    """One tool on one module."""

    def __init__(self, options, environment, module, tool):
        self.options, self.module, self.tool = options, module, tool
        self.python = environment_python(environment)
        self.tools = options.work / f"pynguin-{environment}"
        self.folder = options.work / environment / f"{tool}-{options.seconds}s" / module
        self.suite = self.folder / "test_suite.py"

    def contained(self, *argv, timeout=900, env=None):
        where = {"python": self.python, "cwd": self.folder, "writable": [self.folder]}
        readable = [self.tools] if self.tools.exists() else []
        argv = ["timeout", timeout, self.python, *argv]
        return run_contained(argv, timeout=None, env=env, readable=readable, **where)

    def generate_with_tenon(self):
        outcome = Tenon(self.folder, self.folder)(
            *("run", self.module, "--json", "--generator", "search", "--python", self.python),
            *("--seconds", self.options.seconds, "--seed", self.options.seed, "--out", self.suite),
            expect=None,
            timeout=None,
        )
        return outcome.stdout + outcome.stderr

    def generate_with_pynguin(self):
        if not self.tools.exists():
            pip = [self.python, "-m", "pip", "install", "--quiet", "--target", self.tools]
            subprocess.run([*pip, PYNGUIN], check=True)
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

    def branch_percent(self, contexts):
        """Over the tests whose names match; None for a module without branches."""
        self.contained("-m", "coverage", "json", "-o", "report.json", f"--contexts={contexts}")
        totals = json.loads((self.folder / "report.json").read_text())["totals"]
        count = totals["num_branches"]
        return 100 * totals["covered_branches"] / count if count else None

    def measure(self):
        path = self.module.replace(".", "/")
        (self.folder / ".coveragerc").write_text(
            "[run]\nbranch = true\ncore = ctrace\ndynamic_context = test_function\n"
            f"include = */site-packages/{path}.py, */site-packages/{path}/__init__.py\n"
        )
        pytest = ("pytest", "-q", "-p", "no:cacheprovider", "--junitxml=junit.xml", self.suite.name)
        done = self.contained("-m", "coverage", "run", "-m", *pytest)
        (self.folder / "pytest.log").write_text(done.stdout + done.stderr)
        if not (self.folder / "junit.xml").exists():
            return NO_SUITE
        cases = list(ElementTree.parse(self.folder / "junit.xml").iter("testcase"))
        text = self.suite.read_text()
        private = "|".join(PRIVATE_TEST.findall(text))
        public = self.branch_percent(rf"^(?!.*\.({private})$)")
        return {
            "passed": done.returncode == 0,
            "branches": self.branch_percent(".*"),
            "public": public,
            "tests": len(cases),
            "xfails": sum(case.find("skipped[@type='pytest.xfail']") is not None for case in cases),
            "lines": text.count("\n"),
            "suite_seconds": sum(float(case.get("time")) for case in cases),
        }

    def run(self):
        kept = self.folder / "result.json"
        version = self.options.binary_hash if self.tool == "tenon" else PYNGUIN
        key = [version, self.options.seed, self.options.jobs > 1]
        if kept.exists() and (result := json.loads(kept.read_text()))["key"] == key:
            return result
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        started = time.monotonic()
        (self.folder / "generate.log").write_text(getattr(self, f"generate_with_{self.tool}")())
        result = {"key": key, "seconds": time.monotonic() - started, "suite_seconds": 0.0}
        result.update(self.measure() if self.suite.exists() else NO_SUITE)
        if self.tool == "tenon" and not result["passed"]:
            result.update(branches=0.0, public=0.0)
        kept.write_text(json.dumps(result, indent=1))
        return result


def run_module(options, environment, published):
    """The module's row of the table."""
    module = published["module"]
    row = {"module": module, **Job(options, environment, module, "tenon").run()}
    if published["branches"] == "0":
        row.update(branches=None, public=None)
    elif environment != "torch":  # ATTest's figures are for the versions that it was run on
        row["attest"] = float(published["attest_branch_pct"])
    if options.pynguin and row["branches"] is not None and environment.startswith("torch"):
        theirs = Job(options, environment, module, "pynguin").run()
        row["pynguin"] = theirs["branches"] if theirs["tests"] else None  # where it runs
    rivals = [row[tool] for tool in ("attest", "pynguin") if row.get(tool) is not None]
    if rivals and row["branches"] is not None:
        low, high = (round(end([row["branches"], *rivals]), 2) for end in (min, max))
        row["relative"] = (round(row["branches"], 2) - low) / (high - low) if high > low else 1.0
    print(format_row(row), file=sys.stderr, flush=True)
    return row


COLUMNS = {
    "branches": ("branches %", ".1f"),
    "public": ("public %", ".1f"),
    "attest": ("ATTest %", ".1f"),
    "pynguin": ("Pynguin %", ".1f"),
    "relative": ("relative", ".2f"),
    "tests": ("tests", ".0f"),
    "lines": ("lines", ".0f"),
    "xfails": ("xfails", ".0f"),
    "suite_seconds": ("suite s", ".1f"),
    "seconds": ("wall s", ".0f"),
}


def format_row(row):
    cells = ["" if row.get(k) is None else f"{row[k]:{form}}" for k, (_, form) in COLUMNS.items()]
    return f"| {row['module']}{'' if row['passed'] else ' (fails)'} | {' | '.join(cells)} |"


def print_table(environment, rows):
    print(f"\n| {environment} |", " | ".join(heading for heading, _ in COLUMNS.values()), "|")
    print("|---" * (len(COLUMNS) + 1) + "|")
    means = {"module": "**mean**", "passed": True}
    for column in COLUMNS:
        values = [row[column] for row in rows if row.get(column) is not None]
        means[column] = statistics.mean(values) if values else None
    print("\n".join(map(format_row, [*rows, means])))
    print(
        f"\n{sum(row['passed'] for row in rows)} of {len(rows)} suites pass;",
        f"median wall time {statistics.median(row['seconds'] for row in rows):.0f} s;",
        f"{100 * means['xfails'] / max(means['tests'], 1):.1f}% of tests are xfails",
    )


def main():
    options = parse_arguments()
    options.binary_hash = hashlib.sha256(BINARY.read_bytes()).hexdigest()
    with (HERE / "library_modules.tsv").open() as file:
        published = list(csv.DictReader(file, delimiter="\t"))
    for environment in options.sets.split(","):
        if environment not in SETS:
            sys.exit(f"there is no set {environment}; choose among {', '.join(SETS)}")
        rows = [row for row in published if row["library_version"] == SETS[environment]]
        rows = [row for row in rows[options.chosen] if re.search(options.only, row["module"])]
        run = functools.partial(run_module, options, environment)
        if rows and options.jobs > 1:
            print_table(environment, map_on_one_core_each(run, rows, options.jobs))
        elif rows:
            print_table(environment, list(map(run, rows)))


if __name__ == "__main__":
    main()
