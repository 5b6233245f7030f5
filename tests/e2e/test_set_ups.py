"""The one object that a class's tests share, and the values that they give it."""

import ast
import re

import pytest
from engine_driver import Engine

FLAGS = ("--generator", "search", "--seed", 1, "--max-calls", 1500, "--json")
LEDGER = """
    class Ledger:
        def __init__(self):
            self.amounts = []

        def add(self, amount: int) -> None:
            self.amounts.append(amount)

        def total(self) -> int:
            return sum(self.amounts)

        def count(self) -> int:
            return len(self.amounts)

        def spread(self) -> int:
            return max(self.amounts, default=0) * 2

        def scaled(self, factor: int) -> list[int]:
            return [amount * factor for amount in self.amounts]
"""


@pytest.fixture
def suite(tenon, write, project):
    def written(source, *flags):
        write("shop.py", source)
        summary = tenon("run", "shop.py", *FLAGS, *flags).json
        assert summary["status"] == "passed"
        return (project / "tests/test_shop.py").read_text()

    return written


def users_of(text, fixture):
    tests = [node for node in ast.parse(text).body if isinstance(node, ast.FunctionDef)]
    return [test.name for test in tests if fixture in [each.arg for each in test.args.args]]


def test_methods_are_tried_on_one_filled_object(suite, plain_pytest):
    text = suite(LEDGER)
    fixture = re.search(r"@pytest.fixture\ndef ledger\(\):\n(.*?)\n\n", text, re.S)
    assert len(set(re.findall(r"ledger.add\((.*)\)", fixture[1]))) == 3
    assert len(users_of(text, "ledger")) >= 3
    assert plain_pytest().returncode == 0


def test_a_change_is_shown_and_accepted_through_the_fixture(tenon, write, suite, plain_pytest):
    assert "test_ledger_spread" in users_of(suite(LEDGER), "ledger")
    write("shop.py", LEDGER.replace("* 2", "* 3"))
    changes = tenon("run", "shop.py", *FLAGS, expect=1).json["changes"]
    assert {2 * int(change["new"]) for change in changes} == {3 * int(c["old"]) for c in changes}
    assert "def test_ledger_spread" in suite(LEDGER.replace("* 2", "* 3"), "--accept-changes")
    assert plain_pytest().returncode == 0
    write("shop.py", LEDGER)
    assert plain_pytest().returncode == 1


def test_a_test_with_a_fixture_can_be_rejected(tenon, write, project, plain_pytest):
    write("shop.py", LEDGER)
    engine = Engine(tenon, run__max_calls=1500, run__seed=1)
    engine.start("run", target="shop.py")
    assert engine.checkpoint() == "requirements"
    engine.approve_until("blocks")
    block = engine.blocks()["Ledger.total"]
    engine("session.reject", block=block["id"])
    assert engine.finish()["status"] == "passed"
    engine.close()
    text = (project / "tests/test_shop.py").read_text()
    assert "def test_ledger_total" not in text and users_of(text, "ledger")
    assert plain_pytest().returncode == 0


def test_a_set_up_that_makes_results_random_is_not_shared(suite):
    text = suite("""
        import os

        class Framer:
            def __init__(self, masked: bool):
                self._masked = masked

            def _frame(self, kind, body):
                mask = os.urandom(8) if self._masked else b""
                return kind + mask + body

            def ping(self) -> bytes:
                return self._frame(b"P", b"")

            def text(self, body: bytes) -> bytes:
                return self._frame(b"T", body)

            def close(self) -> bytes:
                return self._frame(b"C", b"")

            def pong(self) -> bytes:
                return self._frame(b"Q", b"")
    """)
    assert "def framer():\n    return Framer(False)" in text


def test_a_value_that_is_only_kept_is_a_plain_one(suite):
    text = suite("""
        class Store:
            def __init__(self):
                self.held = {}

            def put(self, key, value):
                self.held[key] = value

            def get(self, key, default=None):
                if key in self.held:
                    return self.held[key]
                return default
    """)
    assert re.search(r"store\.put\(", text)
    assert not re.search(r"lambda|slice\(|SimpleNamespace|Colour|Pair\(|object\(\)", text)


def test_an_attribute_that_is_read_is_not_taken_for_a_method(suite, write):
    write("spans.py", "class Span:\n    def __init__(self, low: int):\n        self.low = low\n")
    text = suite("""
        from spans import Span

        class Scale:
            def low(self) -> int:
                return 3

            def offset(self, start, end=None):
                if end is None:
                    return start.low - 3
                return end - start if start < end else 0
    """)
    assert re.search(r"\.offset\(-?[\d.]+, end=", text) and "Span(" in text


def test_a_subscript_is_written_as_one(suite):
    text = suite("""
        class Ruler:
            def __getitem__(self, index: slice) -> int:
                return index.stop - index.start
    """)
    assert re.search(r"ruler\[-?\d+:-?\d+\]", text)


def test_an_example_is_compared_by_value_and_not_by_how_it_prints(suite):
    text = suite('''
        import dataclasses

        @dataclasses.dataclass
        class Price:
            cents: int

        def doubled(price: Price) -> Price:
            """
            >>> doubled(Price(2))
            Price(cents=4)
            """
            return Price(2 * price.cents)
    ''')
    assert "assert doubled(price) == Price(cents=4)" in text


def test_that_a_part_is_unset_is_not_said_again_and_again(suite):
    text = suite("""
        class Box:
            def __init__(self, width: int):
                self.width, self.label = width, None

            def grown(self) -> "Box":
                return Box(self.width + 2)

            def halved(self) -> "Box":
                return Box(self.width // 2)

            def doubled(self) -> "Box":
                return Box(self.width * 2)
    """)
    assert ".label is None" in text and "assert box.doubled().width ==" in text


def test_what_a_method_does_to_the_constructors_argument_is_checked(suite, write, plain_pytest):
    source = """
        class Decay:
            def __init__(self, weights: list[float]):
                self._weights = weights

            def step(self) -> None:
                self._weights[:] = [weight / 4 for weight in self._weights]
    """
    suite(source)
    write("shop.py", source.replace("/ 4", "/ 5"))
    assert plain_pytest().returncode == 1


@pytest.mark.parametrize("name", ["Request", "Complex", "Message"])
def test_a_fixture_takes_no_name_that_is_in_use(suite, plain_pytest, name):
    refusing = """
        def take(self, amount: int) -> None:
            if amount < 0:
                raise ValueError("negative amount")
            if amount == 0:
                raise ValueError("nothing taken")
            if amount > 50:
                raise ValueError("over limit")
            self.amounts.append(-amount)
    """
    text = suite(LEDGER.replace("Ledger", name) + refusing)
    assert "@pytest.fixture\ndef " in text and not re.search(r"def (request|complex)\(", text)
    assert all(words in text for words in ('"amount"', '"nothing"', '"limit"'))
    assert plain_pytest().returncode == 0


def test_a_class_that_is_gone_takes_only_its_own_tests_along(tenon, write, suite, project):
    other = "\n    def tax(amount: int) -> int:\n        return amount // 5\n"
    before = suite(LEDGER + other)
    mine = "def test_mine():\n    assert tax(10) == 2\n\n\n"
    (project / "tests/test_shop.py").write_text(
        before.replace("def test_ledger(", mine + "def test_ledger(", 1)
    )
    write("shop.py", other)
    assert tenon("run", "shop.py", *FLAGS, expect=1).json["passed"] >= 2
    after = suite(other, "--accept-changes")
    assert "def test_mine" in after and "def test_tax" in after and "Ledger" not in after


def test_an_example_does_not_find_anothers_value_under_its_name(suite):
    text = suite('''
        def total(values: list[int]) -> int:
            """
            >>> values = [1, 2]
            >>> total(values)
            3
            >>> total([101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113, 114, 115])
            1620
            >>> result = total(values)
            >>> total(values + [5])
            8
            >>> result + total([1])
            4
            >>> total([7])
            7
            """
            return sum(values)
    ''')
    assert all(f"== {total}\n" in text for total in (3, 1620, 8, 4, 7)) and "xfail" not in text


def test_a_shared_object_has_no_option_that_chance_gave_it(suite):
    text = suite("""
        class Sample:
            def __init__(self, data: list[int], is_sorted: bool = False):
                self._data, self._is_sorted = data, is_sorted

            def _at(self, place):
                if self._is_sorted:
                    ordered = list(self._data)
                    return ordered[place] if ordered else None
                return sorted(self._data)[place]

            def least(self):
                return self._at(0)

            def most(self):
                return self._at(-1)

            def middle(self):
                return self._at(len(self._data) // 2)

            def size(self):
                return len(self._data)
    """)
    assert re.search(r"def sample\(\):\n    return Sample\(\[[^=]*\]\)\n", text)


def test_a_huge_object_of_an_example_is_not_shared(suite):
    example = '''"""
        >>> ledger = Ledger(range(50000))
        >>> ledger.count()
        50000
        """

        def __init__(self, amounts=()):
            self.amounts = list(amounts)'''
    text = suite(LEDGER.replace("def __init__(self):\n            self.amounts = []", example))
    assert users_of(text, "ledger") and text.count("range(50000)") == 1
    assert "range(50000)" not in text.partition("def test_")[0]


def test_no_test_says_only_that_an_object_is_of_its_class(suite):
    text = suite("""
        class Reader:
            def __init__(self, length: int):
                self._left = abs(length) + 1

            def rewind(self) -> None:
                self._left = max(self._left, 0)

        def double(count: int) -> int:
            return 2 * count
    """)
    assert "double(" in text and "isinstance(" not in text
