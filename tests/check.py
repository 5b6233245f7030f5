"""Every check of CI, in the order that keeps two cores busy. `./quickstart test` runs this.

Name steps to run only those: python tests/check.py clang-tidy unit
"""

import os
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

from support import layers

SOURCE = Path(__file__).resolve().parents[1]
BUILD = SOURCE / "build"
CORES = len(os.sched_getaffinity(0))
ENVIRONMENTS = ("python", "torch", "jax", "docstrings", "solver")
PYTHONS = {"oldest": "3.9", "newest": "3.15"}
FUZZ_RUNS = 5000
LOG_TAIL = 20_000


def run(*argv, cwd=SOURCE, show=False):
    """Whether it succeeded. What it printed is shown only if it did not."""
    output = {} if show else {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(
        [str(word) for word in argv], cwd=cwd, stdin=subprocess.DEVNULL, errors="replace", **output
    )
    if done.returncode != 0 and not show:
        print(done.stdout[-LOG_TAIL:])
    return done.returncode == 0


def one(ok):
    return (1, 0) if ok else (0, 1)


def sources(pattern, folders=("core", "tui", "tests")):
    return sorted(path for folder in folders for path in (SOURCE / folder).rglob(pattern))


def environments():
    return one(run(BUILD / "tenon", "env", "create", *ENVIRONMENTS))


def pythons():
    """The ends of the range that the worker runs on, in build/pythons."""
    if not (conda := shutil.which("micromamba") or shutil.which("conda")):
        print("the oldest and the newest Python come from conda-forge: install micromamba")
        return one(False)
    for name, version in PYTHONS.items():
        prefix = BUILD / "pythons" / name
        if (prefix / f"lib/python{version}/site-packages/pytest").exists():
            continue
        shutil.rmtree(prefix, ignore_errors=True)
        source = ("--override-channels", "-c", "conda-forge")
        if not run(
            conda, "create", "-qy", "-p", prefix, *source, f"python={version}", "pytest", "coverage"
        ):
            return one(False)
    return one(True)


def clang_format():
    return one(run("clang-format", "--dry-run", "--Werror", *sources("*.[ch]")))


def clang_tidy():
    flags = subprocess.check_output(["make", "-s", "print-flags"], cwd=BUILD, text=True)
    with ThreadPoolExecutor(CORES) as pool:
        verdicts = pool.map(
            lambda path: run("clang-tidy", "--quiet", path, "--", *flags.splitlines(), cwd=BUILD),
            sources("*.c"),
        )
        return one(all(list(verdicts)))


def shellcheck():
    scripts = sources("*.sh", ("build-aux", "core", "docs", "tests"))
    return one(run("shellcheck", "quickstart", ".ci/run", *scripts))


def ruff():
    return one(run("ruff", "check", "--no-cache") & run("ruff", "format", "--no-cache", "--check"))


def mypy():
    return one(run("mypy", "--cache-dir", BUILD / "mypy"))


def includes():
    violations = layers.violations(SOURCE)
    print(*violations, sep="\n", end="\n" if violations else "")
    return one(not violations)


def unit_tests(folder, target):
    for old in folder.glob("tests/unit/*.log"):
        old.unlink()
    ok = run("make", "-s", f"-j{CORES}", "V=0", "VERBOSE=1", target, cwd=BUILD)
    return cmocka_counts(
        ok, *(log.read_text(errors="replace") for log in folder.glob("tests/unit/*.log"))
    )


def cmocka_counts(ok, *outputs):
    logs = "".join(outputs)
    passed = sum(map(int, re.findall(r"^\[  PASSED  \] (\d+) test", logs, re.M)))
    failed = sum(map(int, re.findall(r"^\[  FAILED  \] (?:\S+: )?(\d+) test", logs, re.M)))
    return passed, max(failed, not ok or not passed)


def unit():
    return unit_tests(BUILD, "check")


def sanitized():
    return unit_tests(BUILD / "sanitized", "check-sanitized")


def search():
    """The unit tests that need a real worker, under the sanitizers."""
    program = "tests/unit/test_search"
    if not run("make", "-s", "V=0", program, cwd=BUILD / "sanitized"):
        return one(False)
    done = subprocess.run(
        BUILD / "sanitized" / program,
        env={**os.environ, "TENON_PYTHON": sys.executable},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )
    if done.returncode != 0:
        print(done.stdout[-LOG_TAIL:])
    return cmocka_counts(done.returncode == 0, done.stdout)


def fuzz():
    limit = f"FUZZ_FLAGS=-runs={FUZZ_RUNS} -seed=1 -max_total_time=2"
    ok = run("make", "-s", f"-j{CORES}", "V=0", "fuzz", limit, cwd=BUILD)
    return (len(sources("fuzz_*.c")), 0) if ok else (0, 1)


def end_to_end():
    report = BUILD / "e2e.xml"
    report.unlink(missing_ok=True)
    # One more than the cores, since many tests wait: for a disk, a deadline or Slurm.
    workers = ("-n", min(CORES + 1, 6), "--dist", "worksteal")
    ok = run("pytest", "-q", "--durations=15", f"--junitxml={report}", *workers, show=True)
    cases = ElementTree.parse(report).findall(".//testcase") if report.exists() else []
    # A skip counts as a failure: whatever a test needs, the set-up must provide.
    failed = sum(
        any(part.tag in ("failure", "error", "skipped") for part in case) for case in cases
    )
    return len(cases) - failed, max(failed, not ok)


DOWNLOADS = (environments, pythons)
# These keep a core busy while the downloads wait, and then fill the gaps of the end-to-end tests.
BESIDE = (sanitized, unit, clang_format, shellcheck, ruff, mypy, includes, fuzz, clang_tidy, search)


def name_of(step):
    return step.__name__.replace("_", "-")


def timed(step):
    start = time.monotonic()
    passed, failed = step()
    verdict = f"FAILED ({failed})" if failed else f"ok ({passed})"
    print(f"{name_of(step)}: {verdict} in {time.monotonic() - start:.0f} s")
    return passed, failed


def main(names):
    sys.stdout.reconfigure(line_buffering=True)
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    steps = {name_of(step): step for step in (*DOWNLOADS, *BESIDE, end_to_end)}
    if unknown := set(names) - set(steps):
        sys.exit(f"no step {', '.join(unknown)}; there are: {', '.join(steps)}")
    if names:
        counts = [timed(steps[name]) for name in names]
    else:
        with ThreadPoolExecutor(1) as background:
            beside = {step: background.submit(timed, step) for step in BESIDE}
            counts = list(map(timed, DOWNLOADS))
            beside[sanitized].result()  # the end-to-end tests run that build too
            counts += [timed(end_to_end), *(step.result() for step in beside.values())]
    passed, failed = map(sum, zip(*counts))
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
