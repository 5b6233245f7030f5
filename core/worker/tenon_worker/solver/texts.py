"""Strings and bytes that know which of the case's characters they hold, as numbers.py has it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Callable

from . import numbers, path

MAX_LENGTH = 80
DIGITS, UPPER, LOWER = [(48, 57)], [(65, 90)], [(97, 122)]
CLASSES = {
    "isdigit": DIGITS, "isdecimal": DIGITS, "isnumeric": DIGITS, "isalpha": UPPER + LOWER,
    "isalnum": DIGITS + UPPER + LOWER, "isupper": UPPER, "islower": LOWER, "isspace": [(32, 32)],
}  # fmt: skip


class _Traced:
    codes: list[Any]  # of each character: an int, traced or not
    leaf: int | None  # of a whole text of the case, whose length may change too


def is_traced(value: Any) -> bool:
    return isinstance(value, _Traced)


def plain(value: Any) -> Any:
    if not is_traced(value):
        return value
    return (str if isinstance(value, str) else bytes).__getitem__(value, slice(None))[:]


def codes_of(value: Any) -> list[Any]:
    """They hold for the length that it has now."""
    if not is_traced(value):
        return list(map(ord, value)) if isinstance(value, str) else list(value)
    if value.leaf is not None:
        path.decide(numbers.relation("=", length(value), len(value)), True, incidental=True)
    return list(value.codes)


def made(value: Any, codes: list[Any], leaf: int | None = None) -> Any:
    if len(codes) != len(value) or leaf is None and not any(map(numbers.is_traced, codes)):
        return value
    text = Text(value) if isinstance(value, str) else Bytes(value)
    text.codes, text.leaf = codes, leaf
    return text


def _code_at(value: Any, leaf: int, index: int) -> Any:
    """Past the end, a text that grows goes on as it ended."""
    part = plain(value)[index : index + 1] or plain(value)[-1:]
    now, role = ord(part) if part else ord("1"), "char" if isinstance(value, str) else "byte"
    return numbers.named(now, path.variable(leaf, role, now, index))


def of_case(leaf: int, value: Any) -> Any:
    if len(value) > MAX_LENGTH:
        return value
    path.variable(leaf, "length", len(value))
    path.texts[str(leaf)] = {"codes": codes_of(value), "bytes": isinstance(value, bytes)}
    return made(value, [_code_at(value, leaf, i) for i in range(len(value))], leaf)


def length(value: Any) -> Any:
    """A text that ends as one of the case's own does is taken to grow with it."""
    if not is_traced(value):
        return len(value)
    if value.leaf is not None:
        return numbers.named(len(value), path.variable(value.leaf, "length", len(value)))
    last = path.variables.get(getattr(value.codes[-1], "term", ""), {})
    whole = path.variables.get(f"length_{last.get('leaf')}_0", {}).get("value", 0)
    if last.get("index") != whole - 1 or len(value) < whole / 2:
        return len(value)
    return numbers.named(whole, path.variable(last["leaf"], "length", whole)) + (len(value) - whole)


def _same(left: list[Any], right: list[Any]) -> str:
    if len(left) != len(right):
        return "false"
    return path.all_of([numbers.relation("=", a, b) for a, b in zip(left, right)])


def _begins(text: Any, prefix: Any, symbol: str) -> str:
    wanted = codes_of(prefix)
    if text.leaf is None:
        return _same(text.codes if symbol == "=" else text.codes[: len(wanted)], wanted)
    own = [_code_at(text, text.leaf, i) for i in range(len(wanted))]
    return path.all_of([numbers.relation(symbol, length(text), len(wanted)), _same(own, wanted)])


def equality(text: Any, other: Any) -> str:
    alike = isinstance(other, str if isinstance(text, str) else bytes) and len(other) <= MAX_LENGTH
    return _begins(text, other, "=") if alike else "false"


def containment(whole: Any, part: Any) -> str:
    codes, wanted = codes_of(whole), codes_of(part)
    starts = range(len(codes) - len(wanted) + 1)
    return path.any_of([_same(codes[at : at + len(wanted)], wanted) for at in starts])


def is_within(code: Any, ranges: list[tuple[int, int]]) -> str:
    return path.any_of([f"(<= {low} {numbers.term(code)} {high})" for low, high in ranges])


def _equals(self: Any, other: Any) -> Any:
    outcome = plain(self) == plain(other)
    return path.decide(equality(self, other), outcome) if isinstance(outcome, bool) else outcome


def _item(self: Any, key: Any) -> Any:
    value = plain(self)[key]
    if isinstance(key, slice):
        fixed = all(type(end) is int and end >= 0 for end in (key.start or 0, key.stop))
        whole = fixed and key.stop <= len(self)  # the text's length then makes no difference
        return made(value, (self.codes if whole else codes_of(self))[key])
    code = (self.codes if numbers.plain(key) >= 0 else codes_of(self))[key]
    return made(value, [code]) if isinstance(self, str) else code


def _items(self: Any) -> Iterator[Any]:
    return (_item(self, index) for index, _ in enumerate(codes_of(self)))


def joined(value: Any, parts: list[Any]) -> Any:
    return made(value, [code for part in parts for code in codes_of(part)])


def _affix(name: str) -> Callable[..., Any]:
    def method(self: Any, affixes: Any, *span: Any) -> Any:
        outcome = getattr(plain(self), name)(affixes, *span)
        ways = [
            _begins(self, affix, ">=")
            if name == "startswith"
            else _same(codes_of(self)[len(self) - len(affix) :], codes_of(affix))
            for affix in (affixes if isinstance(affixes, tuple) else [affixes])
        ]
        return outcome if span else path.decide(path.any_of(ways), outcome)

    return method


def _class_test(name: str) -> Callable[..., Any]:
    def method(self: Any) -> bool:
        each = [is_within(code, CLASSES[name]) for code in codes_of(self)]
        filled = numbers.relation(">", length(self), 0)
        return path.decide(path.all_of([filled, *each]), getattr(plain(self), name)())

    return method


def _cleaning(name: str) -> Callable[..., Any]:
    """A method that leaves most texts as they are, or only drops characters or changes case."""

    def method(self: Any, *arguments: Any) -> Any:
        value = getattr(plain(self), name)(*map(plain, arguments))
        if value == plain(self):
            return self
        kept: list[Any] = []
        wanted = codes_of(value)
        for code in codes_of(self):
            shift = wanted[len(kept)] - numbers.plain(code) if len(kept) < len(wanted) else None
            if shift == 0 or shift and name in ("lower", "upper", "casefold"):
                kept.append(code + shift if shift else code)
        return made(value, kept)

    return method


def _splitting(name: str) -> Callable[..., Any]:
    def method(self: Any, *arguments: Any, **options: Any) -> Any:
        parts = getattr(plain(self), name)(*arguments, **options)
        codes, at, pieces = codes_of(self), 0, []
        for part in parts:
            at = plain(self).find(part, at)
            pieces.append(made(part, codes[at : at + len(part)]))
            at += len(part)
        if not arguments or not arguments[0] or len(arguments[0]) != 1:
            return type(parts)(pieces)
        marks = _count(self, arguments[0])
        for code in codes:
            is_mark = numbers.relation("=", code, ord(arguments[0]))
            path.decide(is_mark, numbers.plain(code) == ord(arguments[0]), incidental=True)
        if isinstance(parts, tuple):
            bool(marks)
        return Pieces(pieces, marks + 1) if isinstance(parts, list) else tuple(pieces)

    return method


class Pieces(list):  # type: ignore[type-arg]
    """What `split` gives, with its length as a traced number."""

    def __init__(self, pieces: list[Any], count: Any) -> None:
        super().__init__(pieces)
        self.traced_length = count


def _count(self: Any, part: Any, *span: Any) -> Any:
    found = plain(self).count(part, *span)
    if span or isinstance(part, int) or len(part) != 1:
        return found
    hits = (f"(ite {numbers.relation('=', code, ord(part))} 1 0)" for code in codes_of(self))
    return numbers.derived(found, f"(+ 0 0 {' '.join(hits)})")


def _ordering(name: str) -> Callable[..., Any]:
    def method(self: Any, other: Any) -> Any:
        outcome = getattr(plain(self), name)(plain(other))
        if isinstance(outcome, bool) and len(self) == len(other) == 1:
            getattr(self.codes[0], name)(codes_of(other)[0])
        return outcome

    return method


def _contains(self: Any, part: Any) -> bool:
    outcome = plain(part) in plain(self)
    return outcome if isinstance(part, int) else path.decide(containment(self, part), outcome)


_METHODS: dict[str, Any] = {
    "__hash__": lambda self: hash(plain(self)),
    "__eq__": _equals,
    "__ne__": lambda self, other: not _equals(self, other),
    "__bool__": lambda self: length(self) > 0,
    "__getitem__": _item,
    "__iter__": _items,
    "__contains__": _contains,
    "__add__": lambda self, other: joined(plain(self) + plain(other), [self, other]),
    "__radd__": lambda self, other: joined(other + plain(self), [other, self]),
    "__deepcopy__": lambda self, memo: self,
    "count": _count,
    **{name: _affix(name) for name in ("startswith", "endswith")},
    **{name: _class_test(name) for name in CLASSES},
    **{name: _ordering(name) for name in ("__lt__", "__le__", "__gt__", "__ge__")},
    **{name: _splitting(name) for name in ("split", "rsplit", "partition", "rpartition")},
    **{
        name: _cleaning(name)
        for name in ["strip", "lstrip", "rstrip", "replace", "lower", "upper", "casefold"]
    },
}
Text: Any = type("str", (str, _Traced), _METHODS)
Bytes: Any = type("bytes", (bytes, _Traced), _METHODS)
