"""A front end for tests: speaks docs/protocol.md to tests/drivers/drive_engine.c."""

import json
import socket

from program import BINARY, Tenon


class RefusedError(Exception):
    def __init__(self, reply):
        super().__init__(f"{reply['error']['text']} ({reply['error']['hint']})")
        self.result = reply["result"]


class Engine:
    """engine("session.get") gives a command's result. Every event so far is in `events`."""

    def __init__(self, tenon, env=None, **settings):
        ours, theirs = socket.socketpair()
        driver = Tenon(tenon.cwd, tenon.home, BINARY.parent / "drive_engine")
        words = [f"{key.replace('__', '.')}={value}" for key, value in settings.items()]
        self.process = driver.start(*words, env=env, stdin=theirs, stdout=None, stderr=None)
        theirs.close()
        ours.settimeout(300)
        self._socket = ours
        self._lines = ours.makefile(encoding="utf-8")
        self._sent = 0
        self._job = None
        self.events = []

    def send(self, command, **args):
        self._sent += 1
        message = {"id": self._sent, "command": command, "args": args}
        self._socket.sendall(json.dumps(message).encode() + b"\n")
        return self._sent

    def next(self, wanted):
        """Reads on to the next event that is wanted: a type, or a function of the event."""
        while True:
            event = json.loads(self._lines.readline())
            self.events.append(event)
            if wanted(event) if callable(wanted) else event["type"] == wanted:
                return event

    def _result(self, number):
        def is_reply(event):
            return event["type"] == "reply" and event["id"] == number

        reply = next(filter(is_reply, self.events), None) or self.next(is_reply)
        if not reply["ok"]:
            raise RefusedError(reply)
        return reply["result"]

    def __call__(self, command, **args):
        return self._result(self.send(command, **args))

    def start(self, job, **args):
        self._job = self.send(job, **args)

    def checkpoint(self):
        """Waits for the next checkpoint and gives its name; None if the job ends first."""
        event = self.next(
            lambda e: e["type"] == "checkpoint" or (e["type"] == "reply" and e["id"] == self._job)
        )
        if event["type"] == "reply":
            self._result(self._job)
        return event.get("name")

    def approve_until(self, name):
        """From a checkpoint, approves each one until it comes to that one, or to the end."""
        while True:
            self("session.approve")
            reached = self.checkpoint()
            if reached == name:
                return
            assert reached, f"the run ended before the checkpoint {name}"

    def finish(self):
        """Lets the job run to its end, unsupervised, and gives its result."""
        self("session.options", mode="full-auto")
        return self._result(self._job)

    def text(self, name):
        return self("session.artifact", name=name)["text"]

    def blocks(self):
        return {block["name"] or block["id"]: block for block in self("session.blocks")["blocks"]}

    def close(self):
        self._lines.close()
        self._socket.close()
        self.process.wait(timeout=300)
