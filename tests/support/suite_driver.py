"""A loaded target on which to run suites of one's own, through tests/drivers/drive_suite.c."""

import json
import subprocess
import textwrap

from contained import environment_python
from program import BINARY, Tenon


class Subject:
    """`loaded` describes the target, or holds "error". Close it when done."""

    def __init__(self, cwd, home, target, environment="python", **settings):
        driver = Tenon(cwd, home, BINARY.parent / "drive_suite")
        settings = {"python": environment_python(environment), "project.root": cwd, **settings}
        words = [f"{key}={value}" for key, value in settings.items()]
        self._process = driver.start(target, *words, stdin=subprocess.PIPE, stderr=None)
        self.loaded = json.loads(self._process.stdout.readline())

    def suite(self, body):
        """A test file in which the target is `target`."""
        return f"import pytest\n{self.loaded['imports']}\n{textwrap.dedent(body)}"

    def step(self, verb, **fields):
        assert "error" not in self.loaded, self.loaded["error"]
        print(json.dumps({"do": verb, **fields}), file=self._process.stdin, flush=True)
        reply = json.loads(self._process.stdout.readline())
        assert "error" not in reply, reply["error"]
        return reply

    def run(self, body, **fields):
        """The records of a suite, by name."""
        reply = self.step("run", text=self.suite(body), **fields)
        return {record["name"]: record for record in reply["results"]["records"]}

    def close(self):
        self._process.communicate(timeout=60)
