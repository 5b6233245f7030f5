"""Runs tenon against a real model server: llama.cpp with a small chat model, on loopback.

A model this small writes mostly nonsense. The check is that the hybrid generator still ends with
a suite that passes under plain pytest and covers no less than the search alone.
"""

import argparse
import contextlib
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

from contained import environment_python, run_contained
from program import FIXTURES, Tenon

HERE = Path(__file__).resolve().parent
REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
TARGET = FIXTURES / "model" / "stats.py"
STARTUP_SECONDS = 180


def find_server(cache):
    own = cache / "llama" / "bin" / "llama-server"
    found = shutil.which("llama-server") or (own.exists() and own)
    if found:
        return found
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if not conda:
        sys.exit("check-model needs llama-server on PATH, or micromamba or conda to install it")
    create = [conda, "create", "-q", "-y", "-p", cache / "llama", "-c", "conda-forge"]
    subprocess.run([*create, "llama.cpp=*=cpu*"], check=True)
    return own


def find_weights(cache):
    weights = cache / f"{Path(REPOSITORY).name}.gguf"
    if not weights.exists():
        python = cache / "venv" / "bin" / "python"
        subprocess.run([sys.executable, "-m", "venv", cache / "venv"], check=True)
        subprocess.run(
            [python, "-m", "pip", "install", "-qr", HERE / "requirements.txt"], check=True
        )
        subprocess.run([python, HERE / "make_gguf.py", REPOSITORY, weights], check=True)
    return weights


def is_ready(url):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with contextlib.suppress(OSError), direct.open(f"{url}/health", timeout=5):
        return True
    return False


@contextlib.contextmanager
def serving(cache, threads):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    command = [find_server(cache), "--model", find_weights(cache), "--host", "127.0.0.1"]
    command += ["--port", port, "--threads", threads, "--ctx-size", 2048, "--parallel", 1]
    with open(cache / "server.log", "w") as log:
        server = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + STARTUP_SECONDS
        while not is_ready(url):
            if server.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"llama-server did not start; see {log.name}")
            time.sleep(0.2)
        yield f"{url}/v1"
    finally:
        server.kill()
        server.wait()


def run(folder, generator, settings):
    """One run in a project of its own, with its suite then run by plain pytest."""
    project = folder / generator
    project.mkdir()
    shutil.copy(TARGET, project)
    tenon = Tenon(project, project / ".home")
    for key, value in settings.items():
        tenon("config", "set", key, value)
    flags = ["--generator", generator, "--seed", 1, "--max-calls", 400, "--epoch", 2, "--json"]
    summary = tenon("run", TARGET.name, *flags, timeout=3600).json
    python = environment_python("python")
    pytest = [python, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    summary["plain_pytest"] = run_contained(pytest, python=python, cwd=project).returncode
    summary["exchanges"] = tenon("exchanges", "--json").jsonl
    figures = [f"{summary[n]['covered']}/{summary[n]['total']} {n}" for n in ("lines", "branches")]
    print(
        f"{generator}: {summary['status']}, {summary['passed']} tests, {', '.join(figures)},",
        end="",
    )
    print(f" {len(summary['exchanges'])} exchanges, {summary['tokens']} tokens", flush=True)
    return summary


def faults(search, hybrid):
    exchanges = hybrid["exchanges"]
    if hybrid["status"] != "passed" or hybrid["plain_pytest"] != 0:
        yield "the hybrid suite does not pass"
    for kind in ("lines", "branches"):
        if hybrid[kind]["covered"] < search[kind]["covered"]:
            yield f"the hybrid suite covers fewer {kind} than the search's"
    if not any(each["stage"] == "generate" and each["output_tokens"] for each in exchanges):
        yield "the model was never heard on a test"
    yield from (f"an exchange failed: {each['error']}" for each in exchanges if each["error"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, required=True, help="for the server and the weights")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="leave the projects in this new folder")
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as scratch,
        serving(args.cache.resolve(), args.threads) as url,
    ):
        folder = (args.keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        model = {"api.provider": "llama.cpp", "api.base_url": url, "api.model": REPOSITORY}
        model |= {"api.max_tokens": 300, "api.temperature": 0}
        found = list(faults(run(folder, "search", {}), run(folder, "hybrid", model)))
    print("\n".join(found) or "ok")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
