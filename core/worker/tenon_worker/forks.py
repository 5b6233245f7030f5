"""A worker as a parent: warming up, making forks and collecting them."""

from __future__ import annotations

import contextlib
import gc
import importlib
import os
import signal
import sys
import warnings

from tenon_worker import Emit, Message, serve
from tenon_worker.channel import move_high

# One or two are a library's timer or allocator. More are a pool, which a fork would wait for.
_MOST_HARMLESS_THREADS = 2

_libraries: list[str] = []  # the first that were asked for
_running: set[int] = set()
_statuses: dict[int, int] = {}


def warm(request: Message, emit: Emit) -> Message:
    """Import what can be imported of ``modules``."""
    imported = []
    for name in request["modules"]:
        with contextlib.suppress(BaseException):
            importlib.import_module(name)
            imported.append(name)
    _libraries[:] = _libraries or imported
    return {"imported": imported}


def _holds_thread_pool() -> bool:
    native = len(os.listdir("/proc/self/task")) - len(sys._current_frames())
    return native > _MOST_HARMLESS_THREADS


def _spawn(channel: int, output: int, folder: str, variation: int) -> int:
    varied = {serve.VARIATION: str(variation), "PYTHONHASHSEED": str(100 + variation)}
    varied[serve.PRELOAD] = " ".join(_libraries)
    targets = [(output, 1), (output, 2), (channel, serve.CHANNEL_DESCRIPTOR)]
    return os.posix_spawn(
        sys.executable,
        [sys.executable, "-u", serve.START_SCRIPT, folder, *serve.import_paths],
        {**serve.START_ENVIRONMENT, **(varied if variation else {})},
        file_actions=[(os.POSIX_SPAWN_DUP2, source, target) for source, target in targets],
    )


def _fork(channel: int, output: int, folder: str) -> int:
    gc.freeze()  # or the fork's first collection copies every page that holds an object
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        pid = os.fork()
    if pid == 0:
        _running.clear()
        _statuses.clear()
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.close(output)
        serve.serve(channel, folder)
    return pid


def start(request: Message, emit: Emit) -> Message:
    """Make a worker on the two descriptors that came with the request."""
    channel, output = map(move_high, request["descriptors"])
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        fresh = request["fresh"] or _holds_thread_pool()
        if request["first_op"] and not fresh:
            with contextlib.suppress(Exception):  # the fork will say what is wrong
                serve.find_handler(request["first_op"])
        ends = channel, output, request["folder"]
        pid = _spawn(*ends, request["variation"]) if fresh else _fork(*ends)
    finally:
        os.close(channel)
        os.close(output)
    _running.add(pid)
    return {"pid": pid, "fresh": fresh}


def finish(request: Message, emit: Emit) -> Message:
    """Wait for a fork, and for any orphans that have ended. Gives the fork's wait status."""
    wanted = request["pid"]
    with contextlib.suppress(ChildProcessError, ProcessLookupError):
        if wanted in _running:
            os.kill(wanted, signal.SIGKILL)
        while (ended := os.waitpid(-1, 0 if wanted in _running else os.WNOHANG))[0]:
            if ended[0] in _running:
                _running.remove(ended[0])
                _statuses[ended[0]] = ended[1]
    return {"status": _statuses.pop(wanted, int(signal.SIGKILL))}
