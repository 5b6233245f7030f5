"""How many groups and callables `tenon diff match` gets to run, and the memory that it takes."""

import argparse
import contextlib
import csv
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from program import Tenon, strict_json

FIRST_SIX = {"numpy", "scipy", "torch", "jax", "tensorflow", "keras"}
LABELS = Path(__file__).with_name("match_labels.tsv")
SAMPLE_SEED = 1


def descendants(pid):
    found = [pid]
    for parent in found:
        for listing in Path(f"/proc/{parent}/task").glob("*/children"):
            with contextlib.suppress(OSError):
                found += map(int, listing.read_text().split())
    return found


def megabytes(pid, file, field):
    with contextlib.suppress(OSError):
        for line in Path(f"/proc/{pid}/{file}").read_text().splitlines():
            if line.startswith(field):
                return int(line.split()[1]) / 1024
    return 0


def is_tenon(pid, binary):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/exe").samefile(binary)
    return False


def run_measured(tenon, *args):
    """Its JSON, the peak of its largest own process, and the peak of all its processes together."""
    own = whole = 0
    with (
        tempfile.TemporaryFile("w+") as out,
        tenon.start(*args, stdout=out, stderr=None) as process,
    ):
        while True:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(2)
                break
            with contextlib.suppress(OSError):
                pids = descendants(process.pid)
                whole = max(whole, sum(megabytes(pid, "smaps_rollup", "Pss:") for pid in pids))
                mine = [pid for pid in pids if is_tenon(pid, tenon.binary)]
                own = max(own, 0, *(megabytes(pid, "status", "VmHWM:") for pid in mine))
        if process.returncode:
            sys.exit(f"tenon exited with {process.returncode}")
        out.seek(0)
        return strict_json(out.read()), own, whole


def libraries_run(group):
    return {api["library"] for api in group["apis"] if api["ran"]}


def print_sample(groups):
    shared = [group for group in groups if len(libraries_run(group)) > 1]
    for group in sorted(random.Random(SAMPLE_SEED).sample(shared, 100), key=lambda g: g["key"]):
        apis = " ".join(api["api"] for api in group["apis"] if api["ran"])
        print(group["key"], group["status"], apis, sep="\t")


def print_precision():
    with LABELS.open() as file:
        labels = [row["label"] for row in csv.DictReader(file, delimiter="\t")]
    print(f"precision, model-labelled in {LABELS.name}: {labels.count('right')} of {len(labels)}")


def report(tenon, choice, sample):
    started = time.monotonic()
    summary, own, whole = run_measured(tenon, "diff", "match", "--json", *choice)
    seconds = time.monotonic() - started
    groups = tenon("diff", "groups", "--json").jsonl
    if sample:
        print_sample(groups)
        return
    versions = (f"{name} {entry['version']}" for name, entry in summary["libraries"].items())
    print("libraries:", ", ".join(versions))
    print("missing:", ", ".join(summary["missing"]) or "none")
    print(f"callables mined: {summary['raw_apis']}")
    print(f"groups that ran in two libraries or more: {summary['groups']} (target 800 with ten)")
    six = sum(len(libraries_run(group) & FIRST_SIX) > 1 for group in groups)
    print(f"  in two of {', '.join(sorted(FIRST_SIX))}: {six} (target 650)")
    print(f"distinct callables that ran in them: {summary['apis_in_groups']} (target 3500)")
    print(f"  their names, re-exports included: {summary['names_in_groups']}")
    print(f"groups with one library and the referee: {summary['referee_only_groups']}")
    print("status:", summary["status"])
    print(f"seconds: {seconds:.0f}")
    print(f"largest process of tenon's own: {own:.0f} MB (limit 300)")
    print(f"all processes together: {whole:.0f} MB (limit 12000)")
    print_precision()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--libs", help="the libraries; all ten take about four minutes")
    parser.add_argument("--project", help="keep the groups in this folder, and reuse those it has")
    parser.add_argument("--sample", action="store_true", help="print 100 random groups to label")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        tenon = Tenon(options.project or home, home)
        report(tenon, ["--libs", options.libs] if options.libs else [], options.sample)


if __name__ == "__main__":
    main()
