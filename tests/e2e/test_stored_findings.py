"""The suspected bugs, exports, archives and baselines of format 1 open with nothing lost."""

import hashlib
import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from faults import check_database
from program import FIXTURES

STORED = FIXTURES / "suspected-bugs"
SHIPPED = FIXTURES / "exports" / "1"
RELEASED_ARCHIVE = "be075bccba735ba5f634b4e55b65c7bda7d4cc0c3f3de3304902b4394e95ce74"
BUGS = [
    ("middle.peek", "no-crash", "crash"),
    ("middle.median", "docstring-example", "defect"),
    ("stats.median", "requirement", "defect"),
]


@pytest.fixture
def stored(project):
    shutil.copytree(STORED / "project", project, dirs_exist_ok=True)
    shutil.copytree(STORED / "workspace", project / ".tenon")


def every_row(workspace):
    with closing(sqlite3.connect(f"file:{workspace}/tenon.db?mode=ro", uri=True)) as db:
        db.row_factory = sqlite3.Row
        tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {t: [dict(row) for row in db.execute(f"SELECT * FROM {t}")] for (t,) in tables}


def test_migrating_keeps_every_value_of_every_row(tenon, project):
    source = FIXTURES / "workspaces/1/workspace"
    shutil.copytree(source, project / ".tenon")
    tenon("findings", "list")
    after = every_row(project / ".tenon")
    for table, rows in every_row(source).items():
        for row in rows:
            assert any(row.items() <= new.items() for new in after[table]), (table, row)
    check_database(project)


def test_the_search_s_and_a_model_s_bugs_become_findings_that_replay(stored, tenon, project):
    found = tenon("findings", "list", "--json").jsonl
    assert [(f["api"], f["law"], f["verdict"]) for f in found] == BUGS
    _, example, by_model = found
    assert (example["got"], example["expected"]) == ("3", "2.5")
    assert (example["promised_by"], by_model["promised_by"]) == ("middle.py:9", "stats.py:2")
    assert "median([1, 2, 3, 4])" in by_model["input"] and "3 == 2.5" in by_model["got"]
    assert tenon("findings", "replay", "--json", expect=1).json["live"] == 3

    (project / "stats.py").write_text("from statistics import median\n")
    assert tenon("findings", "replay", by_model["id"], "--json").json["fixed"] == 1
    (project / "stats.py").write_text("import a_package_that_is_missing\n")
    assert tenon("findings", "replay", by_model["id"], "--json", expect=3).json["missing"] == 1


def test_bugs_are_kept_though_their_source_is_gone(stored, tenon, project):
    ids = [f["id"] for f in tenon("findings", "list", "--json").jsonl]
    shutil.rmtree(project / ".tenon")
    shutil.copytree(STORED / "workspace", project / ".tenon")
    (project / "middle.py").unlink()
    assert [f["id"] for f in tenon("findings", "list", "--json").jsonl] == ids
    assert len(ids) == len(BUGS)


def test_an_export_an_archive_and_a_baseline_read_as_they_did(tenon, project):
    tenon("findings", "pack", SHIPPED, "--out", "old.tar")
    assert hashlib.sha256((project / "old.tar").read_bytes()).hexdigest() == RELEASED_ARCHIVE

    tenon("findings", "export", "again", "--from", SHIPPED)
    old, new = (json.loads((f / "metadata.json").read_text()) for f in (SHIPPED, project / "again"))
    assert {record.pop("kind") for record in new["records"]} == {"differential"}
    assert new.pop("files").keys() == old.pop("files").keys() and new == old
    for report in SHIPPED.glob("reports/*.md"):
        text = (project / "again/reports" / report.name).read_text()
        facts = [line for line in report.read_text().splitlines() if line.startswith(("| ", "- "))]
        assert len(facts) > 3 and all(line.replace("\\_", "_") in text for line in facts)

    accepted = (STORED / "baseline.txt").read_text().splitlines()[1:]
    assert tenon("findings", "baseline", SHIPPED).stdout.splitlines()[1:] == accepted
