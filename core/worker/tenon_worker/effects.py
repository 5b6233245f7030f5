"""Notices, and refuses, what a test must not do once it runs outside the sandbox.

This is no defence: it sees only what goes through Python. The sandbox is the defence.
"""

from __future__ import annotations

import contextlib
import errno
import glob
import os
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_HARMLESS = ("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/shm/")
# For each audit event, the places of its paths and of the folder descriptors that go with them.
_CHANGES: dict[str, tuple[tuple[int, int | None], ...]] = {
    "open": ((0, None),),
    "os.chmod": ((0, 2),),
    "os.chown": ((0, 3),),
    "os.link": ((1, 3),),
    "os.mkdir": ((0, 2),),
    "os.remove": ((0, 1),),
    "os.removexattr": ((0, None),),
    "os.rename": ((0, 2), (1, 3)),
    "os.rmdir": ((0, 1),),
    "os.setxattr": ((0, None),),
    "os.symlink": ((1, 2),),
    "os.truncate": ((0, None),),
    "os.utime": ((0, 3),),
    "shutil.rmtree": ((0, 1),),
    "sqlite3.connect": ((0, None),),
}
_ACT_ON_LINKS = {"os.remove", "os.rename", "os.symlink", "os.link"}
_NETWORK = {
    f"socket.{name}"
    for name in ("bind", "connect", "sendto", "getaddrinfo", "gethostbyname", "gethostbyaddr")
}
_FORKS = {"os.fork", "os.forkpty"}
_PROGRAMS = {"subprocess.Popen", "os.exec", "os.posix_spawn", "os.system"}
_EVENTS = {*_CHANGES, *_NETWORK, *_FORKS, *_PROGRAMS, "os.kill", "os.killpg"}

may_compile = False  # kernels that are being compared run a compiler on their first call


class _Watch:
    def __init__(self, folders: tuple[str, ...]) -> None:
        self.folders = tuple(os.path.join(os.path.realpath(folder), "") for folder in folders)
        self.seen: list[str] = []
        self.children_before: set[int] | None = None

    def refuse(self, effect: str) -> None:
        if effect not in self.seen and len(self.seen) < 20:
            self.seen.append(effect)
        raise PermissionError(errno.EACCES, f"a test may not do this: {effect}")

    def check_change(self, event: str, path: Any, folder_fd: Any) -> None:
        if not isinstance(path, (str, bytes, os.PathLike)):
            return
        name = os.fsdecode(path)
        if "\0" in name or not name or name.startswith(_HARMLESS):
            return
        if event == "sqlite3.connect" and name.startswith((":memory:", "file::memory:")):
            return
        in_folder = isinstance(folder_fd, int) and folder_fd >= 0
        whole = os.path.join(f"/proc/self/fd/{folder_fd}" if in_folder else "", name)
        head, tail = os.path.split(whole)
        if event in _ACT_ON_LINKS:
            real = os.path.join(os.path.realpath(head), tail)
        else:
            real = os.path.realpath(whole)
        if os.path.join(real, "").startswith(self.folders) or "/__pycache__" in real:
            return
        if event != "os.mkdir" or not os.path.isdir(real):
            self.refuse(f"write {name}")

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _NETWORK:
            self.refuse("open a socket")
        elif event in _PROGRAMS and not (may_compile or _library_is_importing()):
            self.refuse("run another program")
        elif event in _FORKS or event in _PROGRAMS:
            if self.children_before is None:
                self.children_before = _children()
        elif event in ("os.kill", "os.killpg"):
            if arguments[1] != 0 and arguments[0] not in {os.getpid(), *_children()}:
                self.refuse(f"signal process {arguments[0]}")
        elif event != "open" or arguments[2] & _WRITE_FLAGS:
            for path, fd in _CHANGES[event]:
                folder_fd = arguments[fd] if fd is not None and fd < len(arguments) else None
                self.check_change(event, arguments[path], folder_fd)

    def end_lasting_processes(self) -> None:
        if self.children_before is None:
            return
        for pid in _children() - self.children_before:
            with contextlib.suppress(OSError):
                if b"resource_tracker" not in Path(f"/proc/{pid}/cmdline").read_bytes():
                    name = os.fsdecode(Path(f"/proc/{pid}/comm").read_bytes())
                    self.seen.append(f"leave running {name.strip()}")
                    os.kill(pid, signal.SIGKILL)


def _library_is_importing() -> bool:
    frame = sys._getframe()
    while frame.f_back and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    installed = {"site-packages", "dist-packages"} & {*frame.f_code.co_filename.split(os.sep)}
    return bool(installed) and frame.f_globals.get("__name__") != "__main__"


def _children() -> set[int]:
    """Those that have not ended."""
    found = set()
    for path in glob.glob("/proc/[0-9]*/stat"):
        with contextlib.suppress(OSError, ValueError), open(path, "rb") as file:
            state, parent = file.read().rpartition(b")")[2].split()[:2]
            if int(parent) == os.getpid() and state != b"Z":
                found.add(int(path.split("/")[2]))
    return found


_watch: _Watch | None = None
_hooked = False


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if _watch is not None and event in _EVENTS:
        _watch.audit(event, arguments)


@contextlib.contextmanager
def watching(*folders: str) -> Iterator[list[str]]:
    """Allow changes inside `folders` alone. The list that it gives is complete after the block."""
    global _watch, _hooked
    if not _hooked:
        sys.addaudithook(_audit)
        _hooked = True
    outer, watch = _watch, _Watch(folders)
    _watch = watch
    try:
        yield watch.seen
    finally:
        _watch = None
        watch.end_lasting_processes()
        _watch = outer
