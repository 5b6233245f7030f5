"""How many known wrong results `tenon diff fuzz` finds, and what a whole campaign yields.

The list only chooses which groups run and scores the outcome: tenon never sees its inputs.
"""

import argparse
import collections
import csv
import json
import math
import re
import resource
import tempfile
import time
from pathlib import Path

from contained import environment_python, run_contained
from program import Tenon

KNOWN = Path(__file__).with_name("known_defects.tsv")
PREFIXES = {"tf.keras.": "keras.", "tf.": "tensorflow.", "jnp.": "jax.numpy.", "np.": "numpy."}
MODES = {"": "eager", "(grad)": "grad", "(2nd grad)": "grad2"}
SETUPS = {
    "python": (("numpy", "scipy"), "import numpy as np, scipy.special"),
    "torch": (("torch",), "import torch"),
    "jax": (
        ("jax",),
        "import jax, jax.numpy as jnp, jax.scipy.stats; jax.config.update('jax_enable_x64', True)",
    ),
    "tensorflow": (("tensorflow", "keras"), "import tensorflow as tf"),
}


def read_rows(libraries):
    with KNOWN.open() as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    for row in rows:
        name, _, mode = row["api"].partition(" ")
        prefix = next((prefix for prefix in PREFIXES if name.startswith(prefix)), "")
        row["name"] = PREFIXES.get(prefix, "") + name.removeprefix(prefix)
        row["mode"] = MODES[mode]
    return [row for row in rows if row["library"] in libraries]


def keep_live(rows, folder):
    """The rows whose calls are still wrong on the installed versions, each with what it gives."""
    live = []
    for environment, (libraries, setup) in SETUPS.items():
        own = [row for row in rows if row["library"] in libraries]
        if not own:
            continue
        script = setup + "".join(f"\nprint(float({row['call']}))" for row in own)
        python = environment_python(environment)
        done = run_contained([python, "-c", script], python=python, cwd=folder)
        if done.returncode:
            raise SystemExit(done.stderr)
        for row, got in zip(own, map(float, done.stdout.split())):
            if not math.isclose(got, float(row["right_value"]), rel_tol=1e-3):
                live.append({**row, "got": got})
    return live


def cause_of(row):
    symptom = "nan" if math.isnan(row["got"]) else "infinity" if math.isinf(row["got"]) else "value"
    return f"complex-{symptom}" if row["dtype"].startswith("complex") else symptom


def fuzz(tenon, *flags):
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    summary = tenon("diff", "fuzz", "--json", *flags, timeout=None).json
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"{summary['groups']} groups in {time.monotonic() - started:.0f} s ({cpu:.0f} s of CPU)")


def names_of_callables(tenon, *flags):
    """Each name of a callable, to the one under which it ran."""
    groups = tenon("diff", "groups", "--json", *flags).jsonl
    apis = [api for group in groups for api in group["apis"]]
    return {name: api["api"] for api in apis for name in (api["api"], *api.get("other_names", ()))}


def measure_recall(tenon, options):
    listed = read_rows(options.libs.split(","))[:: options.step]
    rows = keep_live(listed, tenon.cwd)
    only = "|".join(sorted({f"^{re.escape(row['name'])}$" for row in rows}))
    scope = ("--libs", options.libs, "--only", only)
    if not options.score:
        flags = ("--seconds-per-group", options.seconds, "--seed", options.seed)
        fuzz(tenon, *scope, *flags, "--no-compilers")  # no row is of a chain
    names = names_of_callables(tenon, *scope)
    defects = tenon("diff", "list", "--json", "--verdict", "defect").jsonl
    found = 0
    for row in rows:
        wanted = (names.get(row["name"]), row["mode"], cause_of(row))
        match = next((d for d in defects if (d["api"], d["mode"], d["cause"]) == wanted), None)
        found += match is not None
        shown = f"{match['input']} in {match['dtype']} gives {match['got']}" if match else ""
        print(f"{'found' if match else 'MISSED':7}{row['api']:34}{cause_of(row):12}{shown}")
    print(f"recall: {found} of {len(rows)} live rows ({len(listed)} listed)")


def measure_campaign(tenon, options):
    if not options.score:
        fuzz(tenon, "--seed", options.seed)
    findings = tenon("diff", "list", "--json", "--all").jsonl
    defects = [finding for finding in findings if finding["verdict"] == "defect"]

    def distinct(some, *keys):
        return len({tuple(finding[key] for key in keys) for finding in some})

    strict = [defect for defect in defects if defect["strict"]]
    print("verdicts:", json.dumps(collections.Counter(f["verdict"] for f in findings)))
    for key in ("library", "mode", "severity"):
        print(f"defects by {key}:", json.dumps(collections.Counter(d[key] for d in defects)))
    print("distinct defects (library, API, mode):", distinct(defects, "library", "api", "mode"))
    print("of them strict:", distinct(strict, "library", "api", "mode"))
    print("root causes (operation, mode, cause):", distinct(defects, "operation", "mode", "cause"))
    high = [defect for defect in defects if defect["severity"] == "high"]
    aliased = [defect for defect in high if defect["cause"] == "aliased"]
    print("of high severity:", distinct(high, "operation", "mode", "cause"), end="; ")
    print("of those, aliased arguments:", distinct(aliased, "operation", "mode", "cause"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--campaign", action="store_true", help="every group of every library")
    parser.add_argument("--quick", action="store_true", help="every third row, less TensorFlow's")
    parser.add_argument("--libs", default="numpy,scipy,torch,jax,tensorflow,keras")
    parser.add_argument("--seconds", type=float, default=3, help="for each group")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder to work in and leave behind")
    parser.add_argument("--score", action="store_true", help="only score what --keep holds")
    options = parser.parse_args()
    options.step = 3 if options.quick else 1
    if options.quick:
        options.libs = "numpy,scipy,torch,jax"
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        tenon = Tenon(folder, scratch)
        (measure_campaign if options.campaign else measure_recall)(tenon, options)


if __name__ == "__main__":
    main()
