"""Makes one of tenon's own system calls fail, through tests/faults/fault_shim.c."""

import contextlib
import sqlite3
import subprocess

from program import SOURCE

FOR_GOOD = 2**31


class Faults:
    """`kind` is write, spawn or http. Run tenon with env(), then ask what was called."""

    def __init__(self, folder, kind):
        self.kind = kind
        self.shim = folder / "fault_shim.so"
        self.log = folder / "faults.log"
        source = SOURCE / "tests" / "faults" / "fault_shim.c"
        flags = ("-D_GNU_SOURCE", "-shared", "-fPIC")
        subprocess.run(["cc", *flags, "-o", self.shim, source, "-ldl"], check=True)

    def env(self, first=0, last=0):
        """The calls numbered first to last fail; by default none."""
        self.log.unlink(missing_ok=True)
        settings = {"KIND": self.kind, "FIRST": first, "LAST": last, "LOG": self.log}
        return {"LD_PRELOAD": self.shim, **{f"FAULT_{k}": v for k, v in settings.items()}}

    def calls(self):
        return [line.split(" ", 2) for line in self.log.read_text().splitlines()]

    def places(self):
        """The number of the first call from each place in tenon's code, in the last run."""
        first = {}
        for number, (_, stack, call) in enumerate(self.calls(), 1):
            first.setdefault((stack, call.split()[0]), number)
        return list(first.values())

    def struck(self):
        """The first call of the last run that was made to fail, or None."""
        return next((call for outcome, _, call in self.calls() if outcome == "failed"), None)


def check_database(project):
    path = project / ".tenon" / "tenon.db"
    with contextlib.closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []
