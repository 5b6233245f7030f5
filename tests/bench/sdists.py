"""tenon on one module of each of ten PyPI source packages, as they unpack: where the suite goes,
whether plain pytest passes it, and what ruff says of it. Suites run contained.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from contained import environment_python, run_contained
from program import BINARY, Tenon

MODULES = {
    "inflection==0.6.1": "inflection/__init__.py",
    "humanize==4.17.0": "src/humanize/number.py",
    "toolz==1.2.0": "toolz/dicttoolz.py",
    "cachetools==8.0.5": "src/cachetools/keys.py",
    "itsdangerous==2.2.0": "src/itsdangerous/signer.py",
    "shortuuid==1.0.13": "shortuuid/main.py",
    "transforms3d==0.4.2": "transforms3d/quaternions.py",
    "more-itertools==11.2.1": "more_itertools/recipes.py",
    "boltons==26.2.0": "boltons/mathutils.py",
    "natsort==8.4.0": "natsort/utils.py",
}
TOOLS = BINARY.parent / "tools" / "bin"


def unpack(requirement, work):
    name = requirement.replace("-", "_").replace("==", "-")
    archive = work / f"{name}.tar.gz"
    if not archive.exists():
        only_source = ("--no-deps", "--no-binary", requirement.partition("==")[0])
        download = [TOOLS / "pip", "download", "-q", "-d", work, *only_source, requirement]
        subprocess.run(download, check=True)
    shutil.rmtree(work / name, ignore_errors=True)
    with tarfile.open(archive) as source:
        source.extractall(work, filter="data")
    return work / name


def measure(requirement, module, options):
    project = unpack(requirement, options.work)
    python = environment_python("python")
    tenon = Tenon(project, options.work)
    tenon.env["PATH"] = f"{TOOLS}:{tenon.env['PATH']}"
    budget = ("--max-calls", options.max_calls, "--set", "run.mutation_seconds=0", "--seed", 1)
    outcome = tenon("run", module, "--json", "--python", python, *budget, expect=None)
    suite = outcome.json.get("test_file") if outcome.stdout else None
    if not suite:
        print(f"{requirement}: no suite\n{outcome.stderr}", file=sys.stderr)
        return False
    pytest = [python.parent / "pytest", "-q", "-p", "no:cacheprovider", suite]
    ran = run_contained(pytest, python=python, cwd=project)
    rules = ("--isolated", "--no-cache", "--extend-select", "PT", "--output-format", "concise")
    lint = subprocess.run(
        [TOOLS / "ruff", "check", "-q", *rules, suite], cwd=project, capture_output=True, text=True
    )
    verdict = (ran.stdout + ran.stderr).strip().rpartition("\n")[2]
    print(f"| {requirement} | {Path(suite).relative_to(project)} | {verdict} |", end=" ")
    print(len(lint.stdout.splitlines()), "|", flush=True)
    print(lint.stdout, ran.stdout if ran.returncode else "", sep="", end="", file=sys.stderr)
    return ran.returncode == 0 and lint.returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=BINARY.parent / "bench" / "sdists")
    parser.add_argument("--only", default="", help="a regular expression on package names")
    parser.add_argument("--max-calls", type=int, default=1500)
    options = parser.parse_args()
    options.work = options.work.absolute()
    options.work.mkdir(parents=True, exist_ok=True)
    print("| package | suite | plain pytest | ruff's complaints |\n|---|---|---|---|")
    good = [measure(*row, options) for row in MODULES.items() if re.search(options.only, row[0])]
    print(f"\n{sum(good)} of {len(good)} pass pytest and ruff")
    sys.exit(not all(good))


if __name__ == "__main__":
    main()
