"""Makes ``multiprocessing`` work within what a sandbox allows."""

from __future__ import annotations

import contextlib
import importlib
import os
import types
from typing import Any

_SEMAPHORE_BYTES = 32
# By address. Never freed, since a child may go on using a lock that its parent has dropped.
_blocks: dict[int, Any] = {}


def _address_of(block: Any) -> int:
    import ctypes

    address = ctypes.addressof(ctypes.c_char.from_buffer(block.create_memoryview()))
    _blocks[address] = block
    return address


class _Handle:
    """Reaches a new process as the address that the semaphore has there."""

    def __init__(self, block: Any) -> None:
        self._block = block

    def __reduce__(self) -> tuple[Any, ...]:
        return _address_of, (self._block,)


def _keep_locks_in_temporary_files(native: Any) -> None:
    import ctypes

    heap: Any = importlib.import_module("multiprocessing.heap")
    synchronize: Any = importlib.import_module("multiprocessing.synchronize")

    native_state = synchronize.SemLock.__getstate__

    def make(kind: int, value: int, most: int, name: str, unlink: bool) -> Any:
        address = _address_of(heap.BufferWrapper(_SEMAPHORE_BYTES))
        if ctypes.CDLL(None).sem_init(ctypes.c_void_p(address), 1, value) != 0:
            raise OSError(f"a semaphore cannot start at {value}")
        return native._rebuild(address, kind, most, None)

    def state(lock: Any) -> tuple[Any, ...]:
        address, *rest = native_state(lock)
        return (_Handle(_blocks[address]), *rest)

    vars(make)["_rebuild"] = native._rebuild
    heap.Arena._choose_dir = lambda *_: None
    synchronize._multiprocessing = types.SimpleNamespace(SemLock=make)
    synchronize.SemLock.__getstate__ = state


def adapt() -> None:
    with contextlib.suppress(ImportError):
        context: Any = importlib.import_module("multiprocessing.context")
        # A fork server needs a named socket. Spawning pickles and imports just as it does.
        context.ForkServerProcess._Popen = staticmethod(context.SpawnProcess._Popen)

        native = importlib.import_module("_multiprocessing").SemLock
        try:
            native(1, 1, 1, f"/tenon-{os.urandom(8).hex()}", True)
        except OSError:  # Landlock keeps /dev/shm closed, as it holds other programs' memory
            _keep_locks_in_temporary_files(native)
