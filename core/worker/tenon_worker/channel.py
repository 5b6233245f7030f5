"""The worker's end of its socket: one line of strict JSON for each message."""

from __future__ import annotations

import _thread
import array
import fcntl
import json
import math
import os
import socket
from os import write
from typing import Any

from tenon_worker import Message

# Far above the small numbers that code under test may take for descriptors.
HIGH_DESCRIPTOR = 231

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode
_decode = json.JSONDecoder().decode


def move_high(descriptor: int) -> int:
    moved = fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR)
    os.close(descriptor)
    return moved


def _spelled_out(value: Any) -> Any:
    if isinstance(value, str):
        return value.replace("\0", "\\x00").encode("utf-8", "backslashreplace").decode()
    if isinstance(value, float) and not math.isfinite(value):
        return float.__repr__(value)
    if isinstance(value, dict):
        return {_spelled_out(key): _spelled_out(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_spelled_out(item) for item in value]
    return value


def encode(kind: str, body: object) -> bytes:
    try:
        line = _encode({kind: body}).encode()
        if b"\\u0000" not in line:
            return line + b"\n"
    except ValueError:
        pass
    return _encode({kind: _spelled_out(body)}).encode() + b"\n"


class Channel:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = move_high(descriptor)
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, self._descriptor)
        self._socket.setblocking(True)
        self._lock = _thread.RLock()

    def close(self) -> None:
        self._socket.close()

    def send(self, line: bytes) -> None:
        with self._lock:
            rest = memoryview(line)
            while rest:
                rest = rest[write(self._descriptor, rest) :]

    def receive(self) -> Message | None:
        """The next request, with any descriptors that came along; None once tenon has gone."""
        pieces: list[bytes] = []
        descriptors = array.array("i")
        while not pieces or not pieces[-1].endswith(b"\n"):
            piece, extras, _, _ = self._socket.recvmsg(1 << 16, socket.CMSG_SPACE(64))
            if not piece:
                return None
            pieces.append(piece)
            for _, kind, data in extras:
                if kind == socket.SCM_RIGHTS:
                    descriptors.frombytes(data)
        request: Message = _decode(b"".join(pieces).decode())
        if descriptors:
            request["descriptors"] = list(descriptors)
        return request
