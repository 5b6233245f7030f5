"""Coverage, mutation score, tokens and time of the configured model, in all three modes.

It uses your own settings and key, and so it costs what your service charges. Flags after `--` go
to each `tenon run`, such as `-- --max-cost 0.50`.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from contained import environment_python
from program import BINARY

GENERATORS = ("search", "llm", "hybrid")
TARGETS = (
    "torch.nn.utils.spectral_norm",
    "torch.nn.utils.clip_grad",
    "torch.nn.utils.rnn",
    "torch.nn.init",
)
ROW = "{:34} {:7} {:17} {:>6} {:>9} {:>8} {:>8} {:>8}"


def run(target, generator, python, flags):
    with tempfile.TemporaryDirectory() as scratch:
        command = [BINARY, "run", target, "--generator", generator, "--python", python, "--json"]
        command += ["--workspace", f"{scratch}/workspace", "--out", f"{scratch}/test_bench.py"]
        done = subprocess.run([*command, "--seed", "1", *flags], capture_output=True, text=True)
    if done.returncode not in (0, 1):
        sys.exit(f"{target} with {generator} exited with {done.returncode}:\n{done.stderr}")
    for line in done.stderr.splitlines():
        if line.startswith("warning:"):
            print(f"  {line}", file=sys.stderr)
    return {**json.loads(done.stdout), "generator": generator}


def share(summaries, key, part):
    """The mean over targets. One that has nothing to count is left out."""
    shares = [each[key][part] / each[key]["total"] for each in summaries if each[key]["total"]]
    return f"{sum(shares) / len(shares):.1%}" if shares else "-"


def show(name, summaries):
    passed = sum(each["status"] == "passed" for each in summaries)
    print(
        ROW.format(
            name,
            summaries[0]["generator"],
            summaries[0]["status"] if len(summaries) == 1 else f"{passed} passed",
            share(summaries, "lines", "covered"),
            share(summaries, "branches", "covered"),
            share(summaries, "mutants", "killed"),
            sum(each["tokens"] for each in summaries),
            f"{sum(each['seconds'] for each in summaries):.0f}",
        ),
        flush=True,
    )


def main():
    own, flags = sys.argv[1:], []
    if "--" in own:
        own, flags = own[: own.index("--")], own[own.index("--") + 1 :]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=TARGETS)
    parser.add_argument("--python", help="default: tenon's torch environment")
    parser.add_argument("--jsonl", type=Path, help="also write each run's summary here")
    args = parser.parse_args(own)
    model = subprocess.run([BINARY, "config", "get", "api.model"], capture_output=True, text=True)
    if not model.stdout.strip():
        sys.exit("no model is configured; see docs/models.md")
    python = args.python or environment_python("torch")

    print(f"model: {model.stdout.strip()}")
    print(
        ROW.format("target", "mode", "status", "lines", "branches", "mutants", "tokens", "seconds")
    )
    summaries = []
    for target in args.targets:
        for generator in GENERATORS:
            summaries.append(run(target, generator, python, flags))
            show(target, summaries[-1:])
            if args.jsonl:
                args.jsonl.write_text("".join(json.dumps(each) + "\n" for each in summaries))
    for generator in GENERATORS:
        show("all", [each for each in summaries if each["generator"] == generator])


if __name__ == "__main__":
    main()
