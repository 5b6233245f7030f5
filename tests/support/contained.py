"""Runs generated code for the tests and benchmarks, in a sandbox that owes nothing to tenon's."""

import functools
import os
import subprocess
from pathlib import Path

MEMORY_LIMIT = 16 << 30
FILE_LIMIT = 1 << 30


def environment_python(name):
    """The interpreter that `tenon env create NAME` made."""
    python = environments_folder() / name / "bin" / "python"
    if not python.exists():
        raise FileNotFoundError(f"{python} is missing; run: tenon env create {name}")
    return python


def environments_folder():
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("TENON_ENV_DIR") or cache / "tenon" / "envs")


@functools.cache
def interpreter_folders(python):
    script = "import sys; print(sys.prefix); print(sys.base_prefix)"
    return subprocess.check_output([python, "-I", "-S", "-c", script], text=True).splitlines() + [
        Path(python).parent.parent
    ]


def contained(argv, *, python, cwd, readable=(), writable=(), env=None, memory=MEMORY_LIMIT):
    """argv under bubblewrap: no network, no home, a private /tmp, and cwd read-only."""
    variables = {
        "PATH": f"{Path(python).parent}:/usr/bin:/bin",
        "HOME": "/tmp",
        "LANG": "C.UTF-8",
        "PYTHONDONTWRITEBYTECODE": "1",
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "MKL_NUM_THREADS": "1",
        **(env or {}),
    }
    command = ["prlimit", f"--data={memory}", f"--fsize={FILE_LIMIT}", "--core=0"]
    command += ["bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    command += ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    for hidden in ("/tmp", "/run", Path.home()):
        command += ["--tmpfs", hidden]
    for path in (*interpreter_folders(str(python)), cwd, *readable):
        command += ["--ro-bind", path, path]
    for path in writable:
        command += ["--bind", path, path]
    command += ["--chdir", cwd, "env", "-i", *(f"{k}={v}" for k, v in variables.items())]
    return [str(word) for word in (*command, *argv)]


def run_contained(argv, *, timeout=300, **where):
    """Runs contained(argv, **where) to its end, and captures what it prints."""
    return subprocess.run(
        contained(argv, **where),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
    )
