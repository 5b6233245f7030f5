"""The decisions that a traced case makes, as SMT-LIB text over the case's own numbers and texts."""

from __future__ import annotations

import sys
import types

from .. import Message

MAX_TERMS = 3000
MAX_DECISIONS = 400

target_file = ""
variables: dict[str, Message] = {}  # by name: leaf, role, value, and a character's index
texts: dict[str, Message] = {}  # the case's strings and bytes, by leaf
_terms: list[str] = []
_decisions: list[Message] = []
_seen: set[str] = set()


def begin(filename: str) -> None:
    global target_file
    target_file = filename
    for state in (variables, texts, _terms, _decisions, _seen):
        state.clear()


def has_room() -> bool:
    return len(_terms) < MAX_TERMS


def variable(leaf: int, role: str, value: float, index: int = 0) -> str:
    """`role` is int, float, length, char, byte, rank or size."""
    name = f"{role}_{leaf}_{index}"
    variables.setdefault(name, {"leaf": leaf, "role": role, "value": value, "index": index})
    return name


def define(sort: str, text: str) -> str:
    """Names a term, so that what a loop builds from it does not double at each step."""
    _terms.append(f"(define-fun t{len(_terms)} () {sort} {text})")
    return f"t{len(_terms) - 1}"


def _lines() -> list[int]:
    lines = []
    frame: types.FrameType | None = sys._getframe()
    while frame:
        if frame.f_code.co_filename == target_file:
            lines.append(frame.f_lineno)
        frame = frame.f_back
    return lines


def decide(condition: str, outcome: bool, *, incidental: bool = False) -> bool:
    """Notes that the condition was found to be `outcome`. An incidental one only says what later
    terms take for granted, such as a length; it is never turned round."""
    held = condition if outcome else f"(not {condition})"
    if len(_decisions) < MAX_DECISIONS and held not in _seen and (lines := _lines()):
        _seen.add(held)
        _decisions.append({"held": held, "lines": lines, "incidental": incidental})
    return outcome


def all_of(conditions: list[str]) -> str:
    return f"(and true {' '.join(conditions)})"


def any_of(conditions: list[str]) -> str:
    return f"(or false {' '.join(conditions)})"


def report() -> Message | None:
    if all(decision["incidental"] for decision in _decisions):
        return None
    about_case = {"variables": dict(variables), "texts": dict(texts)}
    return {**about_case, "terms": list(_terms), "decisions": list(_decisions)}
