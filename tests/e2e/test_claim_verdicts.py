"""Claims that could be judged wrongly, or end up beside their opposite. Replies are scripted."""

import json
from pathlib import Path

import pytest
from engine_driver import Engine
from scripted_server import ScriptedServer

QUICK = ("--seed", 1, "--max-calls", 600, "--json")
RUN = ("run", "m.py", *QUICK, "--set", "run.mutation_seconds=0")


@pytest.fixture
def server(tenon):
    with ScriptedServer() as started:
        tenon.env.update(started.env)
        yield started


def fenced(code):
    return f"\n```python\n{code}\n```\n"


def broken(tenon, write, source, requirements):
    write("m.py", source)
    write("wanted.md", requirements)
    flags = ("--requirements", "wanted.md", "--law", "requirement")
    return [f["api"] for f in tenon("check", "m.py", *flags, *QUICK, expect=None).jsonl]


MEANS = """
    def mean(a: int, b: int) -> float:
        return (a + b) / 2

    class Weighted:
        def mean(self, a: int, b: int) -> float:
            return (3 * a + b) / 4
"""
STACK = """
    class Stack:
        def __init__(self, items: list[int]):
            self.items = items

        def push(self, item: int) -> None:
            self.items.append(item)

        def size(self) -> int:
            return len(self.items)
"""
OTHER_STACK = """\
class Other:
    def __init__(self, items):
        self.count = len(items)

    def push(self, item):
        self.count += 1

    def size(self):
        return self.count"""
SMALL = "def metres(nanometres: float) -> float:\n    return nanometres * {}\n"


@pytest.mark.parametrize(
    ("source", "requirements", "expected"),
    [
        pytest.param(
            MEANS,
            "- R1 `in mean, reference: half`" + fenced("def half(a, b):\n    return (a + b) / 2"),
            [],
            id="a-method-of-the-same-name",
        ),
        pytest.param(
            STACK, "- R1 `in Stack, reference: Other`" + fenced(OTHER_STACK), [], id="shared-list"
        ),
        pytest.param(
            "def shares(xs: list[int]):\n    return [x / sum(xs) for x in xs]\n",
            "- R1 `example: shares([1, 2]) == pytest.approx([1 / 3, 2 / 3])`\n",
            [],
            id="approx",
        ),
        pytest.param(
            "def evens(n: int):\n    yield from range(0, 2 * n, 2)\n",
            "- R1 `example: evens(150) == list(range(0, 300, 2))`\n",
            [],
            id="long-generator",
        ),
        pytest.param(
            SMALL.format("1e-9"), "- R1 `example: metres(5.0) == 5e-9`\n", [], id="small-and-right"
        ),
        pytest.param(
            SMALL.format("1e-7"),
            "- R1 `example: metres(5.0) == 5e-9`\n",
            ["m.metres"],
            id="small-and-wrong",
        ),
        pytest.param(
            SMALL.format("1e-9"),
            "# Requirements for `m`\n\n- R1 `expect: result > nanometres`\n",
            ["m.metres"],
            id="title-with-a-name",
        ),
    ],
)
def test_a_stated_law_is_about_what_it_says(tenon, write, source, requirements, expected):
    assert broken(tenon, write, source, requirements) == expected


def test_the_users_helper_cannot_take_the_name_of_a_laws(tenon, write):
    write("m.py", MEANS)
    write("wanted.md", fenced("def leaves(tree):\n    return 1"))
    refused = tenon("check", "m.py", "--requirements", "wanted.md", *QUICK, expect=None)
    assert "leaves" in refused.stderr and "another name" in refused.stderr


MEDIAN = '''
    def median(values: list[float]) -> float:
        """The middle value. It leaves its argument unchanged."""
        values.sort()
        return values[len(values) // 2]
'''


def test_a_models_helper_takes_no_name_that_the_laws_need(tenon, server, write, project):
    write("m.py", MEDIAN)
    code = "def leaves(x):\n    return sorted(x)  # \x1b]0;title\x07\n\n\n"
    code += "def reference_median(values):\n    return leaves(values)[len(values) // 2]"
    claims = "- it leaves nothing out `in median, expect: result in leaves(values)`\n"
    claims += "- `in median, reference: reference_median`\n"
    server.script("requirements", claims + fenced(code))
    found = tenon("check", "m.py", *QUICK, expect=1).jsonl
    assert [each["law"] for each in found] == ["arguments-unchanged"]
    (kept,) = project.glob(".tenon/claims/*.md")
    assert "it leaves nothing" in kept.read_text() and "\x1b" not in kept.read_text()


def test_a_reference_that_passes_over_an_input_backs_no_refusal(tenon, server, write):
    source = '''
        def clip(x: int, top: int) -> int:
            """Limit x to at most top."""
            return min(x, top)
    '''
    write("m.py", source)
    code = "def reference_clip(x, top):\n    if x < 0:\n        raise ValueError\n    return x"
    claims = '- `in clip, example: clip(-1, 5) raises ValueError` "Limit x to at most top"\n'
    server.script("requirements", claims + "- `in clip, reference: reference_clip`" + fenced(code))
    assert [each["verdict"] for each in tenon("check", "m.py", *QUICK).jsonl] == ["question"]


def test_a_backed_reference_keeps_the_limits_that_are_backed(tenon, server, write, project):
    write("m.py", "def root(x: float) -> float:\n    return abs(x) ** 0.5\n")
    code = "def reference_root(x):\n    return x**0.5 if x > 0 else 0.0"
    claims = "- `in root, x: range 0<..`\n- `in root, reference: reference_root`"
    server.script("requirements", claims + fenced(code))
    assert not tenon("check", "m.py", *QUICK).jsonl
    (kept,) = project.glob(".tenon/claims/*.md")
    kept.write_text(kept.read_text().replace(" (model)", ""))
    assert not tenon("check", "m.py", *QUICK).jsonl


def test_a_round_trip_is_no_test_of_the_first_calls_reference(tenon, server, write):
    source = """
        def up(x: int) -> int:
            return x + 32

        def down(x: int) -> int:
            return x - 32 if x > 0 else x
    """
    write("m.py", source)
    code = "def reference_up(x):\n    return x + 32\n\n\ndef reference_down(x):\n    return x - 32"
    claims = "- `in up, example: down(up(10)) == 10`\n- `in up, reference: reference_up`\n"
    server.script("requirements", claims + "- `in down, reference: reference_down`" + fenced(code))
    assert [each["api"] for each in tenon("check", "m.py", "--law", "model", *QUICK).jsonl] == [
        "m.down"
    ]


def test_a_model_with_nothing_to_say_is_asked_once(tenon, server, write):
    write("m.py", MEANS)
    server.script("requirements", "NONE")
    tenon("check", "m.py", *QUICK)
    tenon("check", "m.py", *QUICK)
    assert len(server.requests) == 1


WRONG = '''
    def triple(x: int) -> int:
        """
        >>> triple(2)
        6
        """
        return 3 * x + 1

    def negated(x: int) -> int:
        return -x
'''


def test_an_example_that_holds_pins_no_value_that_is_marked_as_a_bug(tenon, server, write):
    write("m.py", WRONG)
    claims = "- adds one `in triple, example: triple(2) == 7`\n"
    claims += "- negates twice `in negated, example: y = triple(2); negated(y + 1 - y) == -1`\n"
    server.script("requirements", claims)
    suite = Path(tenon(*RUN).json["test_file"]).read_text()
    assert "== 6" in suite and "negates_twice" in suite and "== 7" not in suite


TESTS = """\
def test_wanted():
    result = triple(2)
    assert str(result) == "6"


def test_of_another_input():
    result = triple(3)
    assert str(result) == "10"


def test_as_it_is():
    result = triple(2)
    assert str(result) == "7"


@pytest.mark.parametrize("x", range(5 - 1))
def test_rows(x):
    assert triple(x) > x


@pytest.mark.parametrize("x", [*(1, 2), 3])
def test_starred_rows(x):
    assert triple(x) > x"""
LATER = "def test_later():\n    result = triple(2)\n    assert str(result) == '7'"


def test_an_xfail_takes_out_just_the_tests_that_contradict_it(tenon, server, write, plain_pytest):
    write("m.py", WRONG)
    server.script("generate", fenced(TESTS), when="`triple`:")
    server.script("generate", fenced("def test_negated():\n    assert negated(1) == 1"))
    diagnoses = [
        {"number": 1, "cause": "code", "action": "mark_xfail", "evidence": ">>> triple(2)"},
        {"number": 2, "cause": "test", "action": "rewrite_block", "note": "wrong sign"},
    ]
    server.script("analyze", json.dumps({"diagnoses": diagnoses}))
    repaired = "def test_negated():\n    assert negated(1) == -1\n\n\n"
    server.script("repair", fenced(repaired + LATER))
    suite = Path(tenon(*RUN, "--generator", "llm", "--epoch", 2).json["test_file"]).read_text()
    assert "test_of_another_input" in suite and "test_negated" in suite
    assert "test_as_it_is" not in suite and "test_later" not in suite
    assert "1 xfailed" in plain_pytest().stdout


def test_an_edit_of_the_models_reference_outlasts_going_back(tenon, server, write):
    write("m.py", MEANS)
    reply = "- `in mean, reference: half`" + fenced("def half(a, b):\n    return (a + b) // 2")
    server.script("requirements", reply)
    server.script("requirements", reply)
    engine = Engine(tenon, server.env, run__max_calls=300)
    engine.start("run", target="m.py")
    engine.checkpoint()
    edited = engine.text("requirements.md").replace("// 2", "* 0.5")
    engine("session.edit", name="requirements.md", text=edited)
    engine("session.edit", name="requirements.md", text=edited + "- R99 More prose.\n")
    engine("session.back", stage="requirements")
    engine.checkpoint()
    text = engine.text("requirements.md")
    engine.close()
    assert text.rfind("* 0.5") > text.rfind("// 2")


def test_a_refusal_that_only_mentions_thinking_leaves_it_on(tenon, server, write):
    write("m.py", MEANS)
    refusal = "`temperature` may only be set to 1 when thinking is enabled"
    server.script("understand", refusal, status=400)
    server.script("understand", calls=[("read_file", {"path": "m.py"})], thinking="hm")
    flags = ("--set", "api.provider=anthropic", "--set", "api.temperature=0.2", "--epoch", 1)
    tenon(*RUN, "--generator", "llm", *flags, expect=None)
    assert "signature" in str(server.asked("understand")[-1].body["messages"])
