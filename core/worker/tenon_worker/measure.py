"""What coverage.py counts in one file, and what a stretch of execution covers of it."""

from __future__ import annotations

import ast
import contextlib
import os
import warnings
from collections.abc import Iterable, Iterator

import coverage
from coverage.python import PythonFileReporter

from . import Message

_PROJECT_OPTIONS = ("report:exclude_lines", "report:partial_branches")


def _new_coverage(include: list[str]) -> coverage.Coverage:
    measurer = coverage.Coverage(data_file=None, config_file=False, branch=True, include=include)
    measurer.set_option("run:disable_warnings", ["no-data-collected", "already-imported"])
    return measurer


def _adopt_exclusions(measurer: coverage.Coverage, project: str) -> None:
    """Leave out the lines that the project's own reports leave out."""
    here = os.getcwd()
    with contextlib.suppress(OSError, coverage.CoverageException), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        os.chdir(project)
        theirs = coverage.Coverage(data_file=None)
        for option in _PROJECT_OPTIONS:
            measurer.set_option(option, theirs.get_option(option))
    os.chdir(here)


def _functions(node: ast.AST, prefix: str) -> Iterator[Message]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef)):
            yield {
                "name": prefix + child.name,
                "first_line": min([child.lineno, *(d.lineno for d in child.decorator_list)]),
                "body_line": child.body[0].lineno,
                "last_line": child.end_lineno,
            }
        if isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            yield from _functions(child, f"{prefix}{child.name}.")
        elif not isinstance(child, ast.expr):
            yield from _functions(child, prefix)


class CodeMap:
    """The statements and branches of a file."""

    def __init__(self, path: str, project: str | None) -> None:
        measurer = _new_coverage([])
        if project:
            _adopt_exclusions(measurer, project)
        self._reporter = reporter = PythonFileReporter(path, measurer)
        self.lines: set[int] = set(reporter.lines())
        excluded, exits = reporter.excluded_lines(), reporter.exit_counts()
        self.branches: set[tuple[int, int]] = {
            (start, end)
            for start, end in reporter.arcs()
            if exits.get(start, 0) > 1 and end not in excluded
        }
        exempt = reporter.no_branch_lines()
        self._never_missed = {branch for branch in self.branches if branch[0] in exempt}

    def describe(self, tree: ast.Module) -> Message:
        return {
            "lines": sorted(self.lines),
            "branches": sorted(self.branches),
            "functions": list(_functions(tree, "")),
        }

    def statement_of(self, line: int) -> int:
        return int(min(self._reporter.translate_lines([line])))

    def covered(self, arcs: list[tuple[int, int]], *, whole_run: bool = False) -> Message:
        lines = self._reporter.translate_lines({line for arc in arcs for line in arc if line > 0})
        branches = self._reporter.translate_arcs(arcs) & self.branches
        return {
            "lines": sorted(lines & self.lines),
            "branches": sorted(branches | self._never_missed if whole_run else branches),
        }


class _Arcs:
    """Stands where coverage.py's database would, which costs milliseconds for each test."""

    def __init__(self) -> None:
        self.taken: list[tuple[int, int]] = []

    def add_arcs(self, by_file: dict[str, Iterable[tuple[int, int]]]) -> None:
        for arcs in by_file.values():
            self.taken.extend(arcs)

    def add_file_tracers(self, tracers: object) -> None:
        pass


class Tracer:
    """Traces one file from now on, and hands its arcs over a stretch at a time."""

    def __init__(self, path: str) -> None:
        # The other core reports each arc only the first time.
        os.environ["COVERAGE_CORE"] = "ctrace"
        pattern = "".join("?" if c in "[]*" else c for c in os.path.realpath(path))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self._coverage = _new_coverage([pattern])
            self._coverage.start()

    def take(self) -> list[tuple[int, int]]:
        """The arcs since the last call."""
        collector = self._coverage._collector
        collector.covdata = arcs = _Arcs()
        collector.flush_data()
        return arcs.taken

    def stop(self) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self._coverage.stop()
