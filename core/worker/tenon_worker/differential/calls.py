"""Runs a program from core/differential/call.c on the cases that exchange.c has mapped."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import importlib
import itertools
import mmap
import sys
import time
import warnings
from collections.abc import Iterable, Iterator
from typing import Any, Callable

from tenon_worker import Emit, Message

HEARTBEAT_SECONDS = 0.25
MAX_MESSAGE = 300

Signature = list[tuple[Any, tuple[int, ...]]]


def prepare(request: Message, emit: Emit) -> Message:
    """Import the library, so that forks need not, and report its version."""
    warnings.simplefilter("ignore")
    importlib.import_module("numpy").seterr(all="ignore")
    module = importlib.import_module(request["module"])
    exec(request["setup"], {})
    for namespace in request["namespaces"]:
        with contextlib.suppress(Exception):  # mining reports what is missing
            importlib.import_module(namespace)
    installed = "-packages/" in str(getattr(module, "__file__", None))
    return {
        "version": str(getattr(module, "__version__", "unversioned")),
        "source": "" if installed else _source_digest(module.__name__),
    }


def _source_digest(package: str) -> str:
    """Code that is being worked on changes while its version does not."""
    digest = hashlib.sha256()
    for name, module in sorted(sys.modules.items()):
        path = getattr(module, "__file__", None) if (name + ".").startswith(package + ".") else None
        if path:
            with contextlib.suppress(OSError), open(path, "rb") as source:
                digest.update(source.read())
    return digest.hexdigest()


@functools.lru_cache(maxsize=512)
def _load(program: str) -> dict[str, Any]:
    names: dict[str, Any] = {"__name__": "tenon_call"}
    exec(compile(program, "<call>", "exec"), names)
    return names


@functools.cache
def _map(path: str) -> mmap.mmap:
    with open(path, "r+b") as file:
        return mmap.mmap(file.fileno(), 0)


def _values(shared: mmap.mmap, count: int, argument: Message) -> Iterable[Any]:
    """One argument's value in each of several alike cases, with bfloat16 widened exactly."""
    numpy = sys.modules["numpy"]
    narrow = argument["dtype"] == "bfloat16"
    dtype = "uint16" if narrow else argument["dtype"]
    stack = numpy.ndarray([count, *argument["shape"]], dtype, shared, argument["at"])
    if narrow:
        stack = (stack.astype("uint32") << 16).view("float32")
    return iter(stack) if argument["shape"] else (stack[i, ...] for i in range(count))


def _leaves(result: Any) -> Iterator[Any]:
    if isinstance(result, (tuple, list)):
        for part in result:
            yield from _leaves(part)
    elif result is not None:
        yield result


def _write(shared: mmap.mmap, result: Any, array: Callable[[Any], Any], narrow: bool) -> Signature:
    """Append the result's arrays to the outputs; `narrow` when some may be bfloat16."""
    signature = []
    for part in _leaves(result) if isinstance(result, (tuple, list)) else (result,):
        values = array(part)
        dtype = values.dtype
        if dtype.kind not in "fcbiu":
            raise TypeError(f"the result is a {type(part).__name__}, not an array of numbers")
        signature.append((dtype, values.shape))
        if narrow and "bfloat16" in str(getattr(part, "dtype", "")):
            signature[-1] = ("bfloat16", values.shape)
            values = (values.view("uint32") >> 16).astype("uint16")
        shared.write(
            values.data if values.size > 256 and values.flags.c_contiguous else values.tobytes()
        )
    return signature


def _describe(outcome: Signature | str, count: int) -> Message:
    if isinstance(outcome, str):
        return {"count": count, "error": outcome}
    outputs = [
        {"dtype": getattr(dtype, "name", dtype), "shape": list(shape)} for dtype, shape in outcome
    ]
    return {"count": count, "outputs": outputs}


def _outcomes(request: Message, emit: Emit) -> Iterator[Signature | str]:
    """For each case, the types of the outputs that it wrote, or its error."""
    program, shared = _load(request["program"]), _map(request["file"])
    tensor, call, array = program["tensor"], program["run"], program["array"]
    in_hand = memoryview(shared).cast("q")
    shared.seek(request["outputs_at"])
    half_full = (request["outputs_at"] + len(shared)) // 2
    clock = time.monotonic
    heartbeat, give_up = clock() + HEARTBEAT_SECONDS, clock() + request.get("patience", 1e9)
    index = 0
    for alike in request["runs"]:
        dtypes = [argument["dtype"] for argument in alike["arguments"]]
        narrow = "bfloat16" in dtypes
        columns = [_values(shared, alike["count"], argument) for argument in alike["arguments"]]
        for case in zip(*columns) if columns else itertools.repeat((), alike["count"]):
            in_hand[0] = index
            index += 1
            start = shared.tell()
            try:
                yield _write(shared, call(*map(tensor, case, dtypes)), array, narrow)
            except (Exception, SystemExit) as error:
                shared.seek(start)
                yield " ".join(f"{type(error).__name__}: {error}"[:MAX_MESSAGE].split())
            now = clock()
            if now > give_up or start > half_full:
                return
            if now > heartbeat:
                heartbeat = now + HEARTBEAT_SECONDS
                emit({})


def _resident_bytes() -> int:
    with contextlib.suppress(OSError), open("/proc/self/statm") as statm:
        return int(statm.read().split()[1]) * mmap.PAGESIZE
    return 1


def run(request: Message, emit: Emit) -> Message:
    """Answer the cases in order. It may stop early, and is then sent the rest again."""
    started = time.monotonic()
    runs = [
        _describe(outcome, len(list(same)))
        for outcome, same in itertools.groupby(_outcomes(request, emit))
    ]
    return {"runs": runs, "seconds": time.monotonic() - started, "resident": _resident_bytes()}
