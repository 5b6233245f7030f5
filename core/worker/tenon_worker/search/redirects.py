"""Gives a case the surroundings that the test file's guard will (suite/text/outside_guard.h)."""

from __future__ import annotations

import functools
import os
import pathlib
import types

import pytest

from . import scope


@functools.cache
def _code(statements: str) -> types.CodeType:
    return compile(statements, "<redirects>", "exec")


def enter(folder: str) -> None:
    """Nothing is undone: the next case is given the same."""
    statements = scope.settings["redirects"]
    if statements is not None:
        os.environ["HOME"] = folder
    if statements:
        names = {"monkeypatch": pytest.MonkeyPatch(), "tmp_path": pathlib.Path(folder)}
        exec(_code(statements), names)
