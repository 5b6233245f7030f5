"""How long `tenon diff list` takes, from start to exit, on a workspace of 100,000 findings."""

import argparse
import json
import random
import sqlite3
import statistics
import tempfile
import time
from pathlib import Path

from program import FIXTURES, Tenon

VERDICTS = ["defect", "crash", "undecided", "convention", "ill-conditioned", "undefined"]
LIBRARIES = ["numpy", "scipy", "torch", "jax", "tensorflow", "keras", "paddle", "mxnet"]
FILTERS = [
    ["--all"],
    [],
    ["--library", "torch", "--strict"],
    ["--verdict", "convention"],
    ["--severity", "high"],
    ["--all", "--matching", "function_123"],
    ["--all", "--matching", "float"],
]
BROWSER_ROWS = 2000


def fill(tenon, count):
    """Variations on the shipped findings, each with its whole record."""
    shipped = FIXTURES / "findings"
    records = json.loads((shipped / "metadata.json").read_text())["records"]
    tenon("diff", "mark", records[0]["id"], "known", "--from", shipped)  # makes the database
    rng = random.Random(1)
    with sqlite3.connect(tenon.cwd / ".tenon" / "tenon.db") as db:
        columns = [row[1] for row in db.execute("PRAGMA table_info(findings)")]
        for number in range(1, count + 1):
            record, library = rng.choice(records), rng.choice(LIBRARIES)
            level = rng.randrange(len(VERDICTS))
            finding = {
                **record,
                "kind": "differential",
                "id": f"{rng.getrandbits(16):04x}{number:06x}",
                "number": number,
                "key": record["key_text"],
                "library": library,
                "api": f"{library}.function_{rng.randrange(5000)}",
                "verdict": VERDICTS[level],
                "rank": 1000 * (7 - level) + rng.randrange(800),
            }
            marks = ", ".join("?" * len(columns))
            db.execute(f"INSERT INTO findings VALUES ({marks})", [finding.get(c) for c in columns])
            db.execute(
                "INSERT INTO finding_records VALUES (?, ?)", (finding["id"], json.dumps(finding))
            )
    db.close()


def median_milliseconds(tenon, args, repeats):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        tenon("diff", *args, "--json")
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=7)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        tenon = Tenon(Path(scratch), scratch)
        fill(tenon, options.count)
        commands = [["list", "--limit", str(BROWSER_ROWS), *flags] for flags in FILTERS]
        for args in (*commands, ["show", str(options.count // 2)]):
            print(f"{median_milliseconds(tenon, args, options.repeats):6.0f} ms  {' '.join(args)}")


if __name__ == "__main__":
    main()
