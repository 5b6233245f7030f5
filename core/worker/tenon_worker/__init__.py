"""The Python side of tenon's workers. The C side is core/exec/python/worker.h.

A request ``{"op": "module.function", ...}`` calls ``tenon_worker.module.function(request, emit)``;
the module, which may be in a subpackage, is imported on first use::

    def describe(request: Message, emit: Emit) -> Message:
        emit({"started": request["name"]})  # reaches C at once, even if a crash follows
        return {"size": 3}

Messages travel on a descriptor of their own as strict JSON: non-finite floats become "inf", "-inf"
and "nan", NULs and lone surrogates are spelled out with a backslash, and a value that JSON does not
know is an error. Any exception that leaves a handler, SystemExit included, ends the request as
"raised", and the process lives on. Module globals last as long as the process, and forks inherit
them. Standard input is empty, so input() raises EOFError; stdout and stderr are unbuffered.

The spec's import paths come first on sys.path. A handler's module is imported without them, so a
project's ``ast.py`` cannot shadow what it imports at its top. Use ``own_imports`` for later ones.
"""

from __future__ import annotations

import contextlib
import gc
import sys
from collections.abc import Iterator
from typing import Any, Callable

Message = dict[str, Any]
Emit = Callable[[Message], None]

USUAL_THRESHOLDS = gc.get_threshold()  # of the collector, which a worker makes lazier
_OWN_PATH = list(sys.path)


@contextlib.contextmanager
def own_imports() -> Iterator[None]:
    """Import from the interpreter's own path, whatever has been put on sys.path since."""
    path, sys.path = sys.path, list(_OWN_PATH)
    try:
        yield
    finally:
        sys.path = path
