"""Mistakes that only a docstring's meaning reveals: what is found with a model and without.

The model is the one that TENON_MODEL names. With --relay it is whoever answers files: each new
request is left in FOLDER/TWIN as NAME.request.md, and a later run takes NAME.reply.md as the reply.
Let nobody see the requests of both twins.
"""

import argparse
import ast
import hashlib
import json
import os
import re
import shutil
from contextlib import nullcontext
from pathlib import Path

from contained import environment_python
from laws import MISTAKE
from program import BINARY, Tenon
from scripted_server import Reply, ScriptedServer

HERE = Path(__file__).resolve().parent


class Relay(ScriptedServer):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.unanswered = folder, 0

    def choose(self, request):
        turns = "\n\n".join(
            f"[{turn['role']}]\n{turn['content']}" for turn in request.body["messages"]
        )
        name = f"{request.prompt}-{hashlib.sha256(turns.encode()).hexdigest()[:8]}"
        reply = self.folder / f"{name}.reply.md"
        if reply.exists():
            return Reply(None, reply.read_text())
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / f"{name}.request.md").write_text(turns)
        self.unanswered += 1
        return Reply(None, "it has not been answered yet", status=401)


def twins_of(path):
    """The two sources, and the function or class with the mistake."""
    source = path.read_text()
    line = source[: MISTAKE.search(source).start()].count("\n") + 1
    owner = next(n for n in ast.parse(source).body if n.lineno <= line <= n.end_lineno)
    clean = re.sub("  # mistake: .*", "", source)
    return {"buggy": MISTAKE.sub(r"\1\2", source), "clean": clean}, owner.name


def run(options, name, twin, source, generator):
    """Its summary, with `requests`; None while the relay lacks a reply."""
    project = options.work / generator / twin / name
    kept = project / "result.json"
    if kept.exists() and not (options.again and generator == "hybrid"):
        return json.loads(kept.read_text())
    shutil.rmtree(project, ignore_errors=True)
    project.mkdir(parents=True)
    (project / f"{name}.py").write_text(source)
    tenon = Tenon(project, options.work)
    relayed = options.relay and generator == "hybrid"
    with Relay(options.relay / twin) if relayed else nullcontext() as relay:
        own = {
            key: value for key, value in os.environ.items() if re.match("TENON_|.*_API_KEY", key)
        }
        tenon.env.update(relay.env if relay else own)
        budget = ("--max-calls", options.max_calls, "--seed", 1, "--set", "run.mutation_seconds=0")
        where = ("--project-root", project, "--python", environment_python("python"))
        result = tenon(
            "run", f"{name}.py", "--json", "--generator", generator, *budget, *where
        ).json
    if relay and relay.unanswered:
        return None
    result["requests"] = len(tenon("exchanges", "--json").jsonl)
    kept.write_text(json.dumps(result, indent=1))
    return result


def covered(result):
    return result["lines"]["covered"] + result["branches"]["covered"]


def report(name, owner, results):
    """Prints what was found, so that it can be read, and gives the module's counts."""
    counts = {}
    for (generator, twin), result in results.items():
        findings = result["findings"]
        if twin == "buggy":
            findings = [f for f in findings if f"{f['api']}.".startswith(f"{name}.{owner}.")]
        for each in result["findings"]:
            shown = f"{each['input']} gives {each['got']}, not {each['expected']}"
            print(f"  {name} {twin} {generator}: {each['verdict']} {each['law']}: {shown}"[:240])
        counts[f"{generator}, {twin}: modules with a finding"] = bool(findings)
        counts[f"{generator}, {twin}: with a defect"] = any(
            f["verdict"] != "question" for f in findings
        )
    counts["hybrid covers less than search"] = sum(
        covered(results["hybrid", twin]) < covered(results["search", twin])
        for twin in ("buggy", "clean")
    )
    most = max((results["hybrid", twin] for twin in ("buggy", "clean")), key=lambda r: r["tokens"])
    print(f"{name}: {most['requests']} requests, {most['tokens']} tokens", flush=True)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=BINARY.parent / "bench" / "meaning")
    parser.add_argument("--relay", type=Path, metavar="FOLDER")
    parser.add_argument("--only", default="", help="a regular expression on modules")
    parser.add_argument("--again", action="store_true", help="ignore the kept runs with a model")
    parser.add_argument("--max-calls", type=int, default=3000)
    options = parser.parse_args()
    options.work = options.work.absolute()
    totals, waiting = {}, 0
    paths = [
        path for path in sorted(HERE.glob("meaning/*.py")) if re.search(options.only, path.stem)
    ]
    for path in paths:
        sources, owner = twins_of(path)
        results = {
            (generator, twin): run(options, path.stem, twin, source, generator)
            for generator in ("hybrid", "search")
            for twin, source in sources.items()
        }
        if not all(results.values()):
            waiting += 1
            continue
        for key, count in report(path.stem, owner, results).items():
            totals[key] = totals.get(key, 0) + count
    print(f"\nof {len(paths) - waiting} modules; {waiting} more wait for the relay")
    for key, count in totals.items():
        print(f"{count:3} {key}")


if __name__ == "__main__":
    main()
