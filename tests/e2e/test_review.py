"""A suite as its reviewer reads it, and under edits that change nothing or something."""

import ast
import re
from pathlib import Path

FLAGS = ("--generator", "search", "--seed", 1, "--set", "run.mutation_seconds=0", "--json")

SOURCE = '''
import functools
import random

def median(values: list[float]) -> float:
    """Return the middle value."""
    ordered = _ordered(values)
    if not ordered:
        raise ValueError("there are no values to take the median of")
    half = len(ordered) // 2
    return ordered[half] if len(ordered) % 2 else (ordered[half - 1] + ordered[half]) / 2

def _ordered(values):
    return sorted(values)

def _unused(n: int):
    return n + 1

def digest(text: str) -> int:
    return sum(i * ord(c) for i, c in enumerate(text))

def jitter(x: float) -> tuple[float, float]:
    return 2 * x, x + random.random()

def double(n):
    """
    >>> double(2)
    4
    >>> double("ab")
    'abab'
    """
    return n * 2

class Log:
    def __init__(self):
        self._entries = []

    def add(self, entry: int) -> None:
        self._entries.append(entry)

    def total(self) -> int:
        return sum(self._entries)

    def __repr__(self):
        return f"Log of {len(self._entries)}"

@functools.singledispatch
def kind(thing):
    return "other"

@kind.register
def _(thing: int):
    return "number"

def test_median():
    assert median([1.0]) == 1.0
'''

HARMLESS = [
    ("_ordered", "_in_order"),
    ("_entries", "_items"),
    ("Log of {", "Log with {"),
    ("x + random.random()", "x + random.random() * random.random()"),
    ('median of")', 'median of, sorry")'),
]
MISTAKES = {
    "median": ("return sorted(values)", "return list(values)"),
    "digest": ("i * ord(c)", "ord(c) * (i > 0)"),
    "jitter": ("2 * x", "x * x"),
    "log_total": ("sum(self._entries)", "0"),
}


def edited(changes):
    source = SOURCE
    for old, new in changes:
        assert old in source
        source = source.replace(old, new)
    return source


def test_a_suite_reads_well_and_binds_to_behaviour(tenon, write, plain_pytest):
    write("subject.py", SOURCE)
    result = tenon("run", "subject.py", *FLAGS, "--max-calls", 600).json
    text = Path(result["test_file"]).read_text()
    tests = [node for node in ast.parse(text).body if getattr(node, "name", "")[:5] == "test_"]
    names = [test.name for test in tests]
    medians = [name for name in names if "median" in name]
    assert medians[0] == "test_median_returns_middle_value" and "raises" in medians[-1], text
    assert "  # recorded" in text and "isinstance" not in "".join(re.findall(r".*Log.*", text))
    assert "test_double_docstring_examples" in names
    assert not [name for name in names if re.search(r"_\d+$|test_test", name) or len(name) > 60]
    assert not re.search(r"\b_\w*\b", "".join(map(ast.unparse, tests))), text

    write("subject.py", edited(HARMLESS))
    done = plain_pytest()
    assert done.returncode == 0, done.stdout

    write("subject.py", edited(MISTAKES.values()))
    failures = plain_pytest().stdout
    assert [name for name in MISTAKES if f"::test_{name}" not in failures] == [], text


SMALL_ALGORITHMS = """
def peaks(x):
    return [i for i in range(1, len(x) - 1) if x[i - 1] < x[i] > x[i + 1]]

def pieces(items, size: int):
    for start in range(0, len(items), size):
        yield items[start : start + size]

def middle(values):
    ordered = sorted(values)
    return ordered[len(ordered) // 2]

def check_digit(text: str) -> int:
    return sum((place + 1) * int(char) for place, char in enumerate(text)) % 11

class Window:
    def __init__(self):
        self._values = []

    def push(self, value: float) -> None:
        self._values.append(value)
        if len(self._values) > 2:
            self._values.pop(0)

    def mean(self) -> float:
        return sum(self._values) / max(len(self._values), 1)
"""


def test_a_first_example_is_rich_enough_to_show_a_mistake(tenon, write, plain_pytest):
    write("subject.py", SMALL_ALGORITHMS)
    text = Path(
        tenon("run", "subject.py", *FLAGS, "--max-calls", 1500).json["test_file"]
    ).read_text()
    assert 'peaks("' not in text and "is None" not in text, text
    mistakes = {
        "pieces": ("len(items), size)", "len(items), size + 1)"),
        "middle": ("sorted(values)", "list(values)"),
        "check_digit": ("(place + 1)", "(place % 3 + 1)"),
        "window": ("pop(0)", "pop()"),
    }
    source = SMALL_ALGORITHMS
    for old, new in mistakes.values():
        source = source.replace(old, new)
    write("subject.py", source)
    failures = plain_pytest().stdout
    assert [name for name in mistakes if f"::test_{name}" not in failures] == [], text


BLANK_BY_DEFAULT = '''
import functools
import itertools
import os
import uuid

class _Mark:
    pass

class Flags:
    def __init__(self, bits: int = 0):
        self.bits = bits

    def __or__(self, other: "Flags") -> "Flags":
        return Flags(self.bits | other.bits)

    def __lshift__(self, count: int) -> "Flags":
        return Flags(self.bits << count % 8)

class Alphabet:
    def __init__(self, letters: str):
        self._letters = sorted(letters) if letters else ["?"]

    def drawn(self) -> str:
        return os.urandom(8).hex()

    def extend(self, more: str) -> None:
        self._letters += more

    def text(self) -> str:
        return "".join(self._letters)

    @classmethod
    def of_digits(cls, count: int) -> "Alphabet":
        return cls("0123456789"[:count])

def sign(data: bytes) -> bytes:
    return data[::-1] + b"."

def key_of(*parts, **named):
    return (*parts, _Mark, *named.values()) if named else ("key", *parts)

def scaler(factor: int):
    return functools.partial(pow, factor + 2)

def identifier(number: int):
    """Make an identifier according to the number."""
    return uuid.UUID(int=abs(number) + 1)

def decode(text: str) -> str:
    """Decode a text and return a copy."""
    return text.swapcase() + "!"

def last(items):
    """
    >>> rest = last("abcd")
    >>> len(list(rest)) > 0
    True
    """
    return itertools.islice(items, len(items) - 2, None)
'''


def test_blank_arguments_and_opaque_results_still_give_tests_of_values(tenon, write, plain_pytest):
    write("subject.py", BLANK_BY_DEFAULT)
    text = Path(
        tenon("run", "subject.py", *FLAGS, "--max-calls", 2000).json["test_file"]
    ).read_text()
    assert not re.search(r"_Mark|__lshift__|according\(|decode_decodes|and_returns\(", text), text
    assert not re.search(r"isinstance\(Alphabet|first = Alphabet|extend\(.*\n.*drawn", text), text
    mistakes = {
        "flags_or": ("self.bits | other.bits", "self.bits & other.bits"),
        "flags_lshift": ("<< count", ">> count"),
        "sign": ("data[::-1]", "data"),
        "key_of": ('("key", *parts)', '("key",)'),
        "scaler": ("factor + 2", "factor + 3"),
        "identifier": ("abs(number) + 1", "abs(number) + 2"),
    }
    source = BLANK_BY_DEFAULT
    for old, new in mistakes.values():
        source = source.replace(old, new)
    write("subject.py", source)
    failures = plain_pytest().stdout
    assert [name for name in mistakes if f"::test_{name}" not in failures] == [], text


def test_a_module_gets_known_weights_if_it_has_any_yet(tenon, write):
    write(
        "subject.py",
        """
        import torch
        from torch import nn

        def total(model: nn.Linear) -> float:
            return sum(float(p.sum()) for p in model.parameters())

        class Late(nn.LazyLinear):
            def __init__(self):
                super().__init__(2)

            def width_after(self, x: torch.Tensor) -> int:
                self(x)
                return self.in_features
        """,
    )
    text = Path(
        tenon("run", "subject.py", *FLAGS, "--max-calls", 400).json["test_file"]
    ).read_text()
    assert "with_fixed_weights(nn.Linear(" in text and "approx(" in text, text
    assert ".width_after(" in text, text


def test_no_test_pins_what_pickle_is_told_or_tests_a_stub(tenon, write, project):
    source = '''
        import abc

        class Sized(abc.ABC):
            @abc.abstractmethod
            def size(self) -> int:
                """How large it is."""

        class Bag:
            def __init__(self, names: list[str]):
                self._names = list(names)

            def __getstate__(self):
                return {"_names": self._names}

            def __contains__(self, name: str) -> bool:
                return name in self._names

            def links(self) -> int:
                """Count the bag's URLs."""
                return len(self._names)
    '''
    write("bags.py", source)
    tenon("run", "bags.py", "--max-calls", 1500, *FLAGS)
    suite = (project / "tests/test_bags.py").read_text()
    assert "__getstate__" not in suite
    assert "pickle.loads(" in suite
    assert "OutsideGuard" not in suite
    assert "assert_same" not in suite
    assert ".size()" not in suite
    assert not re.search(r"\) is (True|False)", suite)
    assert "def test_bag_links_counts_bag_urls(" in suite
