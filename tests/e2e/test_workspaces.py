"""What each released format stored opens, whole, in this version."""

import shutil

import pytest
from faults import check_database
from program import FIXTURES

FORMATS = sorted(path.name for path in (FIXTURES / "workspaces").iterdir() if path.is_dir())


@pytest.fixture(params=FORMATS, autouse=True)
def stored(request, tenon):
    source = FIXTURES / "workspaces" / request.param
    shutil.copytree(source / "project", tenon.cwd, dirs_exist_ok=True)
    shutil.copytree(source / "workspace", tenon.cwd / ".tenon")
    (tenon.home / ".config/tenon").mkdir(parents=True)
    shutil.copy(source / "config.yaml", tenon.home / ".config/tenon")


def sessions(tenon):
    return {each["target"]: each for each in tenon("sessions", "list", "--json").json["sessions"]}


def test_settings_sessions_exchanges_and_findings_are_all_there(tenon):
    assert tenon("config", "get", "run.max_calls").stdout == "100\n"
    assert tenon("config", "get", "ui.theme").stdout == "dark\n"
    listed = sessions(tenon)
    statuses = {target: session["status"] for target, session in listed.items()}
    assert statuses == {"halve.py": "passed", "naive.py": "passed", "clamp.py": "interrupted"}
    by_model = listed["halve.py"]["session"]
    assert "test_halve" in tenon("report", by_model, "--format", "html").stdout
    assert "halve(7) == 3" in tenon("exchanges", by_model, "--json").stdout

    findings = tenon("diff", "list", "--json").jsonl
    assert [(f["mark"], f["note"]) for f in findings if f["mark"]] == [
        ("confirmed", "cancels near zero")
    ]
    assert tenon("diff", "replay", "--json", expect=1).json["live"] == len(findings) == 2


def test_the_waiting_run_goes_on_with_its_edit_where_the_project_is_now(tenon, project):
    result = tenon("resume", "--json").json
    assert result["test_file"] == str(project / "tests/test_clamp.py")
    assert "clamp(321)" in (project / "tests/test_clamp.py").read_text()
    assert len(sessions(tenon)) == 3
    check_database(project)


def test_a_run_s_suspected_bug_is_a_finding_beside_the_differential_ones(tenon):
    law, *others = tenon("findings", "list", "--json").jsonl
    assert [f["kind"] for f in (law, *others)] == ["law", "differential", "differential"]
    assert (law["id"], law["api"], law["law"]) == ("e16b76b376", "naive.expm1", "exact-value")
    assert (law["number"], law["got"], law["expected"]) == (3, "0", "1e-20")
    assert tenon("findings", "replay", "--kind", "law", "--json", expect=1).json["live"] == 1
    assert tenon("findings", "check", "--json").json == {"ok": True, "count": 3, "problems": []}
