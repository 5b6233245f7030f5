"""The scenarios of `tenon run --integration` that kill a mutant which the module's own suite, from
`tenon run MODULE`, leaves alive."""

import argparse
import json
import re
from pathlib import Path

import fresh
import kills
import suites
from contained import environment_python
from program import BINARY, Tenon

PACKAGES = ("torch.optim", "networkx", "scipy.sparse")
MODULES_OF_A_PACKAGE = 3


def write_suite(folder, target, *flags):
    suite = f"test_{re.sub(r'[^a-z]', '_', target)}.py"
    kept = folder / f"{suite}.json"
    if not kept.exists():
        argv = ("run", target, "--python", environment_python("torch"), "--seed", 1, *flags)
        done = Tenon(folder, folder)(*argv, "--out", suite, "--json", expect=None, timeout=None)
        kept.write_text(done.stdout)
    return suite, json.loads(kept.read_text())


def busiest_modules(folder, package, summary):
    """Those in which most of the covered calls between modules begin or end."""
    results = json.loads((folder / summary["report"]).with_name("results.json").read_text())
    counts = {}
    for pair in results["module_calls"]:
        for name in (pair["from"], pair["to"]):
            if name.startswith(package + "."):
                counts[name] = counts.get(name, 0) + len(pair["covered"])
    return sorted(counts, key=lambda name: (-counts[name], name))[:MODULES_OF_A_PACKAGE]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=BINARY.parent / "bench" / "scenarios")
    parser.add_argument("--only", default="", help="a regular expression on package names")
    parser.add_argument("--mutants", type=int, default=25, help="of each module")
    options = parser.parse_args()
    tools = fresh.make_environment(options.work, {kills.COSMIC_RAY})
    for package in (name for name in PACKAGES if re.search(options.only, name)):
        folder = options.work.absolute() / suites.hash_of(BINARY) / package
        folder.mkdir(parents=True, exist_ok=True)
        scenarios, summary = write_suite(folder, package, "--integration")
        useful, gained, tried = set(), 0, 0
        for module in busiest_modules(folder, package, summary):
            own, _ = write_suite(folder, module)
            kept = folder / f"{module}-{options.mutants}.json"
            if not kept.exists():
                both = [scenarios, own]
                found = kills.killers(
                    tools, environment_python("torch"), folder, module, both, options.mutants
                )
                kept.write_text(json.dumps(found))
            found = json.loads(kept.read_text())
            alone = [by[0] for _, by in found if by[0] and not by[1]]
            print(f"{module}: only scenarios kill {len(alone)} of {len(found)}", flush=True)
            useful.update(*alone)
            gained, tried = gained + len(alone), tried + len(found)
        print(
            f"{package}: {summary['passed']} scenarios, {summary['calls']}; {len(useful)} of them",
            f"kill {gained} of {tried} mutants that the modules' own suites leave alive",
            flush=True,
        )


if __name__ == "__main__":
    main()
