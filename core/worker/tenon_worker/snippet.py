"""Runs a piece of source text, for checks on an environment and on the sandbox."""

from __future__ import annotations

from typing import Any

from tenon_worker import Emit, Message

_names: dict[str, Any] = {"__name__": "snippet"}


def run(request: Message, emit: Emit) -> Message:
    """Run ``source``, which may call ``emit``. Names last; ``result`` is taken as the answer."""
    _names["emit"] = emit
    exec(compile(request["source"], "<snippet>", "exec"), _names)
    return {"result": _names.pop("result", None)}
