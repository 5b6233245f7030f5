"""`tenon run` and its companions in line mode, with the built-in generator."""

import json
import re
import shutil
import xml.etree.ElementTree as ElementTree
from html.parser import HTMLParser

import pytest
from contained import environment_python
from program import FIXTURES

QUICK = ("--max-calls", 400, "--seed", 1)
SIGN = """
    def sign(x: int) -> int:
        if x < 0:
            return -1
        return 1
"""
SUMMARY_FIELDS = {
    *("session", "target", "source_file", "test_file", "status", "passed", "failed", "errors"),
    *("skipped", "suspected_bugs", "epochs", "seconds", "lines", "branches", "mutants", "tokens"),
    "findings",
}


def session_folder(project, result):
    return project / ".tenon" / "sessions" / result["session"]


def test_the_calculator_gets_a_passing_suite_that_covers_it_whole(tenon, project, plain_pytest):
    shutil.copy(FIXTURES / "calculator" / "calculator.py", project)
    flags = ("--max-calls", 4000, "--junit", "junit.xml", "--cobertura", "coverage.xml")
    result = tenon("run", "calculator.py", "--json", "--fail-under", 100, *flags).json

    assert set(result) >= SUMMARY_FIELDS
    assert (result["status"], result["failed"], result["tokens"]) == ("passed", 0, 0)
    assert result["lines"] == {"covered": 45, "total": 45}
    assert result["branches"] == {"covered": 22, "total": 22}
    assert result["mutants"]["killed"] > 0.8 * result["mutants"]["total"] > 0
    assert result["test_file"] == str(project / "tests" / "test_calculator.py")
    assert f"{result['passed']} passed" in plain_pytest().stdout

    folder = session_folder(project, result)
    assert "## `Calculator.undo`" in (folder / "function_doc.md").read_text()
    assert "`in divide, raises: ZeroDivisionError`" in (folder / "requirements.md").read_text()
    plan = json.loads((folder / "test_plan.json").read_text())
    assert {case["block_id"] for case in plan["cases"]} == {
        *plan["smoke_set"],
        *plan["deferred_set"],
    }
    analysis = json.loads((folder / "analysis_plan.json").read_text())
    assert (analysis["status"], analysis["stop_recommended"]) == ("success", True)
    assert "45 of 45 (100%)" in (folder / "final_report.md").read_text()

    junit = ElementTree.parse(project / "junit.xml").find("testsuite")
    assert len(junit.findall("testcase")) == int(junit.get("tests")) == result["passed"]
    assert float(ElementTree.parse(project / "coverage.xml").getroot().get("branch-rate")) == 1

    listed = tenon("sessions", "list", "--json").json["sessions"]
    assert [(s["session"], s["status"]) for s in listed] == [(result["session"], "passed")]
    history = tenon("sessions", "show", result["session"][:4], "--json").json["history"]
    stages = ["understand", "requirements", "plan", "generate", "execute", "analyze", "report"]
    assert list(dict.fromkeys(entry["stage"] for entry in history[1:])) == stages
    assert all(entry["reason"] for entry in history)
    assert tenon("run", "-f", "calculator.py", "--resume", "--json").json["session"] == folder.name

    assert "removed 1 session" in tenon("sessions", "clear", "--all").stdout
    assert not folder.exists()
    assert (project / "tests" / "test_calculator.py").exists()


def test_spectral_norm_of_real_torch(tenon, plain_pytest):
    python = environment_python("torch")
    target = "torch.nn.utils.spectral_norm"
    flags = ("--set", "run.mutation_seconds=1", "--json")
    result = tenon("run", target, "--python", python, "--max-calls", 1500, *flags).json
    covered = result["lines"]["covered"] + result["branches"]["covered"]
    assert result["status"] == "passed"
    assert covered >= 0.75 * (result["lines"]["total"] + result["branches"]["total"])
    assert result["test_file"].endswith("tests/test_torch_nn_utils_spectral_norm.py")
    assert f"{result['passed']} passed" in plain_pytest(environment="torch").stdout


def test_a_seed_and_a_call_budget_fix_the_suite_and_stdout_holds_it_alone(tenon, project, write):
    write("sign.py", SIGN)
    first, second = (tenon("run", "sign.py", "--out", "-", *QUICK).stdout for _ in range(2))
    assert first == second
    assert "def test_sign" in first
    compile(first, "stdout", "exec")
    assert not (project / "tests").exists()


def test_deferred_cases_follow_the_smoke_set(tenon, project, write):
    write("many.py", "".join(f"def f{n}(x: int):\n    return x + {n}\n\n" for n in range(10)))
    result = tenon("run", "many.py", "--json", *QUICK).json
    trend = tenon("report", "--json").json["trend"]
    assert trend[0]["lines"]["covered"] == 18
    assert trend[1]["lines"]["covered"] == result["lines"]["total"] == 20


def test_a_missed_threshold_exits_1_with_the_suite_and_a_reason(tenon, project, write):
    write("part.py", "def f(x: int):\n    if x != x:\n        return 0\n    return x\n")
    outcome = tenon("run", "part.py", "--fail-under", 99, *QUICK, expect=1)
    assert "under the 99% asked for" in outcome.stderr
    assert (project / "tests" / "test_part.py").exists()
    assert re.search(r"## Not covered\n\n- `f`, .*3.*: \w", tenon("report").stdout)


def test_nothing_to_test_exits_1_and_writes_no_file(tenon, project, write):
    write("constants.py", "ANSWER = 42\n")
    outcome = tenon("run", "constants.py", "--json", "--junit", "junit.xml", expect=1)
    assert (outcome.json["status"], outcome.json["test_file"]) == ("failed", None)
    assert "no function or class" in outcome.stderr
    assert not (project / "tests").exists()
    assert ElementTree.parse(project / "junit.xml").find("testsuite").get("errors") == "1"


def test_a_file_that_tenon_did_not_write_is_left_alone(tenon, write):
    write("sign.py", SIGN)
    theirs = write(
        "tests/test_sign.py", "from sign import sign\ndef test_up():\n    assert sign(1) == 1\n"
    )
    write("conftest.py", "")
    before = theirs.read_text()
    outcome = tenon("run", "sign.py", "--extend", "--json", *QUICK)
    assert theirs.read_text() == before
    assert outcome.json["test_file"] != str(theirs)
    assert "1 passing test covers" in outcome.stderr
    assert outcome.json["branches"] == {"covered": 2, "total": 2}


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.ids, self.text = set(), set(), set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links |= {value for name, value in attributes if name in ("href", "src")}
        self.ids |= {value for name, value in attributes if name == "id"}

    def handle_data(self, data):
        self.text += data


def test_the_html_report_stands_alone_and_keeps_source_as_text(tenon, project, write):
    write(
        "markup.py",
        '''
        def double(x: int) -> int:
            """</p><script>alert(1)</script>

            >>> double(2)
            5
            """
            if x < 0:
                raise ValueError("<img src=x>")
            return 2 * x
        ''',
    )
    assert tenon("run", "markup.py", "--json", *QUICK).json["suspected_bugs"] == 1
    assert tenon("report").stdout.splitlines()[2] == "## Suspected bugs"
    tenon("report", "--out", "report.html")
    page = Page((project / "report.html").read_text())
    assert "svg" in page.tags and not page.tags & {"script", "img", "link"}
    assert page.links <= {f"#{name}" for name in page.ids}
    assert {"bugs", "trend", "requirements", "source", "L9"} <= page.ids
    assert "</p><script>alert(1)</script>" in page.text


def test_templates_build_once_and_replace_the_cold_run(tenon, project, write):
    write("sign.py", SIGN)
    write(
        "tenon.yaml",
        """
        project:
          test_file_template: checks/{target_slug}_test.py
        commands:
          compile: echo {target_slug} >> built.txt
          run_test: echo no good; exit 7
        """,
    )
    assert "config trust" in tenon("run", "sign.py", *QUICK, expect=2).stderr
    assert not (project / "built.txt").exists()
    tenon("config", "trust")
    assert "no good" in tenon("run", "sign.py", *QUICK, expect=1).stderr
    assert (project / "built.txt").read_text() == "sign\n"
    assert not (project / "checks").exists()

    tenon("config", "set", "--project", "commands.run_test", "pytest -q {test_file_path}")
    tenon("config", "trust")
    tenon("run", "sign.py", *QUICK)
    assert (project / "checks" / "sign_test.py").exists()


@pytest.mark.parametrize(
    ("args", "code", "said"),
    [
        (["run"], 2, "name a target"),
        (["run", "missing.py"], 2, "missing.py"),
        (["run", "sign.py:sing"], 2, "sing"),
        (["run", "broken.py"], 3, "no_such_package"),
        (["run", "sign.py", "--python", "/no/python"], 3, "/no/python"),
        (["run", "sign.py", "--generator", "llm"], 2, "needs a model"),
        (["run", "sign.py", "--mode", "interactive"], 2, "needs a terminal"),
        (["resume"], 2, "no session"),
        (["report", "beef"], 2, "no session"),
    ],
)
def test_bad_input_names_its_cause_and_begins_no_session(tenon, write, args, code, said):
    write("sign.py", SIGN)
    write("broken.py", "import no_such_package\n")
    outcome = tenon(*args, expect=code)
    assert said in outcome.stderr
    assert outcome.stdout == ""
    assert tenon("sessions", "list", "--json").json == {"sessions": []}
