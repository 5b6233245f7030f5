"""A later run starts from the delivered suite, and never hides a test that now fails."""

import shutil
import textwrap

import pytest
from engine_driver import Engine, RefusedError
from program import FIXTURES, Tenon
from terminal import Terminal

SHOP = """
    def price(n: int) -> int:
        if n < 0:
            raise ValueError("negative")
        return n


    def bulk() -> int:
        return 100 * 9


    def shape(n: int) -> tuple:
        return (3,)


    def name() -> str:
        return "shop"
"""
QUICK = ("--max-calls", 300, "--set", "run.mutation_seconds=0")
SETTINGS = {"run__max_calls": 300, "run__mutation_seconds": 0}


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def values(summary):
    return {change["checked"]: (change["old"], change["new"]) for change in summary["changes"]}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    """A project with a delivered suite, and no workspace."""
    folder = tmp_path_factory.mktemp("first")
    (folder / "shop.py").write_text(textwrap.dedent(SHOP).lstrip())
    Tenon(folder, tmp_path_factory.mktemp("home"))("run", "shop.py", "--seed", 1, *QUICK)
    shutil.rmtree(folder / ".tenon")
    return folder


@pytest.fixture
def suite(first_run, project):
    shutil.copytree(first_run, project, dirs_exist_ok=True)
    return project / "tests" / "test_shop.py"


def test_no_byte_changes_while_the_code_is_unchanged_or_broken(tenon, project, suite):
    edit(suite, '"', "'")
    edit(suite, "def test_bulk", "\n\ndef test_bulk")
    edit(project / "shop.py", "def name", "# A comment is no change.\ndef name")
    suite.write_bytes(suite.read_bytes().replace(b"\n", b"\r\n"))
    before = suite.read_bytes()
    result = tenon("run", "shop.py", "--json", "--seed", 7, *QUICK).json
    assert (result["status"], result["failing_kept"]) == ("passed", 0)
    assert result["tests"] == {"specified": 1, "recorded": result["passed"] - 1}
    assert suite.read_bytes() == before

    edit(project / "shop.py", "* 9", "* 90")
    assert values(tenon("resume", "--json", expect=1).json) == {"bulk()": ("900", "9000")}
    edit(project / "shop.py", "* 90", "* 9")
    assert tenon("resume", result["session"], "--json").json["changes"] == []
    assert suite.read_bytes() == before


def test_regressions_are_kept_until_they_are_accepted(tenon, project, suite, plain_pytest):
    source = project / "shop.py"
    edit(source, "* 9", "* 90")
    edit(source, "ValueError", "KeyError")
    edit(source, "def name", "def title")
    before = suite.read_text()
    outcome = tenon("run", "shop.py", *QUICK, expect=1)
    assert "now fails test_bulk bulk() old 900 new 9000" in " ".join(outcome.stdout.split())
    assert "--accept-changes" in outcome.stderr
    assert suite.read_text() == before
    assert tenon("report").stdout.splitlines()[2] == "## Tests that now fail"
    summary = tenon("report", "--json").json
    assert (summary["status"], summary["failing_kept"], summary["failed"]) == ("failed", 3, 3)
    assert values(summary)["name()"] == ("'shop'", "name can no longer be imported")

    result = tenon("run", "shop.py", "--json", "--accept-changes", *QUICK).json
    after = suite.read_text()
    assert (result["status"], result["failing_kept"]) == ("passed", 0)
    assert "assert bulk() == 9000\n" in after and "pytest.raises(KeyError" in after
    assert "title()" in after and "name()" not in after
    assert f"{result['passed']} passed" in plain_pytest().stdout


KINDS = '''
    def grade(score: int) -> str:
        if score > 90:
            return "A"
        if score > 80:
            return "B"
        if score > 70:
            return "C"
        return "F"


    def ramp() -> list:
        return [i / 3 for i in range(10)]


    def evens():
        yield from (0, 2)


    def twice(n: int) -> int:
        """
        >>> twice(2)
        4
        """
        return n * 3
'''


def test_only_what_changed_is_recorded_again_and_in_its_place(tenon, project, write):
    source = write("kinds.py", KINDS)
    suite = project / "tests" / "test_kinds.py"
    assert tenon("run", "kinds.py", "--json", "--seed", 1, *QUICK).json["suspected_bugs"] == 1

    edit(source, "n * 3", "n * 2")
    mended = tenon("run", "kinds.py", "--json", *QUICK).json
    assert [change["mended"] for change in mended["changes"]] == [True]
    before = suite.read_text()
    assert "assert twice(2) == 4\n" in before and "xfail" not in before

    edit(source, '"B"', '"B+"')
    edit(source, "(0, 2)", "(0, 4)")
    edit(source, "range(10)", "(*range(9), 12)")
    result = tenon("run", "kinds.py", "--json", "--accept-changes", *QUICK).json
    assert values(result)["ramp()"] == ("[9] is 3.0", "[9] is 4.0 (1 of 10 items differ)")
    wanted = before.replace('"B"', '"B+"').replace("[0, 2]", "[0, 4]").replace(" 3.0,", " 4.0,")
    assert '"B+", id=' in wanted
    assert suite.read_text().partition("# tenon")[0] == wanted.partition("# tenon")[0]


def test_a_resumed_batch_accepts_changes_only_when_told_to(tenon, project, suite):
    tenon("batch", "shop.py", "--accept-changes", *QUICK)
    edit(project / "shop.py", "* 9", "* 90")
    assert "old  900\n" in tenon("batch", "--resume", expect=1).stdout
    tenon("batch", "--resume", "--accept-changes")
    assert "bulk() == 9000\n" in suite.read_text()


def test_an_edit_is_never_reverted(tenon, project, suite):
    edit(suite, "== (3,)", "== 3")
    edit(suite, "def test_name():", "# Mine.\ndef test_name():")
    edit(project / "shop.py", "* 9", "* 8")
    before = suite.read_text()
    result = tenon("run", "shop.py", "--json", "--accept-changes", *QUICK, expect=1).json
    assert [(c["old"], c["new"], c["yours"]) for c in result["changes"]] == [
        ("900", "800", False),
        ("3", "(3,)", True),
    ]
    assert result["failing_kept"] == 1
    tests = before.partition("# tenon")[0]
    assert suite.read_text().startswith(tests.replace("() == 900", "() == 800"))


def test_new_code_gets_tests_beside_the_old_and_the_users(tenon, project, suite):
    suite.write_text("# My licence\n" + suite.read_text())
    edit(project / "shop.py", "def price", "def tax(n: int):\n    return n // 5\n\n\ndef price")
    engine = Engine(tenon, **SETTINGS)
    engine.start("run", target="shop.py")
    engine.checkpoint()
    engine.approve_until("save")
    edit(suite, "# tenon:", "def test_tax():\n    assert price(7) == 7\n# tenon:")
    cases = suite.read_text().partition("\n\n\n")[2].partition("\n\ndef test_tax")[0]
    assert engine.finish()["status"] == "passed"
    engine.close()
    after = suite.read_text()
    assert after.startswith("# My licence\n") and cases in after
    assert "def test_tax():\n    assert price(7) == 7\n" in after
    assert "def test_tax_2():  # recorded\n    assert tax(" in after


def test_each_is_a_decision_in_the_workbench(tenon, project, suite):
    edit(project / "shop.py", "* 9", "* 90")
    edit(project / "shop.py", '"shop"', '"shoe"')
    with Terminal(tenon, "run", "shop.py", *QUICK, "--set", "run.stops=save") as terminal:
        terminal.wait_for("2 tests now fail")
        assert "bulk()" in terminal.text and "9000" in terminal.text
        terminal.press("i", "x")
        terminal.wait_for("save ")
        terminal.press("a")
        terminal.wait_for("1 test now fails, and is kept")
        assert terminal.finish("q") == 1
    assert "bulk() == 9000" in suite.read_text() and 'name() == "shop"' in suite.read_text()


def test_a_change_within_a_run_is_noticed_in_any_file_of_the_project(tenon, project, write):
    rates = write("rates.py", "RATE = 9\n")
    write("fee.py", "from rates import RATE\n\n\ndef fee():\n    return RATE * 100\n")
    engine = Engine(tenon, **SETTINGS)
    engine.start("run", target="fee.py")
    engine.checkpoint()
    engine.approve_until("blocks")
    edit(rates, "9", "90")
    engine.approve_until("changes")
    with pytest.raises(RefusedError, match="not a failing test"):
        engine("session.decide", test="test_other", verdict="bug")
    result = engine.finish()
    engine.close()
    assert any("rates.py has changed" in event.get("text", "") for event in engine.events)
    assert (result["exit_code"], values(result)) == (1, {"fee()": ("900", "9000")})
    assert "fee() == 900\n" in (project / "tests" / "test_fee.py").read_text()


def test_a_suite_of_the_first_format_is_kept_too(tenon, project):
    shutil.copytree(FIXTURES / "workspaces" / "1" / "project", project, dirs_exist_ok=True)
    suite = project / "tests" / "test_naive.py"
    before = suite.read_text()
    assert tenon("run", "naive.py", "--json", "--generator", "search", *QUICK).json["passed"] == 6
    assert suite.read_text() == before

    suite = project / "tests" / "test_halve.py"
    edit(suite, "halve(7) == 3", "halve(9) == 4")
    edit(project / "halve.py", "def halve", "def double(n: int):\n    return 2 * n\n\n\ndef halve")
    tenon("run", "halve.py", "--generator", "search", *QUICK)
    *lines, stamp = suite.read_text().splitlines()
    assert "    assert halve(9) == 4" in lines and "double(" in suite.read_text()
    assert stamp.startswith("# tenon://2/halve/") and not any(x.startswith("#") for x in lines)
