"""Drives tenon's workers through tests/drivers/drive_workers.c."""

import json
import subprocess
import textwrap

from contained import environment_python
from program import BINARY


class Workers:
    """workers("result = 1", worker="a") runs source in a worker and returns what came of it."""

    def __init__(self, tenon, python=None, env=None, passed=None, **settings):
        settings |= {"env": passed} if passed else {}
        flags = [f"sandbox.{key}={value}" for key, value in settings.items()]
        driver = BINARY.parent / "drive_workers"
        self.process = subprocess.Popen(
            [*tenon.under, driver, python or environment_python("python"), *flags],
            cwd=tenon.cwd,
            env={**tenon.env, **(env or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        try:
            self.process.wait(60)
        finally:
            self.process.kill()
            self.process.stdout.close()

    def __call__(self, source="", **step):
        step["source"] = textwrap.dedent(source)
        print(json.dumps(step), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def result(self, source, **step):
        outcome = self(source, **step)
        assert outcome.get("end") == "returned", outcome
        return outcome["result"]
