"""What the last pass takes out of a suite, and how it leaves the rest."""

import re

FLAGS = ("--generator", "search", "--seed", 1, "--max-calls", 600, "--json")


def written(tenon, write, project, source, *flags):
    write("shop.py", source)
    summary = tenon("run", "shop.py", *FLAGS, *flags).json
    return summary, (project / "tests/test_shop.py").read_text()


def test_a_test_that_adds_no_branch_and_no_kill_goes(tenon, write, project):
    source = '''
        class Tag:
            def __init__(self, name: str, hot: bool = False):
                self._name, self._hot = name, hot

            def __repr__(self):
                """
                >>> Tag("new")
                <new>
                >>> Tag("new", hot=True)
                <new!>
                """
                if self._hot:
                    return f"<{self._name}!>"
                return f"<{self._name}>"
    '''
    summary, suite = written(tenon, write, project, source)
    assert summary["branches"]["covered"] == summary["branches"]["total"]
    assert summary["mutants"]["killed"] == summary["mutants"]["total"]
    assert "def test_tag_repr_docstring_examples" in suite
    assert "def test_tag_repr_when" not in suite


def test_rows_from_every_epoch_share_a_test_and_keep_their_kills(tenon, write, project):
    source = """
        class Basket:
            def __init__(self, total: int):
                self._total = total

            def postage(self) -> int:
                if self._total < 20:
                    return 5
                return 3 if self._total < 50 else 0
    """
    summary, suite = written(tenon, write, project, source)
    assert summary["mutants"]["killed"] == summary["mutants"]["total"] > 0
    assert len(re.findall(r"def test_basket_postage", suite)) == 1
    assert "Basket(total)" in suite
    for old, new in (("< 20", "<= 20"), ("< 50", "< 51"), ("n 3", "n 4")):
        write("shop.py", source.replace(old, new))
        assert tenon("run", "shop.py", *FLAGS, expect=1).json["failed"] > 0


def test_examples_go_on_where_the_last_one_ended(tenon, write, project):
    source = '''
        class Till:
            """
            >>> till = Till(10)
            >>> till.take(3)
            7
            >>> print(till.take(2))
            5
            """

            def __init__(self, cash: int):
                self._cash = cash

            def take(self, amount: int) -> int:
                self._cash -= amount
                return self._cash
    '''
    _, suite = written(tenon, write, project, source)
    steps = 'till = Till(10)\n    assert till.take(3) == 7\n    assert str(till.take(2)) == "5"\n'
    assert steps in suite


def test_a_container_is_checked_by_what_it_holds(tenon, write, project):
    source = """
        class Shelf:
            def __init__(self):
                self._items = []

            def add(self, item: int) -> None:
                self._items.insert(0, item)

            def __len__(self):
                return len(self._items)

            def __iter__(self):
                return iter(self._items)

            def doubled(self):
                return map(lambda item: 2 * item, self._items)
    """
    _, suite = written(tenon, write, project, source)
    assert re.search(r"shelf.add\(.*\n+    assert list\(shelf\) == \[-?\d", suite)
    assert re.search(r"list\(shelf.doubled\(\)\) == \[-?\d", suite)


def test_a_guard_for_eval_mode_is_passed_with_known_weights(tenon, write, project):
    source = """
        from torch import nn

        def gain(first: nn.Linear, second: nn.Linear):
            if first.training or second.training:
                raise ValueError("only for eval")
            return first.weight.sum() - second.bias.sum()
    """
    summary, suite = written(
        tenon, write, project, source, "--python", "torch", "--set", "run.mutation_seconds=0"
    )
    assert summary["branches"]["covered"] == summary["branches"]["total"]
    assert "assert_close(" in suite


def test_a_forgotten_step_is_noticed(tenon, write, project):
    source = """
        def gap(a: int, b: int) -> int:
            return min(abs(a - b), 40)

        def key(name: str) -> str:
            return name.strip().lower()
    """
    written(tenon, write, project, source)
    for old, new in (("abs(", "("), ("min(", "max("), (".lower()", "")):
        write("shop.py", source.replace(old, new))
        assert tenon("run", "shop.py", *FLAGS, expect=1).json["failed"] > 0


def test_awkward_objects_and_names_keep_their_tests(tenon, write, project):
    source = '''
        import itertools
        import numpy as np

        def σ(x: float) -> float:
            """Compute the deviation."""
            return x / 2

        class Stack:
            """
            >>> stack = Stack([1, 2])
            >>> stack.pop()
            2
            >>> stack = Stack([1, 2])
            >>> len(stack)
            2
            """

            def __init__(self, items: list[int]):
                self._items = list(items)

            def pop(self):
                return self._items.pop() if self._items else None

            def __len__(self):
                return len(self._items)

            def __iter__(self):
                while self._items:
                    yield self._items.pop()

            def __eq__(self, other):
                return np.all(np.array(self._items) == np.array(getattr(other, "_items", 0)))

        class Rota:
            def __init__(self, names: list[str]):
                self._names = names or ["nobody"]

            def __len__(self):
                return len(self._names)

            def __iter__(self):
                return itertools.cycle(self._names)
    '''
    _, suite = written(tenon, write, project, source, "--python", "python")
    for part in ("σ(", "assert stack.pop() == 2", "assert len(stack) == 2", "len(rota)"):
        assert part in suite


def test_a_joined_test_that_is_deleted_stays_deleted(tenon, write, project):
    source = """
        def postage(total: int) -> int:
            return 5 if total < 20 else 3 if total < 50 else 0

        def double(n: int) -> int:
            return 2 * n
    """
    _, suite = written(tenon, write, project, source)
    joined = re.search(r"(?s)@pytest.mark.parametrize.*?def test_postage.*?\n\n\n", suite)[0]
    (project / "tests/test_shop.py").write_text(suite.replace(joined, ""))
    assert joined not in written(tenon, write, project, source, "--more")[1]
