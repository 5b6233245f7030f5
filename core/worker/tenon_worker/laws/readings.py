"""Reads what a callable's annotation and docstring promise of its result."""

from __future__ import annotations

import builtins
import functools
import numbers
import re
import typing
from typing import Any

from .. import Message, subject
from ..domains import hints, members, prose
from . import values
from .book import Inapplicable, mechanic
from .scene import Scene

HEADING = r"(?:[A-Z][a-z]+(?: [A-Za-z]+)?:\s*$|[A-Z][\w ]+\n\s*---|\s*>>>|:\w+|\.\. )"
HEDGED = re.compile(
    r"(?i)\b(if|when|unless|otherwise|or(?! equal)|usually|typically|may|can|default|depend\w*|"
    r"approximately|roughly|except|for (?!each|every|any|all)|tuple|optional|not)\b"
)
OF_THE_WHOLE = re.compile(
    r"(?i)(the |its |their )?(it|they|all|each|every|always|guaranteed|result|return|output|value|"
    r"element|item|entries|this|(normali[sz]|scal|sort|order|clip|clamp|wrapp|bound)ed|(is|lies) )"
)
CONDITIONS = {
    "negative": ["-1"], "zero": ["0"], "not positive": ["0", "-1"], "non-positive": ["0", "-1"],
    "< 0": ["-1"], "<= 0": ["0", "-1"], "< 1": ["0"], "less than 1": ["0"], "less than 0": ["-1"],
    "less than one": ["0"], "empty": ["$x[:0]"],
}  # fmt: skip


def section(doc: str, titles: str) -> str:
    """The text under a heading, in Google's, NumPy's or Sphinx's style."""
    match = re.search(
        rf"(?m)^[ \t]*(?:(?:{titles}):|(?:{titles})\n\s*-{{3,}}|:(?i:{titles})\b[^:\n]*:)", doc
    )
    if not match:
        return ""
    rest = doc[match.end() :].lstrip("\n")
    return re.split(rf"(?m)\n\s*\n(?!\s)|^{HEADING}|\n\s*\n\s*(?:Example|Note|>>>)", " " + rest)[
        0
    ].strip()


def about_result(scene: Scene) -> str:
    """The section on the result; else a first sentence that begins with "Return"."""
    doc = scene.call.facts["doc"]
    first = re.match(r"(?s)Returns? .*?(?:\.(?:\s|$)|\n\n|$)", doc)
    return section(doc, "Returns?") or (first[0] if first else "")


def first_line(text: str, words: str) -> str:
    """The line on which some words begin, to be found again in the source."""
    start = text.rfind("\n", 0, max(text.find(words.split("\n")[0]), 0)) + 1
    return text[start:].partition("\n")[0].strip()


@functools.cache
def _hint(annotation: str) -> Any:
    return hints.resolve(annotation, hints.namespace(subject.current().module.__name__))


def _fits(value: Any, hint: Any) -> bool:
    """NumPy's scalars pass for Python's and for arrays, and a bool for an int."""
    plain = (
        value.item() if getattr(value, "shape", None) == () and hasattr(value, "item") else value
    )
    alike = [value, plain, int(plain) if isinstance(plain, bool) else plain]
    names = [getattr(typing.get_origin(o) or o, "__name__", "") for o in hints.options(hint)]
    if isinstance(plain, numbers.Number) and {"ndarray", "Array", "ArrayLike"} & set(names):
        return True
    return any(members.fits(each, hint) for each in alike)


def _misfit(value: Any, hint: Any, path: str) -> tuple[Any, Any, str] | None:
    options = hints.options(hint)
    kinds = [typing.get_origin(option) or option for option in options]
    arguments = (
        typing.get_args(options[kinds.index(type(value))]) if kinds.count(type(value)) == 1 else ()
    )
    if type(value) in (list, tuple) and arguments:
        alike = type(value) is list or arguments[-1] is ...
        if not alike and len(arguments) != len(value):
            return value, hint, path
        pairs = zip(value, arguments[:1] * len(value) if alike else arguments)
        found = (_misfit(item, inner, f"{path}[{i}]") for i, (item, inner) in enumerate(pairs))
        return next(filter(None, found), None)
    simple = type(value).__module__ == "builtins" and not callable(value) or values.library(value)
    vague = any(
        isinstance(kind, hints.Unresolved) or hasattr(kind, "__supertype__") for kind in kinds
    )
    if (
        type(value) in (dict, set)
        and type(value) in kinds
        or value is NotImplemented
        or type(value) is complex
    ):
        return None
    return (value, hint, path) if simple and not vague and not _fits(value, hint) else None


@mechanic
def annotated_result(scene: Scene) -> Message:
    annotation = scene.call.facts["returns"]
    if not annotation or _hint(annotation) is Any or hasattr(scene.result, "__next__"):
        raise Inapplicable
    misfit = _misfit(scene.result, _hint(annotation), "")
    value, hint, path = misfit or (scene.result, _hint(annotation), "")
    kinds = [typing.get_origin(option) or option for option in hints.options(hint)]
    names = [getattr(kind, "__name__", "") for kind in kinds]
    if all(getattr(builtins, n, 0) is k for n, k in zip(names, kinds)) and bool(
        misfit
    ) != isinstance(value, tuple(kinds)):
        fits = f"isinstance(got, {names[0] if len(names) == 1 else '(' + ', '.join(names) + ')'})"
    elif misfit and type(value) in kinds:
        fits = f"len(got) != {len(value)}"
    elif misfit and any(getattr(kind, "_name", "") == "Literal" for kind in kinds):
        fits = f"got != {value!r}"
    else:
        fits = f"type(got).__name__ {'!=' if misfit else '=='} {type(value).__name__!r}"
    found = {"path": path, "fits": fits, "type": type(value).__name__, "annotation": annotation}
    if misfit and {type(value).__name__, *names} >= {"list", "tuple"}:
        found["doubt"] = "a list and a tuple mostly serve alike"
    return {**found, "expected": annotation + f", at {path}" * bool(path), "quote": "->"}


def _statements(scene: Scene) -> list[str]:
    """What is said of the result: its section, a summary that names it, and later sentences."""
    description = re.split(rf"(?m)^\s*{HEADING}", scene.call.facts["doc"])[0]
    sentences = re.split(r"(?<=\.)\s+|\n\n", description)
    named = [
        each
        for place, each in enumerate(sentences)
        if re.match(r"Returns? |(The )?([Rr]esult|[Oo]utput|returned \w+)s? ", each)
        or place == 0
        and re.match(r"(The|An?) (?!.*\b(of|for|from|given|takes?|with)\b.*\b(in|between) )", each)
    ]
    return [text for text in dict.fromkeys([about_result(scene), *named]) if text]


def _promise(scene: Scene, pattern: str) -> tuple[re.Match[str], Message]:
    """A match in what is said of the result, if that is said without conditions."""
    if type(scene.result) in (tuple, dict) or scene.result is None:
        raise Inapplicable
    reason = ""
    for text in _statements(scene):
        plain = " ".join(re.sub(r":math:|[`$]", "", text).split())
        match = re.search(pattern, plain, re.IGNORECASE)
        if not match:
            continue
        _, stop, sentence = plain[: match.start()].rpartition(". ")
        if HEDGED.search(text):
            reason = "what the docstring says of the result has conditions"
        elif stop and sentence and not OF_THE_WHOLE.match(sentence):
            reason = "the docstring may speak of a part of the result"
        else:
            quote = first_line(text, match[0].split()[-1])
            return match, {"quote": quote, "expected": match[0].strip()}
    raise Inapplicable(reason)


@mechanic
def documented_range(scene: Scene) -> Message:
    number = rf"{prose.NUMBER}|-?(?:2 ?\*? ?)?(?:pi|π)"
    match, holes = _promise(
        scene,
        rf"\b(?:in|within|range|interval|to|into):? (?:of )?[\[(] ?({number}), ?({number}) ?([\])])"
        rf"|\b(?:between|rang\w+ from) ({number}) (?:and|to) ({number})"
        r"|(?:^|\ban? |\bthe |\bis |always |, )non-?negative",
    )
    ends = [end for end in match.groups() if end and end not in ")]"] or ["0", "inf"]
    low, high = (
        float(
            re.sub(r"2 ?\*? ?(pi|π)", "6.2831854", e)
            .replace("pi", "3.1415927")
            .replace("π", "3.1415927")
        )
        for e in ends
    )
    if not low < high or not values.numbers_in(scene.result):
        raise Inapplicable
    slack = 1e-5 * max(1, abs(low))
    upper = f" <= {high + slack:.7g}" if ends[1] != "inf" else ""
    return {
        **holes,
        "expected": re.sub("^(in)?to ", "in ", holes["expected"]),
        "within": f"{low - slack:.7g} <= value{upper}",
    }


@mechanic
def documented_order(scene: Scene) -> Message:
    match, holes = _promise(
        scene,
        r"\b(?:in )?(?:strictly )?(a|de)(?:scending|creasing)(?: order)?"
        r"|\bin increasing order|\bsorted\b|\b(?:larg|high|bigg|small|low)est (?:first|to \w+est)",
    )
    other = re.search(
        r"(?i)\b(by|indices|index|keys?|according|from|of (a|the|two) sorted)\b",
        match.string,
    )
    flat = type(scene.result) is list or len(getattr(scene.result, "shape", ())) == 1
    if (
        other
        or not flat
        or re.search(r"reverse|descending|key", " ".join(scene.call.facts["parameters"]))
    ):
        raise Inapplicable
    falling = bool(
        re.search(
            r"(?i)(?<!non-)de(scending|creasing)|reverse|(larg|high|bigg)est (first|to)",
            match.string,
        )
    )
    return {**holes, "reverse": ", reverse=True" * falling}


@mechanic
def documented_total(scene: Scene) -> Message:
    """That the result sums to one, or has length one."""
    match, holes = _promise(
        scene,
        r"\b(sum(?:s|ming)?|add(?:s|ing)?)(?: up)? to (?:one|1(?:\.0)?\b(?!\d))"
        r"|\bunit[- ](?:length|norm|vector|quaternion)",
    )
    if len(getattr(scene.result, "shape", [0])) != 1 or not values.numbers_in(scene.result):
        raise Inapplicable
    summary = scene.call.leaf + " " + scene.call.facts["doc"].partition("\n\n")[0]
    if not match[1] and not re.search("(?i)normali|unit", summary):
        raise Inapplicable  # it may only hand on the length that its input must have
    return {**holes, "term": "value" if match[1] else "value**2"}


@mechanic
def documented_symmetry(scene: Scene) -> Message:
    shape: tuple[int, ...] = getattr(scene.result, "shape", ())
    if len(shape) != 2 or shape[0] != shape[1] or "complex" in values.dtype(scene.result):
        raise Inapplicable
    match, holes = _promise(scene, r"(?<![\w-])(?<!skew )(?<!anti )symmetric\b")
    given = (scene.value(part["text"]) for part in scene.call.arguments)
    takes_one = any(getattr(each, "shape", None) == shape for each in given)
    if takes_one and not re.search(r"(?i)symmetri[sz]e", scene.call.leaf + scene.doc()):
        raise Inapplicable  # it may only hand on the symmetry that its input must have
    return holes


@mechanic
def documented_length(scene: Scene) -> Message:
    match, holes = _promise(
        scene, r"\b(?:same (?:length|number of \w+)|as many \w+|as long) as (?:the |in )?(\w+)"
    )
    given = scene.call.arguments
    part = scene.call.argument(match[1]) or (given[0] if match[1] == "input" and given else None)
    if not part or len(getattr(scene.value(part["text"]), "shape", [0])) != 1:
        raise Inapplicable
    return {"quote": holes["quote"], "like": part["text"]}


@mechanic
def documented_refusals(scene: Scene) -> list[Message]:
    """A call for each "ValueError: if `n` is negative" of the docstring."""
    found = []
    text = section(scene.call.facts["doc"], "Raises?")
    named = re.search(r":raises? (\w+):", scene.call.facts["doc"])
    plain = " ".join(re.sub(r"[`*]", "", f"{named[1]} {text}" if named else text).split())
    for kind, condition in re.findall(r"(\w+Error)\b:?(.*?)(?=\w+Error\b|$)", plain):
        for name, words in re.findall(
            rf"(?:[Ii]f|[Ww]hen|or) (?:the )?(\w+) (?:is |are )?({'|'.join(CONDITIONS)})"
            r"(?=[.,;]| or |\s*$)",
            condition,
        ):
            part = scene.call.argument(name)
            if not part or not hasattr(builtins, kind) or " and " in condition:
                continue
            value = scene.value(part["text"])
            if (type(value) in (int, float)) == (words == "empty") or type(value) in (
                dict,
                set,
                type(None),
            ):
                continue
            for source in CONDITIONS[words]:
                source = repr(type(value)(source)) if words != "empty" else source
                call = scene.call.with_argument(name, source.replace("$x", part["text"]))
                found.append(
                    {
                        "refused": call,
                        "kind": kind,
                        "quote": kind,
                        "expected": kind,
                        "case": f"{name} is {words}",
                    }
                )
    return found
