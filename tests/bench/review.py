"""How the suites of the 30 fresh modules would fare in review: the share of tests that draw no
mechanical objection, their length, and whether they pass under another seed.

The warning in fresh.py holds here too. To see what an objection is about, give other modules
with --modules.
"""

import argparse
import ast
import collections
import json
import random
import re
import sys
from pathlib import Path

import fresh
import objections
import suites

COLUMNS = {
    "functions": ("test functions", ".0f"),
    "clean": ("with no objection", ".0f"),
    "other_functions": ("the other's", ".0f"),
    "other_clean": ("with no objection", ".0f"),
    "lines": ("lines", ".0f"),
    "other_lines": ("the other's", ".0f"),
    "branches": ("branches %", ".1f"),
}


def judge(job):
    result = job.result()
    if not job.suite.exists():
        return result, {}
    fresh.judge_calls(job, result)
    failures = json.loads((job.folder / "typed_calls.json").read_text())["failures"]
    ill_typed = {failure["test"].split("[")[0] for failure in failures}
    return result, objections.objections(job.suite.read_text(), ill_typed)


def passes_reseeded(job):
    text = job.suite.read_text() if job.suite.exists() else ""
    if "seed(0)" not in text:
        return bool(text)
    (job.folder / "reseeded.py").write_text(text.replace("seed(0)", "seed(977)"))
    done = job.contained("-m", "pytest", "-q", "-p", "no:cacheprovider", "reseeded.py")
    return done.returncode == 0


def print_sample(jobs, count, seed):
    tests = [
        (job.module, "\n".join(text.split("\n")[first - 1 : test.end_lineno]))
        for job in jobs
        if job.suite.exists()
        for text in [job.suite.read_text()]
        for test in objections.tests_of(text)
        for first in [min(n.lineno for n in ast.walk(test) if hasattr(n, "lineno"))]
    ]
    for module, source in sorted(random.Random(seed).sample(tests, min(count, len(tests)))):
        print(f"\n# {module}\n{source}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    suites.add_arguments(parser, "fresh")
    parser.add_argument("--modules", help="a file like fresh_modules.tsv, in its place")
    parser.add_argument("--sample", type=int, default=0, help="print so many tests, for a reader")
    options = parser.parse_args()
    path = fresh.HERE / "fresh_modules.tsv" if not options.modules else Path(options.modules)
    listed = [line.split("\t") for line in path.read_text().splitlines()]
    python = fresh.make_environment(options.work, {requirement for requirement, _ in listed})
    rows, jobs, counts = [], [], collections.Counter()
    for module in (module for _, module in listed if re.search(options.only, module)):
        jobs.append(suites.Job(options, options.work, python, module, options.tenon))
        result, found = judge(jobs[-1])
        counts.update(reason for reasons in found.values() for reason in reasons)
        row = {"module": module, **result, "reseeded": passes_reseeded(jobs[-1])}
        row.update(functions=len(found), clean=sum(not reasons for reasons in found.values()))
        if options.against:
            other, theirs = judge(
                suites.Job(options, options.work, python, module, options.against)
            )
            row.update(other_lines=other["lines"], other_functions=len(theirs))
            row["other_clean"] = sum(not reasons for reasons in theirs.values())
        print(suites.format_row(row, COLUMNS), file=sys.stderr, flush=True)
        if options.modules:
            print({name: sorted(why) for name, why in found.items() if why}, file=sys.stderr)
        rows.append(row)
    if not rows:
        sys.exit(f"no module matches {options.only}")
    suites.print_table("review", rows, COLUMNS)
    total = {column: sum(row.get(column) or 0 for row in rows) for column in (*COLUMNS, "reseeded")}
    print(f"{total['clean']} of {total['functions']} tests draw no objection;", dict(counts))
    print(f"{total['reseeded']} of {len(rows)} suites pass under another seed")
    if options.against:
        print(f"the other: {total['other_clean']} of {total['other_functions']}")
        print(f"{total['lines']} lines against {total['other_lines']}")
    print_sample(jobs, options.sample, options.seed)


if __name__ == "__main__":
    main()
