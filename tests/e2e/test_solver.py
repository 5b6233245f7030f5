"""Guards that only the solver passes, and what a workspace remembers of a search."""

import json

from terminal import Terminal

FLAGS = ("--seed", 1, "--set", "run.mutation_seconds=0", "--set", "run.laws=false", "--json")

GUARDS = """
    import re

    import numpy as np

    PATTERN = re.compile(r"^(AB|CD)[0-9]{3}-[0-9]+$")

    def related(a: int, b: int, c: int) -> str:
        if a > 10 and 3 * a + 7 * b == 1234 and c == a * 5 - b:
            return "related"
        return "no"

    def checked(number: str) -> str:
        if len(number) != 11 or not number.isdigit():
            return "format"
        total = sum(int(digit) * (place + 1) for place, digit in enumerate(number))
        return "no" if total % 97 != 42 or not number.startswith("79") else accept()

    def code(text: str) -> str:
        text = "".join(each for each in text if each != " ")
        if len(text) == 9 and PATTERN.match(text) and int(text[2:5]) == 3 * int(text[6:]) + 7:
            return "coded"
        return "no"

    def accept():
        return "valid"

    class Grid:
        def __init__(self, heads: int, width: int):
            self.heads, self.width = heads, width

        def split(self, x: np.ndarray) -> str:
            if x.ndim == 3 and self.heads > 4 and x.shape[2] == self.heads * 3 + 1:
                if x.shape[0] == self.width - 11:
                    return "fits"
            return "no"

    def dead(n: int) -> int:
        if n > 10:
            if n < 5:
                return -1
        return 0

    def alive(n):
        if n > 10:
            if n < 5:  # an object can compare as it likes
                return -1
        return 0
"""


def test_related_integers_shapes_and_checksums_are_solved(tenon, write, project, plain_pytest):
    write("guards.py", GUARDS)
    summary = tenon("run", "guards.py", "--max-calls", 6000, *FLAGS).json
    suite = (project / "tests/test_guards.py").read_text()
    for outcome in ("related", "fits", "coded"):
        assert f'"{outcome}"' in suite
    assert '"79' in suite
    assert plain_pytest().returncode == 0
    proved = [
        line for line in (project / summary["report"]).read_text().splitlines() if "proved" in line
    ]
    assert proved
    assert all("alive" not in line for line in proved)


def test_a_later_command_starts_from_the_remembered_cases(tenon, write, project):
    write("guards.py", GUARDS)
    alone = ("run", "guards.py:related", "--seconds", 3, "--out", "-", *FLAGS)
    assert '"related"' not in tenon(*alone, "--set", "run.solver=false").json["suite"]
    assert '"related"' in tenon(*alone, "--seconds", 30).json["suite"]
    assert '"related"' in tenon(*alone, "--set", "run.solver=false").json["suite"]

    for kept in (project / ".tenon/cache").rglob("*.json"):
        kept.write_text('{"related": [{"statements": [{"value": {"kind": -7}}]}, 3], "gone": [')
    assert tenon(*alone, "--set", "run.solver=false").json["status"] == "passed"


def test_no_case_is_remembered_that_could_hold_a_passed_variable(tenon, write, project):
    source = """
        import os

        def opens(word: str) -> int:
            return 1 if word == os.environ["WORD"] else 0

        def twice(n: int) -> int:
            return 2 * n
    """
    write("door.py", source)
    passed = ("--set", "sandbox.env=WORD", "--seconds", 2)
    tenon("run", "door.py", *passed, *FLAGS, env={"WORD": "sesame-4471"})
    assert not list(project.glob(".tenon/cache/cases/*"))


def test_after_an_edit_only_what_it_touches_is_searched(tenon, write, project):
    source = """
        def kept(n: int) -> int:
            return n + 1 if n > 3 else 0

        def edited(n: int) -> int:
            return 2 * n
    """
    write("pair.py", source)
    tenon("run", "pair.py", *FLAGS)
    write(
        "pair.py",
        source.replace("return 2 * n", "if n == 777: return -5\n            return 2 * n"),
    )
    tenon("run", "pair.py", *FLAGS, env={"TENON_TRACE": project / "trace"})
    assert "777" in (project / "tests/test_pair.py").read_text()
    requests = [
        json.loads(line)["request"] for line in (project / "trace").read_text().splitlines()
    ]
    texts = [case["text"] for request in requests for case in request.get("cases", ())]
    assert sum("kept(" in text for text in texts) < 10 < sum("edited(" in text for text in texts)


def test_calls_are_shown_while_the_search_goes_on(tenon, write):
    write(
        "slow.py",
        "def sign(n: int) -> int:\n    if hash(str(n)) == 7:\n        return 0\n    return 1\n",
    )
    with Terminal(
        tenon, "run", "slow.py", "--mode", "full-auto", "--seconds", 200, wait=None
    ) as screen:
        screen.wait_for("Calls found so far")
        assert "│ sign(" in screen.text


def test_formatted_check_digits_and_dates_are_solved(tenon, write):
    source = """
        import datetime

        def percent(code: str) -> str:
            if len(code) == 8 and code.isdigit() and code.startswith("731"):
                if "%03d" % (int(code[:5]) * 7 % 997) == code[5:]:
                    return "valid"
            return "no"

        def spec(code: str) -> str:
            if len(code) == 8 and code.isdigit() and code.startswith("58"):
                if f"{int(code[:5]) * 3 % 991:03d}" == code[5:]:
                    return "valid"
            return "no"

        def born(code: str) -> str:
            if len(code) != 9 or not code.isdigit() or code[8] != "7":
                return "no"
            day = datetime.date(int(code[:4]), int(code[4:6]), int(code[6:8]))
            return day.isoformat()
    """
    write("codes.py", source)
    summary = tenon("run", "codes.py", "--max-calls", 8000, *FLAGS).json
    assert summary["lines"]["covered"] == summary["lines"]["total"]


def test_domains_are_mined_once_for_the_same_sources(tenon, write, project, tmp_path):
    def is_mined(*command):
        trace = tmp_path / "trace"
        trace.unlink(missing_ok=True)
        tenon(*command, "--max-calls", 100, env={"TENON_TRACE": str(trace)})
        return "search.facts.gather" in trace.read_text()

    source = (
        "LIMIT = int(open(__file__[:-2] + 'txt').read())\n\ndef cap(n):\n    return min(n, LIMIT)\n"
    )
    write("caps.py", source)
    write("caps.txt", "5")
    run = ("run", "caps.py", "--out", "-", *FLAGS)
    assert is_mined(*run)
    assert not is_mined(*run) and not is_mined("check", "caps.py")
    for name, text in (
        ("caps.txt", "6"),
        ("use.py", "from caps import cap\ncap(2.5)\n"),
        ("caps.py", source + "# more\n"),
    ):
        write(name, text)
        assert is_mined(*run), name
