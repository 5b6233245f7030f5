"""What the built-in generator writes, as a reviewer of its tests would see it."""

import ast
import json
from pathlib import Path

import pytest
import yaml
from contained import environment_python, run_contained

FLAGS = ("--generator", "search", "--seed", 1, "--set", "run.mutation_seconds=0", "--json")


@pytest.fixture
def generate(tenon, write, plain_pytest):
    """Gives the run's summary, with the suite as "text". The suite must pass."""

    def run(source, *flags, calls=1500, environment="python"):
        write("subject.py", source)
        if environment != "python":
            flags = (*flags, "--python", environment_python(environment))
        result = tenon("run", "subject.py", *FLAGS, "--max-calls", calls, *flags).json
        result["text"] = Path(result["test_file"]).read_text()
        done = plain_pytest(environment=environment)
        assert done.returncode == 0, done.stdout + result["text"]
        return result

    return run


def is_complete(result):
    return all(result[kind]["covered"] == result[kind]["total"] for kind in ("lines", "branches"))


def assertions_by_test(text):
    return {
        node.name: [ast.unparse(each) for each in ast.walk(node) if isinstance(each, ast.Assert)]
        for node in ast.parse(text).body
        if isinstance(node, ast.FunctionDef) and node.name.startswith("test_")
    }


def test_guards_are_solved_and_state_is_built_up(generate):
    result = generate(
        """
        class Safe:
            def __init__(self):
                self.unlocked = False

            def unlock(self, code: int):
                if code == 48213:
                    self.unlocked = True

            def take(self, options: dict):
                if not self.unlocked:
                    raise PermissionError("the safe is locked")
                if options.get("drawer") == "top":
                    return "gold"
                return "dust"
        """,
        calls=6000,
    )
    assert is_complete(result), result["text"]


def test_only_deliberate_errors_are_expected_and_each_is_tied_to_its_raise(generate, tenon):
    result = generate("""
        def ratio(top: int, bottom: int) -> float:
            if top < 0:
                raise ValueError("top is negative")
            if top > 99:
                raise ValueError("top is too large")
            return top / bottom
    """)
    assert "ZeroDivisionError" not in result["text"] and "TypeError" not in result["text"]
    requirements = json.loads(tenon("report", "--format", "json").stdout)["requirements"]
    assert all(requirement["tests"] for requirement in requirements), requirements
    raising = [r["tests"] for r in requirements if "raises:" in r["text"]]
    assert raising == [
        ["test_ratio_raises_when_top_below_zero"],
        ["test_ratio_raises_when_top_above_limit"],
    ]


def test_no_assertion_is_repeated_or_true_by_definition(generate):
    result = generate('''
        class Box:
            def __init__(self):
                self.size = 1

        def grow(box: Box) -> Box:
            """
            >>> box = grow(Box())
            >>> box
            <a box>
            >>> box.size
            2
            """
            box.size += 1
            return box
    ''')
    assert "\n    box\n" not in result["text"]
    for name, assertions in assertions_by_test(result["text"]).items():
        assert len(set(assertions)) == len(assertions), name
        assert len([line for line in assertions if ".size" in line]) <= 1, name


def test_a_broken_example_and_a_crash_are_suspected_bugs(generate, tenon):
    result = generate('''
        import os

        def double(n: int) -> int:
            """
            >>> double(4)
            8
            """
            return n + 2

        def fragile(n: int) -> int:
            if n == 7:
                os.abort()
            return n
    ''')
    assert result["suspected_bugs"] == 2
    assert "strict=True" in result["text"] and "run=False" in result["text"]
    assert "the docstring shows 8, and it gives 6" in tenon("report").stdout


def test_time_addresses_and_chance_are_never_pinned(generate, plain_pytest):
    result = generate("""
        import random, time, uuid

        def stamp(label: str):
            return f"{label} {time.time():.0f}"

        def token():
            return uuid.uuid4().hex

        def address():
            return repr(object())

        def roll():
            return random.SystemRandom().randrange(10**6)
    """)
    assert is_complete(result)
    assert all(plain_pytest().returncode == 0 for _ in range(2))


def test_private_names_are_a_last_resort_and_every_gap_has_a_reason(generate, tenon, project):
    source = """
        def _used(n):
            return n + 1

        def _unused(n: int):
            return n - 1

        def after(n: int) -> int:
            return _used(n)
    """
    text = generate(source, "--private")["text"]
    assert "_used(" not in text.replace("_unused(", "") and "# Private" in text

    (project / "tests/test_subject.py").unlink()
    assert "_unused" not in generate(source)["text"]
    assert "private, and no public call gets there" in tenon("report").stdout


def test_a_projects_recipe_supplies_what_no_search_would_find(generate, write, tenon):
    source = """
        import hashlib

        def admit(ticket):
            if hashlib.md5(ticket.encode()).hexdigest().startswith("5f4dcc3b"):
                return "welcome"
            return "no"
    """
    write("recipes.yaml", "kinds:\n  ticket:\n    names: ticket\n    values: ['\"password\"']\n")
    assert is_complete(generate(source, "--set", "run.recipes=recipes.yaml"))

    write("recipes.yaml", "kinds:\n  ticket:\n    valeus: []\n")
    refused = tenon("run", "subject.py", *FLAGS, "--set", "run.recipes=recipes.yaml", expect=2)
    assert "recipes.yaml:3" in refused.stderr and "values" in refused.stderr


def test_a_known_operation_is_held_to_its_exact_values(generate, tenon):
    result = generate("""
        import math
        import numpy as np

        def softplus(x: float) -> float:
            return math.log(1 + math.exp(x))

        def expm1(x):
            return np.exp(x[:]) - 1

        def sigmoid(x: float) -> float:
            \"Only shares the name.\"
            return x + 1
    """)
    tests = json.loads(tenon("report", "--format", "json").stdout)["tests"]
    exact = {test["name"].split("_")[1] for test in tests if test["specified_by"] == "oracle"}
    assert exact == {"softplus", "expm1"}
    assert result["suspected_bugs"] == 3, result["text"]
    leading = tenon("report").stdout.partition("## Coverage")[0]
    assert "the exact value is 4.248354255e-18, and it gives 0" in leading


def test_an_example_keeps_the_steps_that_change_shared_state(generate):
    result = generate('''
        def twice(items: list):
            """
            >>> head, tail = twice([1, 2, 3])
            >>> next(head)
            1
            >>> list(tail)
            [2, 3]
            """
            shared = iter(items)
            return shared, shared
    ''')
    assert result["suspected_bugs"] == 0 and "[2, 3]" in result["text"]


def test_identity_the_environment_and_globals_are_inputs_too(generate):
    result = generate("""
        import os

        _unit = None

        def use(unit: str):
            global _unit
            _unit = unit

        def describe(left: list, right: list) -> str:
            if os.getenv("SUBJECT_QUIET") == "yes":
                return ""
            if left is right:
                return "the same"
            if _unit is not None:
                return _unit
            return "two"
    """)
    assert is_complete(result), result["text"]


def test_functions_that_only_a_dispatcher_reaches_are_covered(generate):
    result = generate("""
        from functools import singledispatch

        @singledispatch
        def size(value):
            return 1

        @size.register(dict)
        def _(value):
            if "size" in value:
                return value["size"]
            return 0

        @size.register
        def _(value: bytes):
            return len(value)

        @size.register
        def _(value: float):
            return 8
    """)
    assert is_complete(result), result["text"]


def test_code_that_needs_a_current_event_loop_gets_one(generate):
    source = """
        import asyncio

        def promise(value: int):
            future = asyncio.get_event_loop().create_future()
            future.set_result(value)
            return future

        async def seven():
            return 7
    """
    result = generate(source, calls=400)
    assert is_complete(result) and "EventLoop" not in result["text"], result["text"]


def test_a_trace_is_appended_to_its_file_and_shows_the_cases_tried(tenon, write):
    write("subject.py", "def double(number: int):\n    return 2 * number\n")
    trace = write("trace.jsonl", '{"time": 0, "request": {"op": "earlier"}}\n')
    tenon("run", "subject.py", *FLAGS, "--max-calls", 50, env={"TENON_TRACE": trace})
    lines = [json.loads(line) for line in trace.read_text().splitlines()]
    assert lines[0]["request"] == {"op": "earlier"}
    assert [line["time"] for line in lines] == sorted(line["time"] for line in lines)
    cases = [case["text"] for line in lines for case in line["request"].get("cases", ())]
    assert sum("double(" in text for text in cases) >= 20


def test_a_trace_that_cannot_be_written_is_reported_once_and_stops_nothing(tenon, write, project):
    write("subject.py", "def double(number: int):\n    return 2 * number\n")
    done = tenon("run", "subject.py", *FLAGS, "--max-calls", 50, env={"TENON_TRACE": project})
    assert done.stderr.count("TENON_TRACE names: Is a directory") == 1
    assert is_complete(done.json)


def test_what_a_late_import_does_is_not_held_against_the_call(generate, write):
    write("engine.py", "import os\n\nFACTOR = 2\nos.environ['ENGINE_CACHE'] = 'on'\n")
    result = generate("""
        import importlib
        import sys

        def scale(number: int) -> int:
            return number * importlib.import_module("engine").FACTOR

        def scale_and_leak(number: int) -> int:
            sys.settrace(lambda *event: None)
            return scale(number)
    """)
    assert "scale(" in result["text"] and "scale_and_leak(" not in result["text"], result["text"]


def test_code_that_uses_the_temporary_folder_is_tested_and_leaves_nothing_there(
    generate, plain_pytest, tmp_path
):
    result = generate("""
        import tempfile

        def spool(text: str) -> int:
            with tempfile.NamedTemporaryFile("w", delete=False) as file:
                return file.write(text)
    """)
    assert is_complete(result), result["text"]
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    assert plain_pytest(env={"TMPDIR": temporary}, writable=[temporary]).returncode == 0
    assert [path.name[:7] for path in temporary.iterdir()] == ["pytest-"]


def test_the_source_of_a_function_in_a_test_can_be_read_as_under_plain_pytest(generate):
    result = generate("""
        import inspect
        import linecache
        from collections.abc import Callable

        def count_lines(function: Callable) -> int:
            try:
                source = inspect.getsource(function)
            except OSError:
                raise LookupError("it has no source") from None
            return len(source.split("def "))

        def reload_and_count(function: Callable) -> int:
            linecache.clearcache()
            return count_lines(function)
    """)
    assert "assert reload_and_count(" in result["text"] and "LookupError" not in result["text"]


@pytest.mark.parametrize("library", ["python", "numpy", "torch"])
def test_global_state_can_be_set_back_even_if_no_test_changed_it(project, library):
    recipes = Path(__file__).parents[2] / "core" / "data" / "recipes"
    recipe = yaml.safe_load((recipes / f"{library}.yaml").read_text())
    setters = [row["set"].replace("$self", row["get"]) for row in recipe["state"] if "set" in row]
    script = "\n".join([*recipe["imports"].values(), *setters])
    python = environment_python("torch")
    done = run_contained([python, "-c", script], python=python, cwd=project)
    assert setters and done.returncode == 0, done.stderr


def test_a_log_message_that_cannot_be_formatted_fails_in_the_search_as_under_pytest(generate):
    result = generate("""
        import logging

        def announce(count: int) -> int:
            if count < 0:
                logging.getLogger(__name__).warning("%d of %d", count)
            return count + 1
    """)
    assert "announce(-" not in result["text"] and "announce(" in result["text"], result["text"]
    report = Path(result["report"]).read_text()
    assert "fail by accident, with TypeError" in report, report


@pytest.mark.parametrize(
    ("holder", "change"),
    [
        ("units = Units()", "units.offset += 1000"),
        ("units = Units()", "setattr(units, 'offset', 1000)"),
        ("units = Units()", "units.names.append('m')"),
        ("units = Units", "Units.offset = 1000"),
        ("units = Units()\nunits.lock = threading.Lock()", "units.offset = amount"),
    ],
)
def test_a_shared_object_is_set_back_so_that_other_tests_keep_their_values(
    generate, holder, change
):
    result = generate(
        f"import threading\nclass Units:\n    offset = 0\n    names = []\n{holder}\n"
        "def area(side: int) -> int:\n    return side * side + units.offset + len(units.names)\n"
        f"def shift(amount: int) -> bool:\n    {change}\n    return True\n"
        "def edge(side: int) -> int:\n    return 4 * side + units.offset + len(units.names)\n"
    )
    assert is_complete(result) and "isinstance(area" not in result["text"], result["text"]
    assert "isinstance(edge" not in result["text"] and " = saved_" in result["text"]


def test_the_reasons_for_missed_branches_name_their_real_cause(generate):
    source = """
    import os
    import sys

    def on_windows():
        if sys.platform == "win32":
            return 1
        return 2

    def count(name: str):
        if name == "windows":
            return int(name)
        return 0

    def find():
        if not os.path.exists("/no/such/file"):
            return None
        return 1
    """
    report = Path(generate(source, calls=300)["report"]).read_text()
    missed = report.split("## Not covered")[1].split("\n## ")[0].strip().splitlines()
    reasons = {line.split("`")[1]: line.split(": ", 1)[1] for line in missed}
    assert reasons["on_windows"] == "needs another platform"
    assert "invalid literal for int()" in reasons["count"]  # its message only quotes the input
    assert reasons["find"] == "guard not solved: os.path.exists('/no/such/file')"


def test_what_the_file_system_decides_is_not_pinned(generate):
    source = """
    import os

    def weigh(folder):
        if not os.path.isdir(os.path.join(folder, "inner")):
            return None
        return os.path.getsize(folder) + 1

    def names(folder):
        found = os.listdir(folder)
        if len(found) < 2:
            return None
        return found

    def initials(folder):
        found = [entry.name[0] for entry in os.scandir(folder)]
        if len(found) < 2:
            return None
        return found
    """
    result = generate(source, calls=600)
    assert is_complete(result), result["text"]
    checks = [check for test in assertions_by_test(result["text"]).values() for check in test]
    pinned = [check for check in checks if "==" in check]
    assert pinned and all(check.startswith("assert sorted(") for check in pinned), result["text"]


def test_a_class_that_is_slow_at_its_default_size_is_tested_small(tenon, write):
    write(
        "subject.py",
        """
        class Grid:
            def __init__(self, width=4096, height=2048):
                self.width = width
                self.total = sum(x ^ y for x in range(width) for y in range(height))

            def holds(self, row: list):
                if len(row) != self.width:
                    raise ValueError("the row has another width")
                return True
        """,
    )
    result = tenon("run", "subject.py", *FLAGS, "--seconds", 20).json
    tree = ast.parse(Path(result["test_file"]).read_text())
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    grids = [ast.unparse(call) for call in calls if ast.unparse(call.func).endswith("Grid")]
    assert is_complete(result) and grids
    assert not any(grid.endswith("()") for grid in grids), grids


def test_where_this_machine_keeps_its_programs_is_not_pinned(generate):
    source = """
    import shutil

    def shell():
        return shutil.which("sh")

    def command():
        return [shutil.which("sh"), "-c"]

    def flag():
        return "-B" + shutil.which("sh")

    def search_list():
        return "tools:" + shutil.which("sh")

    def refuse():
        raise RuntimeError(f"cannot use {shutil.which('sh')} here")

    def route():
        return "/api/items"
    """
    text = generate(source, calls=100)["text"]
    assert "/sh" not in text and '"/api/items"' in text and "raises(RuntimeError" in text, text
    assert all(f"def test_{name}" in text for name in ("shell", "command", "flag", "search_list"))


@pytest.mark.parametrize(
    ("package", "rebinding"),
    [("shop/files", "from .store import store"), ("shop", "from .files import facade as files")],
    ids=["its own name", "the name of its package"],
)
def test_a_module_is_reached_though_a_package_rebinds(
    tenon, write, plain_pytest, package, rebinding
):
    write("shop/__init__.py", "")
    write("shop/files/__init__.py", "")
    write(f"{package}/__init__.py", rebinding + "\n")
    write("shop/files/facade.py", "from .store import store\n")
    write(
        "shop/files/store.py",
        """
        def store(count: int):
            return count + 1

        def round(count: int):
            return count if count > 0 else 0
        """,
    )
    result = tenon("run", "shop/files/store.py", *FLAGS, "--max-calls", 100).json
    assert is_complete(result)
    assert plain_pytest().returncode == 0


@pytest.mark.parametrize("seed", [5, 8])
def test_a_test_does_not_call_what_has_a_test_of_its_own(generate, seed):
    names = ["north", "south", "east", "west", "up", "down"]
    source = "".join(f"def {name}():\n    return '{name}'\n\n\n" for name in names)
    text = generate(source, "--seed", seed, calls=100)["text"]
    assert all(text.count(f"{name}()") == 2 for name in names), text  # its test's name, and a call


def test_an_error_that_only_says_that_cuda_is_missing_is_no_test(generate):
    source = """
        import torch

        def placed(size: int, on_gpu: bool = False):
            values = torch.ones(min(abs(size), 4))
            return values.cuda() if on_gpu else values
    """
    text = generate(source, calls=200, environment="torch")["text"]
    assert "placed(" in text and "pytest.raises" not in text


def test_arrays_that_come_back_in_a_list_are_no_broken_round_trip(generate):
    source = """
        import numpy as np

        def pack_rows(rows: list[np.ndarray]) -> np.ndarray:
            return np.stack(rows)

        def unpack_rows(packed: np.ndarray) -> list[np.ndarray]:
            return list(packed)
    """
    text = generate(source, calls=400, environment="torch")["text"]
    assert "unpack_rows(" in text and "xfail" not in text


NORMALIZED = """
    import torch

    class Divided(torch.nn.Module):
        def forward(self, weight):
            return weight / torch.linalg.matrix_norm(weight, ord=%s)

    def spectral_norm(layer: torch.nn.Linear) -> torch.nn.Linear:
        return torch.nn.utils.parametrize.register_parametrization(layer, "weight", Divided())
"""


@pytest.mark.parametrize(("order", "is_wrong"), [("2", False), ("'fro'", True)])
def test_a_spectral_norm_is_held_to_being_one(generate, order, is_wrong):
    text = generate(NORMALIZED % order, calls=1500, environment="torch")["text"]
    assert "assert abs(got - 1) < 0.01" in text
    assert ("breaks the law unit-spectral-norm" in text) == is_wrong
