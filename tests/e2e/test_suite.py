"""Running, measuring, mutating and judging suites that are written here, not generated."""

import json
import textwrap

import pytest
from contained import environment_python, run_contained
from suite_driver import Subject

SHAPES = """
import functools
import os
import time

calls = []


def sign(x):
    if x > 0:
        return 1
    if x < 0:
        raise ValueError("negative")
    return 0


def count_down(n, step=1):
    seen = []
    while n > 0:
        seen.append(n)
        n -= step
    return seen


def first_line(path):
    with open(path) as file:
        for line in file:
            if line.strip():  # pragma: no branch
                return line
    return None  # pragma: no cover


def spin():
    while True:
        time.sleep(0.01)


class Base:
    def __init__(self):
        self.__hidden = 1

    def hidden(self):
        return self.__hidden


class Child(Base):
    def __init__(self):
        super().__init__()


@functools.lru_cache
def double(x):
    return x * 2
"""


@pytest.fixture(scope="module")
def shapes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shapes")
    (folder / "shapes.py").write_text(SHAPES)
    subject = Subject(folder, tmp_path_factory.mktemp("home"), "shapes.py")
    subject.folder = folder
    yield subject
    subject.close()


@pytest.fixture
def load(project, tmp_path):
    subjects = []

    def load_target(target, **settings):
        subjects.append(Subject(project, tmp_path, target, **settings))
        return subjects[-1]

    yield load_target
    for subject in subjects:
        subject.close()


def line_of(text):
    return SHAPES[: SHAPES.index(text)].count("\n") + 1


def outcomes(records):
    return {name: record["outcome"] for name, record in records.items()}


def test_each_test_gets_a_record_with_its_block_and_its_own_coverage(shapes):
    records = shapes.run("""
        # ==== BLOCK:CASE_01 START ====
        @pytest.mark.parametrize("x", [1, 0])
        def test_sign(x):
            assert target.sign(x) == x
        # ==== BLOCK:CASE_01 END ====
        # ==== BLOCK:CASE_02 START ====
        class TestMore:
            def test_wrong(self):
                print("seen")
                assert target.sign(5) == 2
            def test_raises(self):
                target.sign(-1)
        # ==== BLOCK:CASE_02 END ====
        def test_fixture(missing): pass
        @pytest.mark.skip(reason="no device")
        def test_skip(): pass
        @pytest.mark.xfail(strict=True, reason="a bug")
        def test_xfail(): assert target.sign(0) == 1
        @pytest.mark.xfail(strict=True)
        def test_xpass(): pass
    """)
    assert outcomes(records) == {
        "test_sign[1]": "passed",
        "test_sign[0]": "passed",
        "TestMore::test_wrong": "failed",
        "TestMore::test_raises": "failed",
        "test_fixture": "error",
        "test_skip": "skipped",
        "test_xfail": "xfailed",
        "test_xpass": "xpassed",
    }
    first, wrong = records["test_sign[1]"], records["TestMore::test_wrong"]
    guard = line_of("if x > 0")
    assert first["coverage"] == {"lines": [guard, guard + 1], "branches": [[guard, guard + 1]]}
    assert (first["block"], wrong["block"], records["test_skip"]["block"]) == (
        "CASE_01",
        "CASE_02",
        "",
    )
    assert "assert 1 == 2" in wrong["message"] and wrong["output"] == "seen\n"
    assert "assert target.sign(5) == 2" in wrong["traceback"]
    assert records["TestMore::test_raises"]["target_line"] == line_of("raise ValueError")
    assert (records["test_skip"]["message"], records["test_xfail"]["message"]) == (
        "no device",
        "a bug",
    )


def test_only_the_named_tests_and_blocks_run(shapes):
    body = """
        def test_a(): pass
        @pytest.mark.parametrize("x", [1, 2])
        def test_b(x): pass
        # ==== BLOCK:CASE_01 START ====
        def test_c(): pass
        # ==== BLOCK:CASE_01 END ====
        def test_d(): pass
    """
    assert list(shapes.run(body, only=["test_b", "CASE_01"])) == [
        "test_b[1]",
        "test_b[2]",
        "test_c",
    ]


def test_a_test_that_takes_the_process_down_costs_only_itself(shapes):
    records = shapes.run(
        """
        import ctypes, os
        def test_crash(): ctypes.string_at(0)
        def test_exit(): os._exit(0)
        def test_interrupt(): raise KeyboardInterrupt
        def test_input(): input()
        def test_after(): assert target.sign(0) == 0
        """
    )
    assert [(r["outcome"], r["error_type"]) for r in records.values()] == [
        ("crashed", "SIGSEGV"),
        ("crashed", "Exit"),
        ("crashed", "Exit"),
        ("failed", "OSError"),
        ("passed", ""),
    ]


def test_a_watched_run_shows_output_as_it_comes_and_still_captures_it(shapes):
    body = """
        import os
        def test_captured(capsys):
            print("first")
            assert capsys.readouterr().out == "first\\n"
        def test_dies():
            print("last words")
            os._exit(1)
    """
    reply = shapes.step("run", text=shapes.suite(body), watched=True)
    assert reply["results"]["passed"] == 1 and "\nlast words\n" in reply["log"]


def test_a_hang_is_reported_with_its_line(shapes):
    record = shapes.run("def test_hang(): target.spin()", timeout=2)["test_hang"]
    assert (record["outcome"], record["target_line"]) == ("hung", line_of("time.sleep"))


@pytest.mark.parametrize(
    ("body", "error_type"),
    [
        ("def test_a(:", "SyntaxError"),
        ("from shapes import missing", "ImportError"),
        ("import os; os._exit(0)", "Exit"),
    ],
)
def test_a_file_that_cannot_be_collected_is_a_result(shapes, body, error_type):
    text = shapes.suite(f"# ==== BLOCK:CASE_07 START ====\n{body}\n# ==== BLOCK:CASE_07 END ====\n")
    reply = shapes.step("run", text=text)
    (record,) = reply["results"]["records"]
    assert reply["results"]["collection_failed"] and not reply["green"]
    assert record["error_type"] == error_type
    assert record["block"] == ("" if error_type == "Exit" else "CASE_07")


def test_side_effects_count_against_a_test_even_when_it_hides_them(shapes):
    records = shapes.run("""
        import contextlib, decimal, os, shutil, socket, subprocess, tempfile, time
        def test_tidy(tmp_path, monkeypatch):
            monkeypatch.chdir(tmp_path)
            os.makedirs("a/b")
            open("a/b/c", "w").close()
            shutil.rmtree("a")
            tempfile.TemporaryFile().close()
        def test_write():
            with contextlib.suppress(OSError):
                open("litter.txt", "w")
        def test_socket():
            with contextlib.suppress(OSError), socket.socket() as listener:
                listener.bind(("127.0.0.1", 0))
        def test_program():
            with contextlib.suppress(OSError):
                subprocess.run(["true"])
        def test_process():
            if not os.fork():
                time.sleep(60)
        def test_state(tmp_path):
            os.chdir(tmp_path)
            decimal.getcontext().prec = 3
    """)
    assert set(outcomes(records).values()) == {"passed"}
    assert [record["effects"] for record in records.values()] == [
        [],
        ["write litter.txt"],
        ["open a socket"],
        ["run another program"],
        ["leave running python"],
        ["leave the working folder changed", "leave the decimal precision changed"],
    ]


def test_warm_and_cold_figures_are_those_of_coverage_py(shapes, tmp_path):
    text = shapes.suite("""
        def test_some(tmp_path):
            (tmp_path / "f").write_text("x")
            assert target.first_line(tmp_path / "f") == "x"
            assert target.count_down(2) == [2, 1]
            assert target.sign(3) == 1
    """)
    warm = shapes.step("run", text=text)["results"]["coverage"]
    assert shapes.step("run", text=text, cold=True)["results"]["coverage"] == warm

    (tmp_path / "tests").mkdir()
    (tmp_path / "tests/test_shapes.py").write_text(text)
    (tmp_path / "shapes.py").write_text(SHAPES)
    script = "coverage run --branch --include=shapes.py -m pytest && coverage json"
    python = environment_python("python")
    run_contained(["sh", "-c", script], python=python, cwd=tmp_path, writable=[tmp_path])
    theirs = json.loads((tmp_path / "coverage.json").read_text())["totals"]
    whole = shapes.loaded["map"]
    assert [len(part[kind]) for kind in ("lines", "branches") for part in (warm, whole)] == [
        theirs[key]
        for key in ("covered_lines", "num_statements", "covered_branches", "num_branches")
    ]


def test_a_cold_run_that_never_touches_the_target_is_an_error(shapes):
    reply = shapes.step("run", text="def test_nothing(): pass", cold=True)
    assert not reply["green"]
    assert "do not import" in reply["results"]["records"][-1]["message"]


def test_mutants_survive_a_weak_suite_and_not_a_strong_one(shapes):
    weak = "def test_it(): assert target.sign(5)"
    mutants = shapes.step("mutate", text=shapes.suite(weak))["mutants"]
    assert {(m["before"], m["after"]) for m in mutants["survivors"]} == {
        ("x > 0", "x >= 0"),
        ("0", "1"),
        ("1", "2"),
    }
    assert (mutants["killed"], mutants["total"]) == (1, 4) and mutants["unreached"] > 10

    strong = """
        def test_sign():
            assert [target.sign(x) for x in (0, 1)] == [0, 1]
            with pytest.raises(ValueError, match="^negative$"):
                target.sign(-1)
        def test_loop(): assert target.count_down(2) == [2, 1]
        def test_class(): assert target.Child().hidden() == 1
        def test_cached(): assert target.double(3) == 6
    """
    mutants = shapes.step("mutate", text=shapes.suite(strong))["mutants"]
    assert mutants["survivors"] == [] and mutants["killed"] > 20
    assert (shapes.folder / "shapes.py").read_text() == SHAPES

    limited = shapes.step("mutate", text=shapes.suite(strong), limit=5)["mutants"]
    assert (limited["total"], limited["untried"]) == (5, mutants["total"] - 5)


def test_a_test_that_fails_alone_kills_no_mutant(shapes):
    body = """
        def test_first(): target.calls.append(1)
        def test_second():
            target.sign(1)
            assert target.calls
    """
    assert shapes.step("mutate", text=shapes.suite(body))["mutants"]["killed"] == 0


def test_a_test_that_crashes_only_in_another_order_does_not_end_mutation_testing(write, load):
    write(
        "large.py",
        """
        import sys, types
        sys.modules.update({f"part_{n}": types.ModuleType(f"part_{n}") for n in range(3000)})
        ready = []
        def add(a, b):
            return a + b
        """,
    )
    subject = load("large.py")
    body = """
        import os, time
        def test_slow_and_first():
            time.sleep(0.2)
            target.ready.append(1)
            assert target.add(1, 2) == 3
        def test_quick_and_second():
            assert target.ready or os.abort()
    """
    mutants = subject.step("mutate", text=subject.suite(body))["mutants"]
    assert mutants["killed"] == mutants["total"] == 2


def test_mutants_reach_a_file_that_is_loaded_by_its_path(write, load):
    write("my-tool.py", "def add(a, b):\n    return a + b\n")
    subject = load("my-tool.py")
    text = subject.suite("def test_add(): assert target.add(1, 2) == 3")
    mutants = subject.step("mutate", text=text)["mutants"]
    assert mutants["killed"] == mutants["total"] == 2


def test_the_stability_check_names_each_kind_of_flaky_test(shapes):
    body = """
        import datetime, os
        def test_sound(): assert target.sign(1) == 1
        def test_sets_up(): target.calls.append(1)
        def test_order(): assert target.calls
        def test_hash(): assert hash("a") == {hash}
        def test_date(): assert datetime.datetime.now().timestamp() < {now} + 86400
    """
    probe = "import time\ndef test_probe(): raise ValueError(f'{hash(\"a\")} {time.time()}')"
    hashed, now = shapes.run(probe)["test_probe"]["message"].split()
    reply = shapes.step("stability", text=shapes.suite(body.format(hash=hashed, now=now)))
    assert set(reply["flaky"]) == {"test_order", "test_hash", "test_date"}
    assert "reverse order" in reply["flaky"]["test_order"]
    assert "hash seed" in reply["flaky"]["test_hash"]
    assert "another date" in reply["flaky"]["test_date"]


def test_the_projects_own_command_replaces_the_cold_runs(write, load):
    write("one.py", "ONE = 1\n")
    command = "pytest -q -p no:cacheprovider {test_file_path} && echo custom gate && exit 7"
    subject = load("one.py", **{"commands.run_test": command})
    reply = subject.step("stability", text=subject.suite("def test_one(): assert target.ONE == 1"))
    assert reply["green"] and reply["flaky"] == {}
    assert "status 7" in reply["command_failure"] and "custom gate" in reply["command_failure"]


def test_only_existing_tests_that_pass_count(write, load):
    write("lib.py", "def a():\n    return 1\n\n\ndef b():\n    return 2\n")
    write("tests/test_broken.py", "import missing")
    write(
        "tests/test_lib.py",
        """
        import lib
        def test_a(): assert lib.a() == 1
        def test_b(): assert lib.b() == 1
        """,
    )
    results = load("lib.py").step("run")["results"]
    assert (results["passed"], results["failed"]) == (1, 1)
    assert results["coverage"]["lines"] == [1, 2, 5]


def test_a_suite_sees_the_projects_fixtures_and_settings_but_not_its_gates(write, load):
    write("lib.py", "ONE = 1\n")
    write("conftest.py", "import pytest\n@pytest.fixture\ndef outer(): return 1")
    write("tests/conftest.py", "import pytest\n@pytest.fixture\ndef inner(): return 2")
    write("tests/test_other.py", "raise RuntimeError")
    write(
        "pytest.ini",
        "[pytest]\naddopts = -x --cov lib --cov-fail-under=100\nfilterwarnings = error",
    )
    body = """
        import warnings
        def test_warns(): warnings.warn("old")
        def test_fixtures(outer, inner): assert outer + target.ONE == inner
    """
    assert outcomes(load("lib.py").run(body)) == {"test_warns": "failed", "test_fixtures": "passed"}


FROM_JSON = "from json import decoder"


@pytest.mark.parametrize(
    ("spec", "module", "focus", "statement"),
    [
        ("json.decoder.JSONDecoder.decode", "json.decoder", "JSONDecoder.decode", FROM_JSON),
        ("json:JSONDecoder", "json.decoder", "JSONDecoder", FROM_JSON),
        ("os.path", "posixpath", None, "import posixpath"),
    ],
)
def test_a_dotted_name_leads_to_the_module_that_defines_it(load, spec, module, focus, statement):
    loaded = load(spec).loaded
    assert (loaded["module"], loaded["focus"]) == (module, focus)
    assert loaded["imports"] == f"{statement} as target\n"


@pytest.mark.parametrize(
    ("spec", "advice"),
    [
        ("no_such_module", "--python"),
        ("textwrap.dedentt", "did you mean dedent?"),
        ("math", "no Python source"),
    ],
)
def test_a_name_that_cannot_be_tested_is_explained(load, spec, advice):
    assert advice in load(spec).loaded["error"]


REFUSED = {
    "no_assertion": ["target.sign(1)", "pass"],
    "constant_assertion": [
        "assert True",
        "x = 1\nassert x == 1",
        "assert target.sign(1) == 1 or True",
        "assert (target.sign(1) == 2, 'message')",
        "r = target.sign(1)\nassert r is None or r is not None",
        "assert len(target.count_down(2)) >= 0",
        "r = target.sign(1)\nassert r == r",
        "assert isinstance(target.sign(1), object)",
    ],
    "swallowed_exception": [
        "try:\n    assert target.sign(1) == 2\nexcept Exception:\n    pass",
        "try:\n    target.sign(-1)\nexcept ValueError as e:\n    assert 'n' in str(e)",
        "with contextlib.suppress(AssertionError):\n    assert target.sign(1) == 2",
        "with pytest.raises(Exception):\n    target.sign(-1)",
    ],
    "mocks_target": [
        "with mock.patch('shapes.sign', return_value=2):\n    assert target.sign(1) == 2",
        "with mock.patch.object(Base, 'hidden'):\n    assert Base().hidden()",
        "monkeypatch.setattr(target, 'sign', abs)\nassert target.sign(2) == 2",
        "target.sign = abs\nassert target.sign(2) == 2",
    ],
    "idle_skip": [
        "pytest.skip('later')\nassert target.sign(1) == 2",
        "pytest.importorskip('shapes')\nassert target.sign(1) == 1",
        "pytest.xfail('hard')\nassert target.sign(1) == 2",
    ],
}
ACCEPTED = [
    "assert target.sign(1) == 1",
    "check(target.sign(1))",
    "with pytest.raises(Exception, match='negative'):\n    target.sign(-1)",
    "try:\n    target.sign(-1)\nexcept ValueError:\n    pass\nelse:\n    pytest.fail('no error')",
    "with mock.patch('shapes.time.sleep') as sleep:\n    sleep.assert_called_with(1)",
    "if not os.path.exists('/dev/gpu'):\n    pytest.skip('no device')\nassert target.sign(0) == 0",
    "np.testing.assert_allclose(target.count_down(1), [1])",
    "total = 0\nfor x in target.count_down(2):\n    total += x\nassert total == 3",
    "box = Base()\nbox.hidden = 2\nassert box.hidden == 2",
]


def as_tests(bodies):
    head = "from shapes import Base\ndef check(value):\n    assert value == 1\n"
    tests = (f"def test_{n}():\n{textwrap.indent(body, '    ')}\n" for n, body in enumerate(bodies))
    return head + "".join(tests)


def test_guards_refuse_tests_that_prove_nothing_and_no_others(shapes):
    cases = [(guard, body) for guard, bodies in REFUSED.items() for body in bodies]
    text = shapes.suite(as_tests([body for _, body in cases] + ACCEPTED))
    violations = shapes.step("guards", text=text)["violations"]
    assert [(v["test"], v["guard"]) for v in violations] == [
        (f"test_{n}", guard) for n, (guard, _) in enumerate(cases)
    ]


@pytest.mark.parametrize(
    ("text", "guards"),
    [
        ("def test_a(:", ["syntax"]),
        ("pytestmark = pytest.mark.skip", ["idle_skip"]),
        ("@pytest.mark.skipif(True, reason='x')\ndef test_a(): assert f()", ["idle_skip"]),
        ("@pytest.mark.skipif(not gpu(), reason='x')\ndef test_a(): assert f()", []),
        ("@pytest.mark.xfail(strict=True, reason='a bug')\ndef test_a(): assert f()", []),
        ("sys.modules['shapes'] = object()", ["mocks_target"]),
    ],
)
def test_guards_read_marks_and_the_top_level(shapes, text, guards):
    violations = shapes.step("guards", text=shapes.suite(text))["violations"]
    assert [violation["guard"] for violation in violations] == guards


REPAIRS = [
    ("assert f() == 1\nassert g() == 2", "assert f() == 1", "dropped_assertion"),
    ("assert f() == 1", "assert f() is not None", "dropped_assertion"),
    (
        "assert f() == approx(1, rel=1e-9)",
        "assert f() == approx(1, rel=1e-3)",
        "loosened_tolerance",
    ),
    ("assert f() == 0.3", "assert f() == approx(0.3, abs=0.5)", "loosened_tolerance"),
    ("assert abs(f() - 1) < 1e-9", "assert abs(f() - 1) < 0.1", "loosened_tolerance"),
    ("assert f() == 0.3", "assert f() == approx(0.3)", None),
    ("assert f() == 1", "assert f() == 2", None),
    ("pass", "pass", None),
]


def test_guards_refuse_a_repair_that_only_asks_for_less(shapes):
    before, after, guards = zip(*REPAIRS)
    reply = shapes.step("guards", text=as_tests(after), previous=as_tests(before))
    assert [(v["test"], v["guard"]) for v in reply["violations"]] == [
        (f"test_{n}", guard) for n, guard in enumerate(guards) if guard
    ]
    reply = shapes.step("guards", text=as_tests(before[:1]), previous=as_tests(before[:2]))
    assert [(v["test"], v["guard"]) for v in reply["violations"]] == [
        ("test_1", "dropped_assertion")
    ]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("tests/conftest.py", "import absent", "conftest.py: ModuleNotFoundError: No module named"),
        ("pytest.ini", "[pytest]\naddopts = --absent=1", "set-up: unrecognized arguments"),
        ("conftest.py", "def pytest_configure(): import absent", "set-up: ModuleNotFoundError"),
    ],
)
def test_a_missing_test_dependency_is_named_in_the_first_line(write, load, name, text, cause):
    write("lib.py", "ONE = 1\n")
    write(name, text)
    (record,) = load("lib.py").run("def test_a(): pass").values()
    first = record["message"].splitlines()[0]
    assert cause in first and "absent" in first and "test dependencies" in first
