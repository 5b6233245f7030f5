"""A delivered suite fits its project: its place, its linter, its formatter and its docstrings."""

import subprocess
import sys
from pathlib import Path

TOOLS = Path(sys.executable).parent
QUICK = ("--max-calls", 600, "--seed", 1, "--set", "run.mutation_seconds=0")
LEDGER = '''
    import importlib
    import os
    import warnings
    from decimal import Decimal

    CODEC = importlib.import_module(os.environ.get("CODEC", "json"))


    def shares(total_in_cents: int, number_of_people: int) -> list:
        """Split a total evenly. It does not change its input.

        Returns:
            The share of each person.

        Raises:
            ValueError: if there is nobody.

        >>> first, second = shares(int(4), 2)
        >>> first
        2
        >>> shares(1000000, 8)
        [125000, 125000, 125000, 125000, 125000, 125000, 125000, 125000]
        """
        if number_of_people < 1:
            raise ValueError
        return [total_in_cents // number_of_people] * min(number_of_people, 9)


    def check(amount: int) -> Decimal:
        if amount < 0:
            raise ValueError("bad")
        if amount == 0:
            warnings.warn("nil", stacklevel=2)
        return Decimal(amount)


    class Till:
        def __init__(self, cash: int):
            self.cash = cash

        def __enter__(self):
            if self.cash == 0:
                raise OSError("empty till")

        def __exit__(self, *error):
            pass

        def __eq__(self, other):
            return other is self or NotImplemented

        @property
        def float(self):
            if self.cash == 0:
                raise LookupError("no float")
            return self.cash
'''


def ruff(*args, cwd):
    argv = [TOOLS / "ruff", *args, "--no-cache"]
    done = subprocess.run(argv, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_suite_fits_its_project(tenon, project, write, plain_pytest):
    write("src/shop/__init__.py", "")
    write("src/shop/tests/__init__.py", "")
    write("src/shop/tests/test_cart.py", "")
    write("src/shop/ledger.py", LEDGER)
    write(".ruff.toml", 'line-length = 79\n[format]\nquote-style = "single"\n')
    tenon.env["PATH"] = f"{TOOLS}:{tenon.env['PATH']}"
    result = tenon("run", "src/shop/ledger.py", "--json", *QUICK).json
    suite = project / "src/shop/tests/test_ledger.py"
    text = suite.read_text()
    assert "sys.path" not in text and "class OutsideGuard" in text and "match='bad'" in text
    assert f"{result['passed']} passed" in plain_pytest().stdout
    ruff("check", "--extend-select", "PT,E501", suite, cwd=project)
    ruff("format", "--diff", suite, cwd=project)

    unchecked = tenon("report").stdout.partition("## Requirements that no test checks")[2]
    unchecked, _, checked = unchecked.partition("## Requirements\n")
    assert "It does not change its input. That is the law arguments-unchanged." in unchecked
    assert "Returns: The share of each person. (docstring, line 13) Tests:" in checked
    assert "Raises ValueError: if there is nobody. (docstring, line 16) Tests:" in checked

    tenon("run", "src/shop/ledger.py", *QUICK)
    assert suite.read_text() == text

    write("src/shop/ledger.py", LEDGER.replace("OSError", "KeyError").replace("Lookup", "Type"))
    tenon("run", "src/shop/ledger.py", "--accept-changes", *QUICK)
    assert "with pytest.raises(KeyError), till:" in suite.read_text()
    assert "(TypeError, match='float'):\n        _ = till.float\n" in suite.read_text()
    ruff("format", "--diff", suite, cwd=project)
