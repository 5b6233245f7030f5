"""Guards that the search alone misses, with the solver and with `crosshair cover`.

A guard is the last statement of `validate` in a module of python-stdnum: a text gets there only
with the right format and checksum. Docstrings and comments are taken out, since they show valid
numbers. The modules are taken in a seeded order until the search alone has missed 20.
"""

import argparse
import ast
import contextlib
import json
import random
import re
import shutil
import subprocess
from pathlib import Path

import fresh
import suites
from contained import run_contained
from program import BINARY, Tenon

PACKAGES = {"python-stdnum==2.1", "crosshair-tool==0.0.112"}
CROSSHAIR_SECONDS = 15  # of CPU; more than a whole run of tenon takes on one guard
REPLAY = """
import importlib, sys
module = importlib.import_module(sys.argv[1])
for call in open("calls.txt").read().splitlines():
    try:
        eval(call, vars(module))
    except Exception:
        continue
    sys.exit(0)
sys.exit(1)
"""


def copy_without_examples(python, folder):
    (installed,) = python.parents[1].glob("lib/python3.??/site-packages/stdnum")
    shutil.copytree(installed, folder / "stdnum", ignore=shutil.ignore_patterns("__pycache__"))
    for path in folder.glob("stdnum/**/*.py"):
        tree = ast.parse(path.read_text())
        for node in ast.walk(tree):
            if isinstance(node, (ast.Module, ast.FunctionDef)) and ast.get_docstring(node):
                node.body = node.body[1:] or [ast.Pass()]
        path.write_text(ast.unparse(tree) + "\n")


def guard_line(path):
    """Of a `validate` that has a checksum and one way to succeed; else None."""
    for node in ast.parse(path.read_text()).body:
        if getattr(node, "name", "") == "validate" and "InvalidChecksum" in ast.unparse(node):
            returns = [each for each in ast.walk(node) if isinstance(each, ast.Return)]
            return returns[0].lineno if returns == node.body[-1:] else None
    return None


def tenon_passes(options, python, project, path, *flags):
    shutil.rmtree(project / ".tenon", ignore_errors=True)
    out = options.work.absolute() / "coverage.xml"
    out.unlink(missing_ok=True)
    Tenon(project, options.work.absolute())(
        *("run", f"{path}:validate", "--python", python, "--seconds", options.seconds, *flags),
        *("--seed", 1, "--out", "-", "--cobertura", out, "--set", "run.mutation_seconds=0"),
        *("--set", "run.laws=false"),
        expect=None,
        timeout=None,
    )
    hit = rf'<line number="{guard_line(path)}" hits="[1-9]'
    return out.exists() and bool(re.search(hit, out.read_text()))


def crosshair_passes(options, python, project, path):
    module = ".".join(path.relative_to(project).with_suffix("").parts)
    where = {"python": python, "cwd": project, "memory": 3 << 30}
    limits = [
        f"--per_condition_timeout={CROSSHAIR_SECONDS}",
        "--max_uninteresting_iterations=10000",
    ]
    argv = [python, "-m", "crosshair", "cover", *limits, f"{module}.validate"]
    with contextlib.suppress(subprocess.TimeoutExpired):
        calls = run_contained(argv, timeout=20 * CROSSHAIR_SECONDS, **where).stdout
        (project / "calls.txt").write_text(calls)
        return run_contained([python, "-c", REPLAY, module], **where).returncode == 0
    return False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=BINARY.parent / "bench" / "guards")
    parser.add_argument("--seconds", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1, help="of the modules' order")
    parser.add_argument("--guards", type=int, default=20)
    parser.add_argument("--no-crosshair", action="store_true")
    options = parser.parse_args()
    python = fresh.make_environment(options.work, PACKAGES)
    project = options.work.absolute() / "project"
    if not project.exists():
        copy_without_examples(python, project)
    store = options.work / "results.json"
    results = json.loads(store.read_text()) if store.exists() else {}

    def kept(key, measure, path, *flags):
        key = f"{key} {options.seconds} {path.relative_to(project)}"
        if key not in results:
            results[key] = measure(options, python, project, path, *flags)
            store.write_text(json.dumps(results))
        return results[key]

    paths = [path for path in sorted(project.glob("stdnum/**/*.py")) if guard_line(path)]
    random.Random(options.seed).shuffle(paths)
    build, rows, easy = suites.hash_of(BINARY), [], 0
    for path in paths:
        if len(rows) == options.guards:
            break
        if kept(f"{build} search", tenon_passes, path, "--set", "run.solver=false"):
            easy += 1
            continue
        peer = not options.no_crosshair and kept("crosshair", crosshair_passes, path)
        rows.append((kept(f"{build} solver", tenon_passes, path), peer))
        print(f"{path.relative_to(project)}: tenon {rows[-1][0]}, crosshair {peer}", flush=True)
    solved, peers = map(sum, zip(*rows))
    print(f"of {len(rows)} guards tenon passes {solved}, crosshair {peers}; {easy} more were easy")


if __name__ == "__main__":
    main()
