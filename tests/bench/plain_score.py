"""Scores one suite, inside plain.py's sandbox: plain_score.py MODULE SUITE MUTANTS OUT.

The mutants are mutmut's. Each is written over the module in this copy of the package, and the
suite then runs in a fork that has not yet imported it.
"""

import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
from libcst.metadata import MetadataWrapper, PositionProvider
from mutmut.mutation.file_mutation import create_mutations, deep_replace

OPTIONS = ["-q", "-p", "no:cacheprovider", "-c", os.devnull, "--rootdir", "."]
SUITE_SECONDS = 300


def measure(source, suite):
    """A cold pytest under coverage.py: the file's report, and the tests that pass and fail."""
    with tempfile.TemporaryDirectory() as folder:
        coverage = [sys.executable, "-m", "coverage"]
        common = [f"--data-file={folder}/data", f"--rcfile={os.devnull}"]
        tests = ["-m", "pytest", *OPTIONS, f"--junitxml={folder}/junit.xml", suite]
        run = [*coverage, "run", *common, "--branch", f"--include={source}", *tests]
        subprocess.run(["timeout", str(SUITE_SECONDS), *run])
        subprocess.run([*coverage, "json", *common, "-o", f"{folder}/report.json", source])
        report = json.loads(Path(folder, "report.json").read_text())["files"]
        junit = Path(folder, "junit.xml")
        cases = list(ElementTree.parse(junit).iter("testcase")) if junit.exists() else []
    failing = {
        case.get("name") for case in cases if any(n.tag in ("failure", "error") for n in case)
    }
    return next(iter(report.values())), len(cases), failing


def sample_mutants(source, count):
    """The same (line, text) pairs for every tool."""
    Path("setup.cfg").write_text(f"[mutmut]\nsource_paths = {source}\n")
    tree, mutations, *_ = create_mutations(str(source), source.read_text())
    places = MetadataWrapper(tree, unsafe_skip_copy=True).resolve(PositionProvider)
    mutations = [m for m in mutations if m.contained_by_top_level_function]
    random.Random(0).shuffle(mutations)
    for mutation in mutations[:count]:
        line = places[mutation.original_node].start.line
        yield line, lambda m=mutation: deep_replace(tree, m.original_node, m.mutated_node).code


class Without:
    def __init__(self, names):
        self.names = names

    def pytest_collection_modifyitems(self, items):
        items[:] = [item for item in items if item.name not in self.names]


def passes(suite, failing, seconds):
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        options = [*OPTIONS, "-x", "--tb=no", "--assert=plain", suite]
        os._exit(pytest.main(options, plugins=[Without(failing)]))
    finally:
        os._exit(1)


def main(module, suite, count, out):
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    source = Path(module.replace(".", "/") + ".py")
    report, tests, failing = measure(source, suite)
    covered = set(report["executed_lines"])
    statements = sorted(covered | {*report["missing_lines"], *report["excluded_lines"]})
    mutants = list(sample_mutants(source, int(count)))
    reached = [text for line, text in mutants if max(s for s in statements if s <= line) in covered]

    killed = 0
    original, started = source.read_bytes(), time.monotonic()
    if reached and passes(suite, failing, SUITE_SECONDS):
        limit = 3 + 5 * (time.monotonic() - started)
        for text in reached:
            source.write_text(text())
            killed += not passes(suite, failing, limit)
        source.write_bytes(original)
    result = {
        "branches": report["summary"]["num_branches"],
        "covered_branches": report["summary"]["covered_branches"],
        "tests": tests,
        "failing": len(failing),
        "mutants": len(mutants),
        "reached": len(reached),
        "killed": killed,
    }
    Path(out).write_text(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
