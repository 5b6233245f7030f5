"""Whether a traced text matches a regular expression, as a condition on its characters."""

from __future__ import annotations

import importlib
import re
import sys
from typing import Any

from . import numbers, path, texts

_parser = importlib.import_module("re._parser" if sys.version_info >= (3, 11) else "sre_parse")
CATEGORIES = {
    "DIGIT": texts.DIGITS,
    "SPACE": [(32, 32)],
    "WORD": [*texts.DIGITS, *texts.UPPER, *texts.LOWER, (95, 95)],
}
Ends = dict[int, str]  # for each place where a match may have got to, the condition for that


def _is_one_of(code: Any, items: list[Any]) -> str:
    ways = []
    for kind, value in items:
        if str(kind) == "CATEGORY":
            inside = texts.is_within(code, CATEGORIES[str(value).rpartition("_")[2]])
            ways.append(f"(not {inside})" if "NOT" in str(value) else inside)
        elif str(kind) != "NEGATE":
            ways.append(texts.is_within(code, [value if str(kind) == "RANGE" else (value, value)]))
    return f"(not {path.any_of(ways)})" if str(items[0][0]) == "NEGATE" else path.any_of(ways)


def _either(choices: list[Ends]) -> Ends:
    places = sorted({at for ends in choices for at in ends})
    ways = {at: [ends[at] for ends in choices if at in ends] for at in places}
    return {at: path.define("Bool", path.any_of(each)) for at, each in ways.items()}


def _after(ends: Ends, items: Any, codes: list[Any]) -> Ends:
    """Raises KeyError for what it cannot express, such as a look ahead."""
    for kind, value in ((str(kind), value) for kind, value in items):
        if not path.has_room():
            raise KeyError(kind)
        if kind == "AT" and "BOUNDARY" not in str(value):
            place = 0 if "BEGINNING" in str(value) else len(codes)
            ends = {at: held for at, held in ends.items() if at == place}
        elif kind == "SUBPATTERN":
            ends = _after(ends, value[-1], codes)
        elif kind == "BRANCH":
            ends = _either([_after(ends, branch, codes) for branch in value[1]])
        elif kind.endswith("_REPEAT"):
            turns = [ends]
            while turns[-1] and len(turns) <= min(value[1], len(codes) + value[0]):
                turns.append(_after(turns[-1], value[2], codes))
            ends = _either(turns[value[0] :])
        else:
            single = [("LITERAL", 10 if kind == "ANY" else value)]
            negated = [("NEGATE", None), *single]
            choices = {"IN": value, "LITERAL": single, "NOT_LITERAL": negated, "ANY": negated}[kind]
            ends = {
                at + 1: path.define("Bool", path.all_of([held, _is_one_of(codes[at], choices)]))
                for at, held in ends.items()
                if at < len(codes)
            }
    return ends


def note(how: str, result: Any, owner: Any, *arguments: Any) -> Any:
    """After the method `how` of a pattern, or that function of `re`."""
    pattern, text = (re.compile(arguments[0]), arguments[1]) if owner is re else (owner, *arguments)
    if not isinstance(pattern, re.Pattern) or not texts.is_traced(text):
        return result
    items = _parser.parse(pattern.pattern, pattern.flags)
    least, most = items.getwidth()
    is_whole = how == "fullmatch" or (how == "match" and str(items[-1][1]).startswith("AT_END"))
    most = min(most, texts.MAX_LENGTH) if is_whole else texts.MAX_LENGTH
    fits = f"(<= {least} {numbers.term(texts.length(text))} {most})"
    if path.decide(fits, least <= len(text) <= most):
        codes = texts.codes_of(text)
        starts = range(len(codes) + 1 if how == "search" else 1)
        ends = _after(dict.fromkeys(starts, "true"), items, codes)
        ways = [held for at, held in ends.items() if how != "fullmatch" or at == len(codes)]
        path.decide(path.any_of(ways), result is not None)
    return result
