"""Which tests of a suite kill cosmic-ray's mutants of an installed module.

Run as a script, it is the part inside the sandbox. Each trial is a fork in which the module's
functions have the mutant's code, so a large library is imported once.
"""

import gc
import importlib
import json
import os
import signal
import subprocess
import sys
import types
from pathlib import Path

HERE = Path(__file__).parent
COSMIC_RAY = "cosmic-ray==8.7.0"
SUITE_SECONDS = 60
LIST_MUTANTS = """
import json, random, sys
from cosmic_ray import plugins
from cosmic_ray.mutating import mutate_code
from compare_mutants import sites
source, lines, chance = open(sys.argv[1]).read(), json.loads(sys.argv[2]), random.Random(1)
places = {}
for start, name, occurrence in sites(source):
    if start[0] in lines:
        places.setdefault(start, []).append((name, occurrence))
chosen = chance.sample(sorted(places), min(len(places), int(sys.argv[3])))
picked = [(start[0], *chance.choice(places[start])) for start in chosen]
json.dump([[line, mutate_code(source, plugins.get_operator(name)(), occurrence)]
           for line, name, occurrence in picked], sys.stdout)
"""


class Outcomes:
    def __init__(self, file, only):
        self.file, self.only, self.lines, self.failed = file, only, {}, []

    def pytest_collection_modifyitems(self, items):
        items[:] = [item for item in items if self.only is None or item.name in self.only]

    def pytest_runtest_setup(self, item):
        lines = self.lines.setdefault(item.name, [])

        def trace(frame, event, argument):
            if frame.f_code.co_filename != self.file:
                return None
            if event == "line" and frame.f_lineno not in lines:
                lines.append(frame.f_lineno)
            return trace

        sys.settrace(trace if self.only is None else None)

    def pytest_runtest_logreport(self, report):
        if report.failed:
            self.failed.append(report.nodeid.partition("::")[2])


def codes_in(code):
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from codes_in(constant)


def run_suite(module, functions, suite, mutant=None, only=None):
    """The lines of each test, and the tests that fail; a hang or a crash fails them all."""
    import pytest

    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            signal.alarm(SUITE_SECONDS if only is None else 5 + len(only) // 4)
            codes = codes_in(compile(mutant or "", module.__file__, "exec"))
            by_place = {(c.co_firstlineno, c.co_name, c.co_freevars): c for c in codes}
            for function in functions:
                old = function.__code__
                place = (old.co_firstlineno, old.co_name, old.co_freevars)
                function.__code__ = by_place.get(place, old)
            outcomes = Outcomes(module.__file__, only)
            options = ["-q", "-p", "no:cacheprovider", "-c", os.devnull, "--rootdir", "."]
            pytest.main([*options, "--tb=no", "--assert=plain", suite], plugins=[outcomes])
            with open(writing, "w") as pipe:
                json.dump([outcomes.lines, outcomes.failed], pipe)
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading) as pipe:
        told = pipe.read()
    os.waitpid(child, 0)
    return json.loads(told) if told else ({}, only or [])


def inside(name, *suites):
    module = importlib.import_module(name)
    if name.startswith("torch.optim"):  # which an optimizer would import in every fork
        importlib.import_module("torch._dynamo")
    functions = [
        each
        for each in gc.get_objects()
        if type(each) is types.FunctionType and each.__code__.co_filename == module.__file__
    ]
    plain = [run_suite(module, [], suite) for suite in suites]
    result = {
        "file": module.__file__,
        "lines": sorted({n for t in plain[0][0].values() for n in t}),
    }
    result["killers"] = [
        [
            run_suite(module, functions, suite, text, only)[1] if only else []
            for suite, (lines, failed) in zip(suites, plain)
            for only in [[test for test in lines if line in lines[test] and test not in failed]]
        ]
        for line, text in json.loads(Path("mutants.json").read_text())
    ]
    Path("kills.json").write_text(json.dumps(result))


def killers(tools, python, folder, module, suites, count):
    """For each mutant on a line that the first suite runs: its line, and each suite's killers."""
    from contained import run_contained

    def ask(mutants):
        (folder / "mutants.json").write_text(mutants)
        where = {"python": python, "cwd": folder, "writable": [folder], "readable": [HERE]}
        argv = [python, HERE / "kills.py", module, *suites]
        done = run_contained(argv, timeout=None, memory=4 << 30, **where)
        if done.returncode:
            sys.exit(done.stderr[-2000:])
        return json.loads((folder / "kills.json").read_text())

    reached = ask("[]")
    argv = [tools, "-Bc", LIST_MUTANTS, reached["file"], json.dumps(reached["lines"]), str(count)]
    mutants = subprocess.check_output(argv, text=True, cwd=HERE)
    return [(line, by) for (line, _), by in zip(json.loads(mutants), ask(mutants)["killers"])]


if __name__ == "__main__":
    inside(*sys.argv[1:])
