"""The life of a worker's process: settle in, greet tenon, then answer requests until it goes."""

from __future__ import annotations

import contextlib
import faulthandler
import gc
import importlib
import os
import signal
import sys
import traceback
from os import _exit, getpid
from typing import Callable, NoReturn

from tenon_worker import Emit, Message, own_imports, processes
from tenon_worker.channel import Channel, encode, move_high

CHANNEL_DESCRIPTOR = 3
VARIATION = "TENON_VARIATION"  # asks a new interpreter for the surroundings of variation.py
PRELOAD = "TENON_PRELOAD"  # and for modules to import while it waits for its first request
_PR_SET_CHILD_SUBREAPER = 36
_MAX_ERROR_TEXT = 100_000
_OBJECTS_A_COLLECTION = 20_000

Handler = Callable[[Message, Emit], Message]

# How this interpreter was started, for starting another like it.
START_SCRIPT = sys.argv[0]
START_ENVIRONMENT = dict(os.environ)
import_paths: list[str] = []

_handlers: dict[str, Handler] = {}
_own: list[Channel] = []


def find_handler(op: str) -> Handler:
    if op not in _handlers:
        module, _, function = op.rpartition(".")
        with own_imports():
            _handlers[op] = getattr(importlib.import_module(f"tenon_worker.{module}"), function)
    return _handlers[op]


def _adopt_orphans() -> None:
    """Keep whatever this process starts below it, where tenon counts it and can end it."""
    with contextlib.suppress(ImportError, OSError), own_imports():
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _settle_in(folder: str) -> None:
    with contextlib.suppress(OSError):
        os.setsid()
    _adopt_orphans()
    for name in ("work", "tmp"):
        os.makedirs(os.path.join(folder, name), exist_ok=True)
    os.chdir(os.path.join(folder, "work"))
    os.environ["TMPDIR"] = os.path.join(folder, "tmp")
    if hasattr(sys.modules.get("tempfile"), "tempdir"):
        sys.modules["tempfile"].tempdir = None  # type: ignore[attr-defined]

    # A descriptor of its own, since pytest and others redirect the usual one.
    output = move_high(os.dup(2))
    faulthandler.enable(output)
    faulthandler.register(signal.SIGPWR, output, chain=True)


def _describe(error: BaseException) -> Message:
    try:
        message = str(error)
        trace = "".join(traceback.format_exception(type(error), error, error.__traceback__))
    except BaseException:
        message = trace = ""
    return {
        "type": type(error).__name__,
        "message": message[:_MAX_ERROR_TEXT],
        "traceback": trace[-_MAX_ERROR_TEXT:],
    }


def _answer(channel: Channel, request: Message) -> None:
    pid = getpid()
    answered = False

    def send(line: bytes) -> None:
        if getpid() != pid:  # code under test forked, and its copy has come back here
            _exit(0)
        channel.send(line)

    def emit(record: Message) -> None:
        if not answered:
            send(encode("record", record))

    try:
        line = encode("returned", find_handler(request["op"])(request, emit))
    except BaseException as error:
        line = encode("raised", _describe(error))
    answered = True
    send(line)


def serve(descriptor: int, folder: str) -> NoReturn:
    try:
        while _own:
            _own.pop().close()
        channel = Channel(descriptor)
        _own.append(channel)
        _settle_in(folder)
        channel.send(b"\n")
        if modules := os.environ.pop(PRELOAD, "").split():
            find_handler("forks.warm")({"modules": modules}, print)
        while (request := channel.receive()) is not None:
            _answer(channel, request)
    except BaseException:
        traceback.print_exc()
        _exit(os.EX_SOFTWARE)
    finally:
        _exit(0)


def main(folder: str, paths: list[str]) -> NoReturn:
    if VARIATION in os.environ:
        importlib.import_module("tenon_worker.variation").apply(int(os.environ.pop(VARIATION)))
    # Importing a large library makes millions of lasting objects, which each collection visits.
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    processes.adapt()
    import_paths[:] = paths
    sys.path[:] = [*paths, *sys.path[1:], sys.path[0]]
    del sys.argv[1:]
    serve(CHANNEL_DESCRIPTOR, folder)
