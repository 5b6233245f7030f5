"""`tenon compare` on edits by others: mutants, refactorings and releases; and on rewrites.

Each result is kept in the work folder, and is made again only when tenon's binary changes. All code
under test runs contained.
"""

import argparse
import contextlib
import hashlib
import json
import re
import shutil
import statistics
import subprocess
import sys
import tarfile
import time
from pathlib import Path
from typing import NamedTuple

import compare_rewrites
from contained import environment_python, run_contained
from engine_driver import Engine
from program import BINARY, Tenon

HERE = Path(__file__).resolve().parent
TOOLS = ["cosmic-ray==8.7.0", "crosshair-tool==0.0.112", "python-minifier==3.4.0", "ruff==0.17.8"]
REFACTORINGS = "SIM,C4,RET,PERF,FURB,PIE,PLR,UP,FLY,RSE"
PARTS = ("mutants", "crosshair", "same", "releases", "rewrites", "speed")


class Package(NamedTuple):
    name: str
    before: str
    version: str
    file: str
    tests: str
    environment: str = "python"
    annotated: bool = False
    is_wheel: bool = False  # it has no source archive, and its wheel holds its tests

    @property
    def module(self):
        return (
            self.file.removeprefix("src/")
            .removesuffix(".py")
            .removesuffix("/__init__")
            .replace("/", ".")
        )


PACKAGES = [
    Package(
        "inflection",
        "0.4.0",
        "0.5.1",
        "inflection/__init__.py",
        "test_inflection.py",
        annotated=True,
    ),
    Package(
        "humanize",
        "4.12.3",
        "4.13.0",
        "src/humanize/number.py",
        "tests/test_number.py",
        annotated=True,
    ),
    Package("toolz", "0.12.1", "1.0.0", "toolz/itertoolz.py", "toolz/tests/test_itertoolz.py"),
    Package(
        "more-itertools", "10.7.0", "10.8.0", "more_itertools/recipes.py", "tests/test_recipes.py"
    ),
    Package(
        "numpy-financial",
        "0.2.0",
        "1.0.0",
        "numpy_financial/_financial.py",
        "numpy_financial/tests",
    ),
    Package("entmax", "1.2", "1.3", "entmax/activations.py", "entmax", "torch", is_wheel=True),
]


class Bench:
    def __init__(self, options):
        self.options, self.work = options, options.work.absolute()
        self.binary = hashlib.sha256(BINARY.read_bytes()).hexdigest()[:12]
        self.packages = [p for p in PACKAGES if re.search(options.only, p.name)]
        self.tools = self.work / "tools" / "bin"
        (self.work / "home").mkdir(parents=True, exist_ok=True)
        if not (self.tools / "crosshair").exists():
            subprocess.run([sys.executable, "-m", "venv", self.tools.parent], check=True)
            subprocess.run([self.tools / "pip", "install", "--quiet", *TOOLS], check=True)

    def kept(self, name, make, of_tenon=True):
        path = self.work / "results" / (self.binary if of_tenon else "others") / f"{name}.json"
        if not path.exists():
            text = json.dumps(make(), indent=1)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return json.loads(path.read_text())

    def release(self, package, version):
        folder = self.work / "releases" / f"{package.name}-{version}"
        if not folder.exists():
            partial = folder.with_name(f"{folder.name}.partial")
            form = "--only-binary" if package.is_wheel else "--no-binary"
            download = [self.tools / "pip", "download", "--quiet", "--no-deps", "-d", partial]
            subprocess.run(
                [*download, form, package.name, f"{package.name}=={version}"], check=True
            )
            if package.is_wheel:
                shutil.unpack_archive(next(partial.glob("*.whl")), partial / "unpacked", "zip")
            else:
                with tarfile.open(next(partial.glob("*.tar.gz"))) as archive:
                    archive.extractall(partial, filter="data")
            next(path for path in partial.iterdir() if path.is_dir()).rename(folder)
            shutil.rmtree(partial)
        return folder

    def repository(self, committed=None):
        folder = self.work / "project"
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(committed, folder) if committed else folder.mkdir()
        return folder

    def compare(self, folder, environment, *args):
        started = time.perf_counter()
        done = Tenon(folder, self.work / "home")(
            "compare", "--json", "--python", environment_python(environment), *args, expect=None
        )
        assert done.code in (0, 1), done.stderr
        return {"rows": done.jsonl, "seconds": time.perf_counter() - started}

    def edited(self, package, source, *args):
        folder = commit(self.repository(self.release(package, package.version)))
        (folder / package.file).write_text(source)
        return self.compare(folder, package.environment, *args)

    def tests_pass(self, package, source, function):
        """None if no test is named after the function."""
        folder = self.repository(self.release(package, package.version))
        if source:
            (folder / package.file).write_text(source)
        python = environment_python(package.environment)
        names = f"{function} or {function.replace('_', '')}"
        argv = [python, "-m", "pytest", "-xq", "-c", "/dev/null", "-p", "no:cacheprovider"]
        with contextlib.suppress(subprocess.TimeoutExpired):
            done = run_contained(
                [*argv, "--rootdir=.", package.tests, "-k", names],
                python=python,
                cwd=folder,
                env={"PYTHONPATH": f"{folder}:{folder}/src"},
                timeout=60 if package.environment == "torch" else 10,
            )
            return {0: True, 1: False}.get(done.returncode)
        return None

    def known_mutants(self, package):
        """Those that fail a test of the package's own."""
        wanted = -(-self.options.mutants // len(PACKAGES))
        path = self.release(package, package.version) / package.file
        argv = [self.tools / "python", HERE / "compare_mutants.py", path, "120", "1"]
        listed = self.kept(
            f"{package.name}-mutants",
            lambda: subprocess.check_output(argv, text=True).splitlines(),
            False,
        )
        for number, mutant in enumerate(map(json.loads, listed)):
            function, name = mutant["function"], f"{package.name}-{number}"
            tested = self.kept(
                f"{package.name}-{function}",
                lambda f=function: self.tests_pass(package, None, f),
                False,
            )
            if (
                wanted
                and tested
                and self.kept(
                    name,
                    lambda m=mutant: self.tests_pass(package, m["source"], m["function"]),
                    False,
                )
                is False
            ):
                wanted -= 1
                yield name, mutant
            if not wanted:
                return

    def shows(self, package, name, mutant):
        target = f"{package.file}:{mutant['function']}"
        found = self.kept(
            f"mutant-{name}",
            lambda: self.edited(package, mutant["source"], target, "--seconds", "10"),
        )
        return any(row["verdict"] == "changed" for row in found["rows"]), found

    def mutants(self):
        results = []
        for package in self.packages:
            for name, mutant in self.known_mutants(package):
                shown, found = self.shows(package, name, mutant)
                results.append(shown)
                if not shown:
                    verdicts = [row["verdict"] for row in found["rows"]]
                    print(
                        "missed",
                        name,
                        mutant["function"],
                        mutant["line"],
                        mutant["operator"],
                        verdicts,
                    )
        print(f"mutants: {sum(results)} of {len(results)} shown")

    def crosshair_shows(self, package, mutant):
        folder, top = self.repository(), package.module.partition(".")[0]
        inner = package.file.removeprefix("src/").partition("/")[2]
        code = self.release(package, package.version) / package.file.removesuffix(inner)
        for name in (top, "mutated"):
            shutil.copytree(code, folder / name)
        (folder / "mutated" / inner).write_text(mutant["source"])
        api = f"{package.module}.{mutant['function']}"
        argv = [
            self.tools / "python",
            "-m",
            "crosshair",
            "diffbehavior",
            "--per_condition_timeout=10",
        ]
        with contextlib.suppress(subprocess.TimeoutExpired):
            done = run_contained(
                [*argv, api, api.replace(top, "mutated", 1)], python=argv[0], cwd=folder, timeout=20
            )
            return "Given:" in done.stdout if done.returncode in (0, 1) else None
        return False

    def crosshair(self):
        pairs = []
        for package in (each for each in self.packages if each.annotated):
            for name, mutant in self.known_mutants(package):
                theirs = self.kept(
                    f"crosshair-{name}",
                    lambda p=package, m=mutant: self.crosshair_shows(p, m),
                    False,
                )
                if theirs is not None:
                    pairs.append((self.shows(package, name, mutant)[0], theirs))
        ours, theirs = map(sum, zip(*pairs))
        print(f"of {len(pairs)} annotated mutants, tenon shows {ours} and CrossHair {theirs}")

    def refactored(self, package):
        """By ruff's safe fixes, and then with other local names and another layout."""
        source = (self.release(package, package.version) / package.file).read_text()
        fix = [
            "check",
            "--isolated",
            "--quiet",
            "--fix-only",
            "--preview",
            "--select",
            REFACTORINGS,
            "-",
        ]
        minify = ["--no-remove-annotations", "--no-hoist-literals", "-"]
        for tool, args in (("ruff", fix), ("pyminify", minify)):
            source = subprocess.check_output([self.tools / tool, *args], input=source, text=True)
        return self.edited(package, source, package.file, "--seconds", "15")

    def same(self):
        rows = []
        for package in self.packages:
            rows += self.kept(f"same-{package.name}", lambda p=package: self.refactored(p))["rows"]
        report("same behaviour", rows)

    def next_release(self, package):
        folder = commit(self.repository(self.release(package, package.before)))
        for path in folder.iterdir():
            if path.name != ".git":
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        shutil.copytree(self.release(package, package.version), folder, dirs_exist_ok=True)
        return self.compare(folder, package.environment, "--seconds", "15")

    def releases(self):
        for package in self.packages:
            found = self.kept(f"release-{package.name}", lambda p=package: self.next_release(p))
            report(f"{package.name} {package.before} to {package.version}", found["rows"])

    def rewrites(self):
        folder, trials = self.repository(), []
        for name, (
            library,
            reference,
            rewrite,
            inputs,
            faults,
        ) in compare_rewrites.REWRITES.items():
            head = compare_rewrites.IMPORTS[library]
            (folder / f"plain_{name}.py").write_text(head + reference)
            for number, (fault, (old, new)) in enumerate([(None, ("", "")), *faults.items()]):
                assert old in rewrite, fault
                (folder / f"fast_{name}{number}.py").write_text(head + rewrite.replace(old, new))
                if re.search(self.options.only, f"{name} {library}"):
                    trials.append(
                        (fault, [library, name, f"plain_{name}", f"fast_{name}{number}", inputs])
                    )
        python = environment_python("torch")
        argv = [python, "-c", compare_rewrites.FIVE_INPUTS, json.dumps([row for _, row in trials])]
        usual = json.loads(run_contained(argv, python=python, cwd=folder).stdout)
        settings = {"python": str(python), "compare.seconds": "10"}
        scores = []
        with contextlib.closing(Engine(Tenon(folder, self.work / "home"), **settings)) as engine:
            for fault, (_, name, reference, rewrite, _) in trials:
                targets = [f"{reference}.{name}", f"{rewrite}.{name}"]
                (row,) = self.kept(
                    rewrite, lambda t=targets: engine("compare", reference=True, targets=t)["rows"]
                )
                scores.append((bool(fault), row["verdict"] == "changed", not usual[rewrite]))
                if row["verdict"] != ("changed" if fault else "same"):
                    print(f"{fault or 'right'}: {describe(row)}")
        for faulty, words in ((True, "faults caught"), (False, "right rewrites refused")):
            own = [score for score in scores if score[0] == faulty]
            _, ours, theirs = map(sum, zip(*own))
            print(f"{words}: {ours} of {len(own)}; by five random inputs, {theirs}")

    def speed(self):
        source = (HERE.parents[1] / "fixtures/projects/src-layout").resolve()
        for label, line in (("changed", "abs(price) // 2"), ("same", "price >> 1")):
            folder = self.repository(source)
            path = folder / "src/shop/half.py"
            path.write_text("def half(price: int) -> int:\n    return price // 2\n")
            commit(folder)
            path.write_text(path.read_text().replace("price // 2", line))
            runs = [self.compare(folder, "python") for _ in range(3)]
            assert [row["verdict"] for run in runs for row in run["rows"]] == [label] * 3
            seconds = statistics.median(run["seconds"] for run in runs)
            print(f"a one-line edit, {label}: {seconds:.1f} s (median of 3)")


def commit(folder):
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.org"]
    for command in (["init", "-q"], ["add", "-Af"], [*identity, "commit", "-qm", "Before"]):
        subprocess.run(["git", *command], cwd=folder, check=True)
    return folder


def describe(row):
    shown = (row["input"], row["old"], row["new"], row.get("note"))
    return f"{row['verdict']} {row['api']}: " + " | ".join(filter(None, shown)).replace("\n", "; ")


def report(title, rows):
    """Prints every alarm, since each is to be read."""
    verdicts = [row["verdict"] for row in rows]
    counts = ", ".join(f"{verdicts.count(each)} {each}" for each in sorted(set(verdicts)))
    print(f"{title}: {len(rows)} callables: {counts}")
    for row in rows:
        if row["verdict"] in ("changed", "removed"):
            print(" ", describe(row))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; all by default")
    parser.add_argument("--work", type=Path, default=BINARY.parent / "bench" / "compare")
    parser.add_argument("--only", default="", help="a regular expression on packages and rewrites")
    parser.add_argument("--mutants", type=int, default=102, help="shared evenly by the packages")
    options = parser.parse_args()
    bench = Bench(options)
    for part in options.parts or PARTS:
        getattr(bench, part)()


if __name__ == "__main__":
    main()
