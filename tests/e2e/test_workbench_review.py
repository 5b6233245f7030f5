"""Reviewing a real run in the workbench, at 80x24."""

import random
import re
import subprocess

import pytest
from terminal import PASTE_ON, Terminal

SHAPES = """
    def area(side: int) -> int:
        if side < 0:
            raise ValueError("negative side")
        return side * side


    def label(count: int) -> str:
        if count == 0:
            return "none"
        return "many"
"""
MEDIAN = '''
    def median(values: list[float]) -> float:
        """The middle value.

        >>> median([1, 2, 3, 4])
        2.5
        """
        return sorted(values)[len(values) // 2]
'''
QUICK = ("--set", "run.max_calls=150", "--set", "run.seed=1")
NO_MUTANTS = ("--set", "run.mutation_seconds=0")


class Workbench(Terminal):
    """Its editor appends `addition.py` or `addition.md` to the file of that kind."""

    def __init__(self, tenon, *args):
        self.folder = tenon.home
        editor = self.folder / "editor"
        editor.write_text('#!/bin/sh\ncat "$HOME/addition.${1##*.}" >>"$1"\n')
        editor.chmod(0o755)
        super().__init__(tenon, *args, *QUICK, env={"EDITOR": editor})

    def offer(self, test="", requirement=""):
        (self.folder / "addition.py").write_text(f"\n\n{test}\n")
        (self.folder / "addition.md").write_text(f"{requirement}\n")

    def append(self, **additions):
        self.offer(**additions)
        self.press_and_return("e")

    @property
    def prose(self):
        """The text without its borders and line breaks."""
        return " ".join(re.sub("[│┃─┌┐└┘]", " ", self.text).split())

    def row(self, text):
        return next(line for line in self.lines if text in line)

    def waits_at(self, stage):
        return f"◆{stage}" in self.lines[1]

    def approve_until(self, stage):
        while not self.waits_at(stage):
            assert "YOUR TURN" in self.lines[0], self.text
            self.press("0", "a")

    def select(self, text):
        self.press("g")
        for _ in range(30):
            if text in self.row("│›"):
                return
            self.press("j")
        raise AssertionError(f"no row has {text}:\n{self.text}")

    def save(self):
        while "YOUR TURN" in self.lines[0]:
            self.press("0", "a")


@pytest.fixture
def bench(tenon, write):
    """A run on shapes.py that waits at its requirements."""
    write("shapes.py", SHAPES)
    with Workbench(tenon, "run", "shapes.py", *NO_MUTANTS) as terminal:
        yield terminal


@pytest.fixture
def suite(project):
    return project / "tests" / "test_shapes.py"


def mine(number, expected=None):
    return f"def test_mine_{number}():\n    assert area({number}) == {expected or number**2}"


def test_a_failing_test_of_the_users_stops_the_run(bench, suite):
    bench.approve_until("Generate")
    bench.append(test=mine(3, expected=10))
    bench.press("a")
    assert "test_mine_3" in bench.text and "YOUR TURN" in bench.lines[0]
    assert all(choice in bench.lines[-1] for choice in ("x a bug", "f xfail", "d drop"))
    bench.press("f")
    bench.approve_until("Report")
    assert "Suspected bugs, saved as xfails: 1" in bench.lines[3]
    bench.save()
    assert re.search(r"xfail.*\ndef test_mine_3", suite.read_text())


def test_going_back_carries_the_users_work_or_names_it(bench, suite):
    bench.append(requirement="- `example: area(4321)`")
    bench.approve_until("Generate")
    bench.append(test=mine(12))
    bench.press("b", "requirements", "Enter")
    assert "Go back to requirements?" in bench.text and "Of yours" not in bench.text
    bench.press("y", "G")
    assert "area(4321)" in bench.text
    bench.approve_until("Generate")
    bench.press("r", "Enter", "3", "x")
    bench.approve_until("Report")

    bench.press("H")
    bench.select("requirements")
    bench.press("b")
    assert "undone: the requirement `example: area(4321)`, test_mine_12" in bench.prose
    bench.press("n")
    bench.save()
    assert mine(12) in suite.read_text()


def test_a_requirement_is_checked_when_typed_and_shows_its_tests(bench):
    bench.press("o", "`expect: reslt >= 0`", "Enter")
    assert "reslt" in bench.prose and "did you mean result" in bench.prose
    bench.press("n", "o", "Never negative. `expect: result >= 0`", "Enter")
    bench.press("o", "It is quick.", "Enter")
    bench.approve_until("Report")
    bench.press("2", "/", "Never negative", "Enter")
    assert re.search(r"expect: result >= 0 \S+ test_area", bench.prose)
    assert re.search(r"It is quick. .{0,12}prose alone", bench.prose)


def test_one_row_is_confirmed_corrected_edited_or_rejected(tenon, write, suite):
    write("shapes.py", SHAPES)
    with Workbench(tenon, "run", "shapes.py") as bench:
        bench.approve_until("Generate")
        bench.press("Enter")
        bench.select("area_raises")
        assert "specified by a raise in the source" in bench.text
        assert "alone line 3" in bench.prose
        bench.press("x")
        bench.select("area[typical]")
        assert "recorded: what the code gives today" in bench.text
        bench.press("=")
        assert "you" in bench.row("area[typical]")
        bench.select("label[count_is_zero]")
        bench.press("#", "Ctrl-U", '"nothing"', "Enter")
        bench.select("area[at_limit")
        bench.append(test=mine(7))
        assert "◆" in bench.row("label") and "mine_7" in bench.text
        bench.save()
    text = suite.read_text()
    assert "pytest.raises" not in text and "# confirmed" in text and mine(7) in text
    (finding,) = tenon("findings", "list", "--json").jsonl
    assert (finding["law"], finding["input"]) == ("expected-value", "label(0)")
    assert "nothing" in finding["expected"] and "none" in finding["got"]


def test_what_is_rejected_stays_in_sight_and_can_be_tried_again(bench, suite):
    bench.approve_until("Generate")
    bench.press("x", "Enter")
    assert "✗ area" in bench.text
    bench.approve_until("Report")
    assert "area: you rejected the tests of area" in bench.text

    bench.press("V")
    bench.select("area_raises")
    bench.press("z")
    bench.press("V")
    bench.select("area[typical]")
    refused = re.search(r"area\(\d+\)", bench.text)[0]
    bench.press("t", "!")
    assert "wrote test_area" in bench.text
    bench.press("Esc")
    bench.save()
    text = suite.read_text()
    assert "pytest.raises" in text and "assert area(" in text and refused not in text


def test_asking_for_a_line_of_a_rejected_block_gets_an_answer(bench):
    bench.approve_until("Generate")
    bench.press("x", "Enter")
    bench.approve_until("Report")
    bench.press("c", "]")
    assert "you rejected" in bench.prose
    bench.press("t")
    assert "wrote " in bench.lines[-2] and "◆ area" in bench.text


def test_the_save_checkpoint_opens_on_what_matters(tenon, write):
    write("stats.py", MEDIAN + "\n\n    def _unused():\n        return 1\n")
    with Workbench(tenon, "run", "stats.py", *NO_MUTANTS) as bench:
        bench.approve_until("Report")
        headings = ("Suspected bugs", "Functions with no test", "Requirements with no", "The file")
        places = [bench.text.index(heading) for heading in headings]
        assert places == sorted(places)
        assert "the docstring shows 2.5, and it gives 3" in bench.prose


def test_a_narrow_screen_keeps_what_names_a_row(tenon, write):
    write("shapes.py", SHAPES + MEDIAN)
    with Workbench(tenon, "run", "shapes.py", *NO_MUTANTS) as bench:
        bench.approve_until("Generate")
        assert "◆ median" in bench.text
        assert "Space approve block  x reject block  a approve all" in bench.lines[-1]
        bench.approve_until("Report")
        bench.press("5")
        assert "test_area[typical]" in bench.text
        bench.save()
    with Terminal(tenon, "findings", "browse") as browser:
        assert re.search(r"input +got +expected +verdict", browser.lines[2])
        assert re.search(r"median\(\[1, 2.* 3 +2.5 ", browser.lines[3])


def test_a_function_that_was_entered_is_not_said_to_be_unreached(tenon, write):
    write(
        "peaks.py",
        """
        def find_peaks(x: int) -> int:
            if x != x:
                return 0
            return 1
    """,
    )
    with Workbench(tenon, "run", "peaks.py", *NO_MUTANTS) as bench:
        bench.approve_until("Report")
        bench.press("c", "]")
        assert "x != x" in bench.prose and "no call got into" not in bench.prose


def test_home_checks_runs_and_compares_a_module(tenon, write, project):
    source = write("shapes.py", SHAPES + MEDIAN)
    git = ("git", "-c", "user.name=t", "-c", "user.email=t@example.com")
    for words in (("init", "-q"), ("add", "."), ("commit", "-qm", "first")):
        subprocess.run((*git, *words), cwd=project, check=True)
    with Workbench(tenon, "home", *NO_MUTANTS) as home:
        assert "none" in home.row("›shapes.py")
        home.press("b")
        assert "1 bug" in home.lines[0]
        home.press("q", "n")
        home.save()
        home.press("q")
        assert re.search(r"\d+ tests .* \d+% +1 same", home.row("›shapes.py"))
        source.write_text(source.read_text().replace("side * side", "side + side"))
        home.press("v")
        assert "DIFF" in home.row("shapes.area")
        home.press("q")
        assert "changed" in home.row("›shapes.py")


PAGES = ("2", "3", "4", "V", "5", "8", "H", "0", "0")
MOVES = ("j", "j", "k", "G", "g", "Tab", "Esc")
DECISIONS = (
    "Space",
    "x",
    "z",
    "t",
    "=",
    "p",
    "r",
    "b",
    "b",
    "a",
    "a",
    "a",
    "a",
    "e",
    "e",
    "e",
    "e",
)


def answer(bench, chance):
    """Answers whatever is asked, at random. Gives the text of each prompt that was confirmed."""
    confirmed = []
    while "cancel" in bench.lines[-1]:
        if "n cancel" in bench.lines[-1]:
            agrees = chance.random() < 0.7 and "edit it again" not in bench.lines[-1]
            confirmed += [bench.prose] * agrees
            bench.press("y" if agrees else "n")
        else:
            bench.press(*["Down"] * chance.randrange(5) * ("choose" in bench.lines[-1]), "Enter")
    return confirmed


def edit_anything(bench, number):
    """Presses `e`. Gives what to look for, if that made an edit that was taken."""
    is_requirement = "requirements.md" in bench.lines[2]
    if "Plan" in bench.lines[2] or not (is_requirement or "e edit" in bench.text.replace(":", "")):
        return []
    bench.offer(test=mine(number), requirement=f"- `example: area({number})`")
    start = len(bench.output)
    bench.press("e", wait=None)
    bench.read_until(lambda: PASTE_ON in bench.output[start:] or "." in bench.lines[-2], "`e`")
    bench.wait()
    if PASTE_ON not in bench.output[start:] or "was not taken" in bench.text:
        return []
    return [f"area({number})" if is_requirement else f"test_mine_{number}"]


@pytest.mark.parametrize("seed", range(3))
def test_random_keys_lose_no_edit_unasked(bench, project, suite, seed):
    chance = random.Random(seed)
    edits, confirmed = [], []
    for step in range(60):
        bench.press(chance.choice(PAGES), *chance.sample(MOVES, 2))
        key = chance.choice(DECISIONS)
        if key == "e":
            edits += edit_anything(bench, 100 + step)
        elif key not in "ar" or not bench.waits_at("Report"):
            bench.press(key)
        confirmed += answer(bench, chance)
    bench.approve_until("Report")
    bench.press("0", "g")
    confirmed.append(bench.prose.partition("The file")[0])
    bench.save()
    (requirements,) = project.glob(".tenon/sessions/*/requirements.md")
    accounted = "\n".join([suite.read_text(), requirements.read_text(), *confirmed])
    assert len(edits) >= 3
    assert [edit for edit in edits if edit not in accounted] == []
