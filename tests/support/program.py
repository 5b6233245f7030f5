"""The built program, run as a user with an empty home would run it."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from contained import environments_folder

SOURCE = Path(__file__).resolve().parents[2]
FIXTURES = SOURCE / "fixtures"
BINARY = Path(os.environ.get("TENON") or SOURCE / "build" / "tenon").absolute()


def strict_json(text):
    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


@dataclass
class Outcome:
    code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return strict_json(self.stdout)

    @property
    def jsonl(self):
        return [strict_json(line) for line in self.stdout.splitlines()]


class Tenon:
    """tenon("config", "list") runs it in `cwd`, and fails unless it exits with `expect`."""

    def __init__(self, cwd, home, binary=BINARY):
        self.binary = binary
        self.under = ()  # a command that starts it, such as bwrap with stand-in files
        self.cwd = Path(cwd)
        self.home = Path(home)
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(home),
            "LANG": "C.UTF-8",
            "TENON_ENV_DIR": str(environments_folder()),
        }

    def argv(self, *args):
        return [str(word) for word in (*self.under, self.binary, *args)]

    def start(self, *args, cwd=None, env=None, **popen):
        """A running tenon, with its output in text pipes unless `popen` says otherwise."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            self.argv(*args),
            cwd=cwd or self.cwd,
            env={**self.env, **{name: str(value) for name, value in (env or {}).items()}},
            encoding="utf-8",
            **{**pipes, **popen},
        )

    def __call__(self, *args, expect=0, stdin="", timeout=600, **how):
        """`expect` is an exit code, or None for any."""
        with self.start(*args, stdin=subprocess.PIPE, **how) as process:
            try:
                stdout, stderr = process.communicate(stdin, timeout=timeout)
            finally:
                process.kill()
        if expect is not None and process.returncode != expect:
            raise AssertionError(
                f"tenon {args} exited with {process.returncode}, not {expect}\n{stdout}\n{stderr}"
            )
        return Outcome(process.returncode, stdout, stderr)
