"""What the sandbox hides, and what it is lent: no recorded value may depend on either."""

from __future__ import annotations

import json
import os
from pathlib import Path

# tenon writes this beside the package when it starts a worker.
_listed = json.loads((Path(__file__).parent.parent / "withheld.json").read_bytes())

VARIABLES: frozenset[str] = frozenset(_listed["variables"])
_HIDDEN: frozenset[str] = frozenset(_listed["hidden"])
_SHOWN: frozenset[str] = frozenset(_listed["shown"])


def is_hidden(path: str | bytes | os.PathLike[str]) -> bool:
    """Whether this is a hidden file, or lies in a hidden folder."""
    real = os.path.realpath(os.fsdecode(path))
    while real not in _HIDDEN:
        if real in _SHOWN or real == os.path.dirname(real):
            return False
        real = os.path.dirname(real)
    return True
