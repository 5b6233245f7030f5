"""tenon beside Pynguin on 18 plain modules: branch coverage, and mutation score by mutmut.

Each result is kept in the work folder, and is made again only when its settings change, or, for
tenon, its binary. Generators, suites and mutants all run contained.
"""

import argparse
import hashlib
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from contained import run_contained
from cores import map_on_one_core_each
from program import BINARY, Tenon

HERE = Path(__file__).resolve().parent
TOOLS = ["pynguin==0.48.0", "mutmut==3.10.0", "pytest", "coverage"]
DEPENDENCIES = [
    *("colorlog", "marshmallow<4", "marshmallow-enum", "typing-inspect", "stringcase"),
    *("ipython", "psutil", "termcolor", "tqdm", "python-dateutil"),
]
QUICK = "codetiming|sty"
PYNGUIN_SECONDS_AFTER_SEARCH = 600


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=BINARY.parent / "bench" / "plain")
    parser.add_argument("--only", default="", help="a regular expression on module names")
    parser.add_argument("--quick", action="store_true", help="two modules, 5 s, 30 mutants")
    parser.add_argument("--tools", default="tenon,pynguin")
    parser.add_argument("--seconds", type=int, default=30, help="of search, for each module")
    parser.add_argument("--mutants", type=int, default=100, help="sampled from each module")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    options.work = options.work.absolute()
    if options.quick:
        options.only, options.seconds, options.mutants = options.only or QUICK, 5, 30
    return options


def install(python, *arguments):
    pip = [python, "-m", "pip", "install", "--quiet", "--root-user-action=ignore"]
    subprocess.run([*pip, *arguments], check=True)


def make_environment(work):
    """Python 3.10: the newest that these releases run on, and the oldest that Pynguin does."""
    folder = work / "env"
    python = folder / "bin" / "python"
    if not python.exists():
        conda = shutil.which("micromamba") or shutil.which("conda")
        if conda:
            command = [
                conda,
                "create",
                "-qy",
                "-c",
                "conda-forge",
                "-p",
                folder,
                "python=3.10",
                "pip",
            ]
        elif shutil.which("python3.10"):
            command = ["python3.10", "-m", "venv", folder]
        else:
            sys.exit("bench-plain needs micromamba, conda or python3.10 on PATH")
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    stamp, wanted = folder / "installed.txt", " ".join(TOOLS + DEPENDENCIES)
    if not stamp.exists() or stamp.read_text() != wanted:
        install(python, *TOOLS, *DEPENDENCIES)
        stamp.write_text(wanted)
    return python


def fetch_package(python, work, requirement):
    folder = work / "packages" / requirement.replace("==", "-")
    if not folder.exists():
        partial = folder.with_name(folder.name + ".partial")
        install(python, "--no-deps", "--no-compile", "--upgrade", "--target", partial, requirement)
        partial.rename(folder)
    return folder


class Job:
    """One tool on one module, in a copy of its package."""

    def __init__(self, options, python, package, module, tool):
        self.options, self.python, self.package = options, python, package
        self.module, self.tool = module, tool
        self.folder = options.work / "runs" / f"{tool}-{options.seconds}s-{options.seed}" / module
        self.project = self.folder / "project"
        self.suite = self.project / "tests" / f"test_{module.replace('.', '_')}.py"

    def contained(self, *argv, timeout, env=None):
        return run_contained(
            [self.python, *argv],
            python=self.python,
            cwd=self.project,
            readable=[HERE],
            writable=[self.folder],
            env={"PYTHONPATH": self.project, "PYTHONHASHSEED": "0", **(env or {})},
            timeout=timeout,
        )

    def generate_with_tenon(self):
        options = self.options
        outcome = Tenon(self.project, self.folder)(
            *("run", self.module, "--json", "--generator", "search", "--python", self.python),
            *("--seconds", options.seconds, "--seed", options.seed, "--project-root", "."),
            expect=None,
        )
        return outcome.stdout + outcome.stderr

    def generate_with_pynguin(self):
        options = self.options
        try:
            done = self.contained(
                *("-m", "pynguin", "--project-path", self.project, "--module-name", self.module),
                *("--output-path", self.suite.parent, "--report-dir", "/tmp/report", "--no-rich"),
                *("--maximum-search-time", options.seconds, "--seed", options.seed, "-v"),
                *("--maximum-mutation-time", options.seconds),
                timeout=options.seconds + PYNGUIN_SECONDS_AFTER_SEARCH,
                env={"PYNGUIN_DANGER_AWARE": "1"},
            )
        except subprocess.TimeoutExpired:
            return "Pynguin did not finish"
        for written in self.suite.parent.glob("test_*.py"):
            written.rename(self.suite)
        return done.stdout + done.stderr

    def cached(self, name, key, make):
        path = self.folder / name
        if path.exists() and (kept := json.loads(path.read_text()))["key"] == key:
            return kept
        result = {"key": key, **make()}
        path.write_text(json.dumps(result, indent=1))
        return result

    def generate(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(self.package, self.project, ignore=shutil.ignore_patterns("tests"))
        started = time.monotonic()
        log = getattr(self, f"generate_with_{self.tool}")()
        (self.folder / "generate.log").write_text(log)
        return {"seconds": time.monotonic() - started}

    def score(self):
        """On a clean copy, since a generator may have littered or damaged its own."""
        self.folder.chmod(0o755)
        os.chown(self.folder, os.getuid(), os.getgid())
        text = self.suite.read_text() if self.suite.exists() else ""
        if not text:
            print(f"{self.tool} wrote no suite: see {self.folder}/generate.log", file=sys.stderr)
        shutil.rmtree(self.project)
        shutil.copytree(self.package, self.project, ignore=shutil.ignore_patterns("tests"))
        self.suite.parent.mkdir()
        self.suite.write_text(text)
        out = self.folder / "measured.json"
        arguments = (self.module, self.suite, self.options.mutants, out)
        done = self.contained(HERE / "plain_score.py", *arguments, timeout=3600)
        if done.returncode != 0:
            sys.exit(f"cannot score {self.tool} on {self.module}:\n{done.stderr[-2000:]}")
        return {"lines": text.count("\n"), **json.loads(out.read_text())}

    def run(self):
        version = self.options.binary_hash if self.tool == "tenon" else TOOLS[0]
        made = self.cached("generated.json", version, self.generate)
        result = {**made, **self.cached("scored.json", self.options.mutants, self.score)}
        if self.tool == "tenon" and result["failing"]:  # Pynguin keeps what its other tests earn
            result.update(covered_branches=0, killed=0)
        print(f"{self.tool} {self.module}: {' '.join(cells(result))}", file=sys.stderr, flush=True)
        return result


def percent(part, whole):
    return 100 * part / whole if whole else 0.0


def figures(result):
    return [
        percent(result["covered_branches"], result["branches"]),
        percent(result["killed"], result["mutants"]),
        percent(result["killed"], result["reached"]),
        result["tests"],
        result["lines"],
        result["seconds"],
    ]


def cells(result):
    return [f"{figure:.0f}" for figure in figures(result)]


def print_table(modules, tools, results):
    headings = ["branches %", "mutants %", "on covered lines %", "tests", "lines", "seconds"]
    print(f"Each cell: {' / '.join(tools)}\n")
    print("| module |", " | ".join(headings), "|")
    print("|---" * (len(headings) + 1) + "|")
    for module in modules:
        columns = zip(*(cells(results[tool, module]) for tool in tools))
        print(f"| {module} |", " | ".join(map(" / ".join, columns)), "|")
    means = [
        [f"{statistics.mean(c):.1f}" for c in zip(*(figures(results[tool, m]) for m in modules))]
        for tool in tools
    ]
    print("| **mean** |", " | ".join(map(" / ".join, zip(*means))), "|")


def main():
    options = parse_arguments()
    options.binary_hash = hashlib.sha256(BINARY.read_bytes()).hexdigest()
    python = make_environment(options.work)
    rows = [line.split("\t") for line in (HERE / "plain_modules.tsv").read_text().splitlines()]
    rows = [row for row in rows if re.search(options.only, row[1])]
    if not rows:
        sys.exit(f"no module matches {options.only}")
    tools = options.tools.split(",")
    jobs = [
        Job(options, python, fetch_package(python, options.work, requirement), module, tool)
        for requirement, module in rows
        for tool in tools
    ]

    # Pynguin searches on one core, so each job gets one, whichever the tool.
    done = map_on_one_core_each(Job.run, jobs, options.jobs)
    results = {(job.tool, job.module): result for job, result in zip(jobs, done)}
    print_table([module for _, module in rows], tools, results)


if __name__ == "__main__":
    main()
