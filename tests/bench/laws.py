"""What `tenon check` finds: planted mistakes, known bugs, and a sweep of released packages.

The lists only name targets and score the outcome. Each target's result is kept in the work folder
until the settings change or --again is given, so a run that is stopped goes on where it was.
"""

import argparse
import ast
import csv
import json
import random
import re
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from contained import environment_python
from program import BINARY, Tenon

HERE = Path(__file__).resolve().parent
MISTAKE = re.compile(r"^( *).*?  # mistake: (.*)$", re.MULTILINE)
# Environments: what conda installs, then what pip adds.
PACKAGES = {
    "numerical": (
        ["python=3.12", "numpy=2.5", "scipy", "pytest", "coverage"],
        "transforms3d==0.4.2 sympy==1.14.0 humanize pyquaternion pytransform3d pymap3d haversine "
        "scikit-learn scikit-image statsmodels PyWavelets uncertainties boltons more-itertools",
    ),
    "torch": (
        [
            "python=3.12",
            "pytorch-cpu=2.10",
            "numpy",
            "scipy",
            "setuptools<81",
            "pytest",
            "coverage",
        ],
        "--no-deps kornia==0.8.1 kornia_rs torchmetrics==1.0.3 lightning-utilities packaging",
    ),
}
TORCH_USERS = ("torch", "kornia", "torchmetrics")


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", default="planted,marked,bugs,first", help="also: sweep")
    parser.add_argument("--work", type=Path, default=BINARY.parent / "bench" / "laws")
    parser.add_argument("--only", default="", help="a regular expression on targets")
    parser.add_argument("--again", action="store_true", help="ignore the results that are kept")
    parser.add_argument("--minutes", type=float, default=60, help="start nothing new after this")
    parser.add_argument("--max-calls", type=int, help="a budget in calls, for a busy machine")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    options.work = options.work.absolute()
    options.deadline = time.monotonic() + 60 * options.minutes
    return options


def rows_of(path):
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def python_for(module, options):
    name = "torch" if module.startswith(TORCH_USERS) else "numerical"
    folder = options.work / "envs" / name
    if not (folder / "ready").exists():
        conda, pip = PACKAGES[name]
        manager = shutil.which("micromamba") or "conda"
        subprocess.run(
            [manager, "create", "-qy", "-c", "conda-forge", "-p", folder, "pip", *conda], check=True
        )
        subprocess.run(
            [folder / "bin/python", "-m", "pip", "install", "-q", *pip.split()], check=True
        )
        (folder / "ready").touch()
    return folder / "bin" / "python"


def check(options, part, target, seconds, python, source=None):
    """The findings and the table of one target; None if it is left for a later run."""
    project = options.work / part / re.sub(r"\W", "_", target)
    budget = ["--max-calls", options.max_calls] if options.max_calls else ["--seconds", seconds]
    settings = [*budget, "--seed", options.seed]
    kept = project / "result.json"
    result = json.loads(kept.read_text()) if kept.exists() else {}
    chosen = re.search(options.only, target)
    if result.get("settings") == settings and not (options.again and chosen):
        return result
    if not chosen or time.monotonic() > options.deadline:
        return None
    shutil.rmtree(project, ignore_errors=True)
    project.mkdir(parents=True)
    if source:
        (project / f"{target}.py").write_text(source)
    tenon, started = Tenon(project, options.work), time.monotonic()
    arguments = [target, "--json", "--table", "--python", python, "--project-root", project]
    done = tenon("check", *arguments, *settings, expect=None)
    findings = [line for line in done.jsonl if "verdict" in line]
    result = {
        "settings": settings,
        "seconds": time.monotonic() - started,
        "error": done.stderr[-400:] if done.code > 1 or done.code < 0 else None,
        "findings": findings,
        "callables": [line for line in done.jsonl if "laws" in line],
    }
    kept.write_text(json.dumps(result, indent=1))
    return result


def bugs_in(result):
    return [each for each in result["findings"] if each["verdict"] != "question"]


def library_python(source):
    library = next((name for name in ("torch", "jax") if f"import {name}" in source), "python")
    return environment_python(library)


def score_twins(options, part, twins):
    """`twins` has (module, buggy source, clean source, the callables with a mistake)."""
    found = planted = alarms = questions = 0
    for name, buggy, clean, callables in twins:
        python = library_python(clean)
        wrong = check(options, f"{part}/buggy", name, 10, python, buggy)
        right = check(options, f"{part}/clean", name, 10, python, clean)
        if not (wrong and right):
            continue
        for callable_ in callables:
            owner = f"{name}.{callable_.partition('.')[0]}"
            hits = [f for f in bugs_in(wrong) if f"{f['api']}.".startswith(owner + ".")]
            hits += [
                f
                for f in bugs_in(wrong)
                if re.search(rf"\b{callable_.partition('.')[0]}\b", f["claim"])
            ]
            planted, found = planted + 1, found + bool(hits)
            laws = ", ".join(sorted({each["law"] for each in hits}))
            print(f"{'found ' if hits else 'MISSED'} {name}.{callable_}  {laws}")
        for each in right["findings"]:
            print(f"  in the clean twin: {each['verdict']} {each['api']} {each['law']}")
        alarms += len(bugs_in(right))
        questions += len(right["findings"]) - len(bugs_in(right))
    print(
        f"{part}: {found} of {planted} found; "
        f"clean twins: {alarms} defects, {questions} questions\n"
    )


def planted(options):
    folder = HERE / "planted"
    twins = []
    for row in rows_of(folder / "planted.tsv"):
        name = row["name"]
        buggy, clean = ((folder / name / v / f"{name}.py").read_text() for v in ("buggy", "clean"))
        twins.append((name, buggy, clean, [row["callable"]]))
    score_twins(options, "planted", twins)


def marked(options):
    """In these, a line that ends in `# mistake: CODE` becomes CODE in the buggy twin."""
    twins = []
    for path in sorted((HERE / "marked").glob("*.py")):
        source = path.read_text()
        lines = [n for n, line in enumerate(source.split("\n"), 1) if MISTAKE.match(line)]
        callables = [
            node.name
            for line in lines
            for node in ast.parse(source).body
            if node.lineno <= line <= node.end_lineno
        ]
        clean = re.sub("  # mistake: .*", "", source)
        twins.append(
            (path.stem, MISTAKE.sub(r"\1\2", source), clean, list(dict.fromkeys(callables)))
        )
    score_twins(options, "marked", twins)


def bugs(options):
    """A row counts if a finding names its callable. Read them to see that it is the same bug."""
    found = tried = 0
    for row in rows_of(HERE / "law_bugs.tsv"):
        result = check(options, "bugs", row["target"], 30, python_for(row["target"], options))
        if not result:
            continue
        named = re.compile(rf"\b{re.escape(row['api'])}\b")
        hits = [
            f
            for f in result["findings"]
            if named.search(f"{f['api']} {f['claim']} {f.get('also')}")
        ]
        defects = [each for each in hits if each["verdict"] != "question"]
        tried, found = tried + 1, found + bool(defects)
        print(f"{'found ' if defects else 'MISSED'} {row['api']}: {row['law']}")
        for each in hits:
            print(
                f"         {each['verdict']} {each['law']}: {each['input']} -> {each['got']}"[:200]
            )
    print(f"bugs: {found} of {tried} found\n")


def first(options):
    """Seconds from the start of the command to its first finding."""
    project = options.work / "first"
    project.mkdir(parents=True, exist_ok=True)
    shutil.copy(HERE / "planted/conv_shapes/buggy/conv_shapes.py", project)
    times = []
    for seed in range(5):
        started = time.monotonic()
        arguments = ["conv_shapes.py", "--json", "--seed", seed, "--project-root", project]
        with Tenon(project, options.work).start("check", *arguments) as process:
            assert process.stdout.readline(), "nothing was found"
            times.append(time.monotonic() - started)
            process.terminate()
    print(f"first finding: {statistics.median(times):.2f} s, the median of five, import included\n")


def sweep(options):
    modules = (HERE / "law_sweep.txt").read_text().split()
    random.Random(0).shuffle(modules)  # so that any start of the list is a fair sample
    results = {m: check(options, "sweep", m, 10, python_for(m, options)) for m in modules}
    results = {module: result for module, result in results.items() if result}
    defects = {each["id"]: each for result in results.values() for each in bugs_in(result)}
    rows = [row for result in results.values() for row in result["callables"]]
    for each in sorted(defects.values(), key=lambda each: each["api"]):
        print(f"{each['id']} {each['law']:20} {each['api']}: {each['claim']}"[:200])
    print(
        f"sweep: {len(results)} of {len(modules)} modules, from "
        f"{len({module.partition('.')[0] for module in results})} packages, in "
        f"{sum(result['seconds'] for result in results.values()) / 60:.0f} min; "
        f"{sum(bool(result['error']) for result in results.values())} could not be checked\n"
        f"{sum(row['cases'] > 0 for row in rows)} callables had a valid call, and "
        f"{sum('unchecked' in row for row in rows)} had none\n"
        f"{len(defects)} defects and crashes, "
        f"{sum(len(result['findings']) for result in results.values()) - len(defects)} questions\n"
    )


def main():
    options = parse_arguments()
    options.work.mkdir(parents=True, exist_ok=True)
    sys.stdout.reconfigure(line_buffering=True)
    for part in options.parts.split(","):
        {"planted": planted, "marked": marked, "bugs": bugs, "first": first, "sweep": sweep}[part](
            options
        )


if __name__ == "__main__":
    main()
