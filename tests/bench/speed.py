"""A whole run on a plain module with default settings, and a second one after an edit."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from program import BINARY, Tenon
from search import FUNCTION


def measure(binary, functions, flags):
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder, "project")
        project.mkdir()
        source = "\n".join(FUNCTION.format(n=n) for n in range(functions))
        edited = source.replace("> 1 and not strict:", "> 1 and not strict and score != 777:")
        seconds = []
        for text in (source, edited):
            (project / "grades.py").write_text(text)
            started = time.perf_counter()
            summary = Tenon(project, folder, binary)("run", "grades.py", "--json", *flags).json
            seconds.append(time.perf_counter() - started)
        return *seconds, summary["branches"]["covered"], summary["mutants"]["killed"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, help="another binary")
    parser.add_argument("--functions", type=int, default=30)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    binaries = [BINARY, *([options.against.absolute()] if options.against else [])]
    rounds = [
        [measure(binary, options.functions, ("--seed", seed)) for binary in binaries]
        for seed in range(1, options.rounds + 1)
    ]
    for binary, runs in zip(binaries, zip(*rounds)):
        first, second, branches, killed = map(statistics.median, zip(*runs))
        print(
            f"{binary}: {first:.1f} s, and {second:.1f} s after an edit;",
            f"{branches} branches covered, {killed} mutants killed",
        )


if __name__ == "__main__":
    main()
