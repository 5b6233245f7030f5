"""What bench-coverage and bench-fresh share: one tenon's suite for one installed module.

A suite is measured by a cold, contained pytest under coverage.py; one that fails scores 0. Each
result is kept under the hash of its binary and its settings, so a stopped benchmark resumes.
"""

import functools
import hashlib
import json
import re
import shutil
import statistics
import time
from pathlib import Path
from xml.etree import ElementTree

from contained import run_contained
from cores import map_on_one_core_each
from program import BINARY, Tenon

PRIVATE_TEST = re.compile(r"^def (\w+)\([^)]*\):\n    # Private", re.MULTILINE)
NO_SUITE = {"passed": False, "branches": 0.0, "public": 0.0, "tests": 0, "xfails": 0, "lines": 0}
INVALID_ONLY = "reached only by invalid calls"  # how tenon's reason for such a branch starts


def add_arguments(parser, name):
    parser.add_argument("--work", type=Path, default=BINARY.parent / "bench" / name)
    parser.add_argument("--tenon", type=Path, default=BINARY, help="the binary to measure")
    parser.add_argument("--against", type=Path, help="another binary, to see what was lost")
    parser.add_argument("--only", default="", help="a regular expression on module names")
    parser.add_argument("--seconds", type=int, default=30, help="of search, for each module")
    parser.add_argument("--max-calls", type=int, help="in place of seconds; tries no mutants")
    parser.add_argument("--no-private", action="store_true", help="call public names only")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=1, help="over 1, each module gets one core")


@functools.cache
def hash_of(binary):
    return hashlib.sha256(binary.read_bytes()).hexdigest()[:12]


def map_modules(function, modules, jobs):
    if jobs > 1:
        return map_on_one_core_each(function, modules, jobs)
    return list(map(function, modules))


class Job:
    """One binary on one module."""

    def __init__(self, options, work, python, module, binary):
        self.options, self.python, self.module, self.binary = options, python, module, binary
        self.readable = []
        self.folder = work.absolute() / self.settings() / module
        self.suite = self.folder / "test_suite.py"

    def settings(self):
        options = self.options
        cores = "one-core" if options.jobs > 1 else "all-cores"
        budget = (
            f"{options.max_calls}-calls" if options.max_calls else f"{options.seconds}s-{cores}"
        )
        names = "public" if options.no_private else "all"
        return f"{hash_of(self.binary)}-{budget}-{names}-{options.seed}"

    def contained(self, *argv, timeout=900, env=None):
        where = {"python": self.python, "cwd": self.folder, "writable": [self.folder]}
        argv = ["timeout", timeout, self.python, *argv]
        return run_contained(argv, timeout=None, env=env, readable=self.readable, **where)

    def generate(self):
        options = self.options
        budget = ("--seconds", options.seconds)
        if options.max_calls:  # mutants have a budget in seconds, which would bring the clock back
            budget = ("--max-calls", options.max_calls, "--set", "run.mutation_seconds=0")
        outcome = Tenon(self.folder, self.folder, self.binary.absolute())(
            *("run", self.module, "--json", "--generator", "search", "--python", self.python),
            *(*budget, "--seed", options.seed, "--out", self.suite),
            *("--set", f"run.private={str(not options.no_private).lower()}"),
            expect=None,
            timeout=None,
        )
        return outcome.stdout + outcome.stderr

    def coverage(self):
        """The module's number of branches, and the tests that take each branch that is taken."""
        self.contained(Path(__file__).with_name("branch_tests.py"), "branches.json")
        found = json.loads((self.folder / "branches.json").read_text())
        return found["count"], found["tests"]

    def invalid_only(self):
        """The branches that tenon left untested because no valid call of its own takes them."""
        plans = self.folder.glob(".tenon/sessions/*/analysis_plan.json")
        gaps = [gap for plan in plans for gap in json.loads(plan.read_text())["uncovered"]]
        return [
            f"{gap['line']}>{gap['to']}"
            for gap in gaps
            if "to" in gap and gap["reason"].startswith(INVALID_ONLY)
        ]

    def measure(self):
        path = self.module.replace(".", "/")
        (self.folder / ".coveragerc").write_text(
            "[run]\nbranch = true\ncore = ctrace\n"
            f"include = */site-packages/{path}.py, */site-packages/{path}/__init__.py\n"
        )
        self.readable.append(Path(__file__).parent)
        done = self.contained(
            *("-m", "coverage", "run", "-m", "pytest", "-q", "-p", "no:cacheprovider"),
            *("-p", "branch_tests", "--junitxml=junit.xml", self.suite.name),
            env={"PYTHONPATH": Path(__file__).parent},
        )
        (self.folder / "pytest.log").write_text(done.stdout + done.stderr)
        if not (self.folder / "junit.xml").exists():
            return NO_SUITE
        cases = list(ElementTree.parse(self.folder / "junit.xml").iter("testcase"))
        text = self.suite.read_text()
        count, taken = self.coverage()
        private = set(PRIVATE_TEST.findall(text))
        public = [arc for arc, by in taken.items() if {t.split("[")[0] for t in by} - private]
        return {
            "passed": done.returncode == 0,
            "branch_count": count,
            "taken": taken,
            "invalid_only": self.invalid_only(),
            "branches": 100 * len(taken) / count if count else None,
            "public": 100 * len(public) / count if count else None,
            "tests": len(cases),
            "xfails": sum(case.find("skipped[@type='pytest.xfail']") is not None for case in cases),
            "lines": text.count("\n"),
            "suite_seconds": sum(float(case.get("time")) for case in cases),
        }

    def result(self):
        kept = self.folder / "result.json"
        if kept.exists():
            return json.loads(kept.read_text())
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        started = time.monotonic()
        (self.folder / "generate.log").write_text(self.generate())
        result = {"seconds": time.monotonic() - started, "suite_seconds": 0.0}
        result.update(self.measure() if self.suite.exists() else NO_SUITE)
        if self.binary and not result["passed"]:
            result.update(branches=0.0, public=0.0, taken={})
        kept.with_suffix(".partial").write_text(json.dumps(result))
        kept.with_suffix(".partial").rename(kept)
        return result


def beside(result, other):
    """In points of coverage: what only the other suite takes, and what of it needs a bad call."""
    count = other.get("branch_count")
    lost = set(other.get("taken", ())) - set(result.get("taken", ()))
    invalid = lost & set(result.get("invalid_only", ()))
    return {
        "other": other["branches"],
        "lost": 100 * len(lost) / count if count else 0.0,
        "lost_invalid": 100 * len(invalid) / count if count else 0.0,
    }


COLUMNS_BESIDE = {
    "other": ("the other %", ".1f"),
    "lost": ("only the other", ".1f"),
    "lost_invalid": ("of that, needs an invalid call", ".1f"),
}


def format_row(row, columns):
    cells = ["" if row.get(k) is None else f"{row[k]:{form}}" for k, (_, form) in columns.items()]
    return f"| {row['module']}{'' if row['passed'] else ' (fails)'} | {' | '.join(cells)} |"


def print_table(title, rows, columns):
    columns = {k: v for k, v in columns.items() if any(row.get(k) is not None for row in rows)}
    print(f"\n| {title} |", " | ".join(heading for heading, _ in columns.values()), "|")
    print("|---" * (len(columns) + 1) + "|")
    means = {"module": "**mean**", "passed": True}
    for column in columns:
        means[column] = statistics.mean(row[column] for row in rows if row.get(column) is not None)
    print("\n".join(format_row(row, columns) for row in [*rows, means]))
    tests, xfails = (sum(row[count] for row in rows) for count in ("tests", "xfails"))
    print(
        f"\n{sum(row['passed'] for row in rows)} of {len(rows)} suites pass;",
        f"median wall time {statistics.median(row['seconds'] for row in rows):.0f} s;",
        f"{100 * xfails / max(tests, 1):.1f}% of tests are xfails",
    )
