"""A supervised run, steered through the engine's protocol."""

import json
import re

import pytest
from engine_driver import Engine, RefusedError

SHAPES = """
    def area(side: int) -> int:
        if side < 0:
            raise ValueError("negative side")
        return side * side


    def label(count: int) -> str:
        if count != count:
            return "odd"
        return "one" if count == 1 else "many"
"""
MINE = "def test_mine():\n    assert area(12) == 144\n"


@pytest.fixture
def engine(tenon, write):
    """A run on shapes.py that waits at its first checkpoint."""
    write("shapes.py", SHAPES)
    engine = Engine(tenon, run__max_calls=300, run__mutation_seconds=0)
    engine.start("run", target="shapes.py")
    assert engine.checkpoint() == "requirements"
    yield engine
    engine.close()


@pytest.fixture
def delivered(project):
    return project / "tests" / "test_shapes.py"


def require(engine, *bullets):
    text = engine.text("requirements.md") + "".join(f"- {bullet}\n" for bullet in bullets)
    return engine("session.edit", name="requirements.md", text=text)


def test_edited_clauses_change_the_tests_that_follow(engine, delivered):
    with pytest.raises(RefusedError, match="requirements.md:.*aera") as refusal:
        require(engine, "R90 A typo. `skip: aera`")
    assert refusal.value.result["line"] == len(engine.text("requirements.md").splitlines()) + 1

    require(engine, "R90 A large one. `example: area(4321)`", "`skip: label`")
    engine.approve_until("plan")
    (case,) = [each for each in engine("session.plan")["cases"] if each["callable"] == "area"]
    assert re.fullmatch(r"area\([\w=.-]+\)", case["example"]) and "no-crash" in case["laws"]
    assert "range 0.." in "".join(case["domain"].values())
    engine.approve_until("save")
    assert not delivered.exists()
    engine.approve_until(None)
    assert "4321" in delivered.read_text()
    assert "label(" not in delivered.read_text()
    report = json.loads(engine("session.report", format="json")["text"])
    assert {r["id"]: r["tests"] for r in report["requirements"]}["R90"]


def test_blocks_are_reviewed_one_by_one(engine, delivered):
    engine.approve_until("blocks")
    blocks = engine.blocks()
    area, label = blocks["area"], blocks["label"]
    assert (area["change"], area["review"], area["old"]) == ("new", "proposed", None)
    assert area["why"]["branches"] >= 1 and area["why"]["specified"] >= 1
    seen = engine("session.get")["revision"]

    with pytest.raises(RefusedError) as refusal:
        engine("session.edit", block=area["id"], text="def test_x():\n    assert area(1) ==\n")
    assert refusal.value.result["line"] == 2
    engine("session.edit", block=area["id"], text=MINE, revision=seen)
    with pytest.raises(RefusedError) as refusal:
        engine("session.edit", block=area["id"], text=area["new"], revision=seen)
    assert refusal.value.result["stale"]

    engine("session.reject", block=label["id"], revision=seen)
    assert "label(" not in engine.text("suite.py")
    engine("session.undo")
    assert engine.blocks()["label"]["review"] == "proposed"
    engine("session.forward")
    assert engine.blocks()["label"]["review"] == "rejected"

    assert engine.finish()["status"] == "passed"
    assert MINE in delivered.read_text()
    assert "label(" not in delivered.read_text()


def test_a_failing_test_of_the_developers_is_theirs_to_settle(engine, delivered):
    engine.approve_until("blocks")
    kept, marked, dropped = (
        f"def test_{name}():\n    assert area(2) == 5\n" for name in ("kept", "marked", "dropped")
    )
    text = "\n\n".join((MINE, kept, marked, dropped))
    engine("session.edit", block=engine.blocks()["area"]["id"], text=text)
    engine.approve_until("changes")
    assert [change["new"] for change in engine("session.get")["changes"]] == ["4"] * 3
    engine("session.decide", test="test_marked", verdict="xfail")
    engine("session.decide", test="test_dropped", verdict="drop")
    result = engine.finish()
    assert (result["exit_code"], result["failing_kept"], result["suspected_bugs"]) == (1, 1, 1)
    suite = delivered.read_text()
    assert MINE in suite and kept in suite and f'got 4")\n{marked}' in suite
    assert "test_dropped" not in suite and "label(" in suite


def test_the_plan_decides_what_is_written_and_when(engine):
    engine.approve_until("plan")
    area, label = (case["block_id"] for case in engine("session.plan")["cases"])
    engine("session.case", block=area, action="defer")
    engine.approve_until("blocks")
    assert set(engine.blocks()) == {"HEADER", "label"}
    engine.approve_until("blocks")
    assert engine("session.get")["epoch"] == 2
    assert engine.blocks()["label"]["change"] == "none"

    engine("session.case", block=label, action="drop")
    assert set(engine.blocks()) == {"HEADER", "area"}
    engine.approve_until("save")
    engine("session.case", block=label, action="promote")
    engine.finish()
    assert "label(" in engine.text("suite.py")


def test_going_back_supersedes_and_deletes_nothing(engine):
    engine.approve_until("blocks")
    area = engine.blocks()["area"]
    engine("session.pin", block=area["id"], pinned=True)
    engine.approve_until("save")
    before = engine("session.get")["revision"]

    preview = engine("session.preview", stage="plan")
    assert "suite.py" in preview["artifacts"] and preview["stale"][-1]["revision"] == before
    engine("session.back", stage="plan")
    assert engine.checkpoint() == "plan"
    assert set(engine.blocks()) == {"HEADER", "area"}
    superseded = [e["revision"] for e in engine("session.history")["history"] if e["superseded"]]
    assert superseded == [entry["revision"] for entry in preview["stale"]]
    changes = engine("session.compare", **{"from": before})["changes"]
    assert "label(" in changes[0]["old"] and area["new"] in changes[0]["new"]
    with pytest.raises(RefusedError, match="has changed"):
        engine("session.approve", revision=before)

    engine("session.forward")
    assert engine("session.get")["checkpoint"]["name"] == "save"
    require(engine, "`example: area(77)`")
    engine.finish()
    assert area["new"] in engine.text("suite.py") and "77" in engine.text("suite.py")


def test_going_back_and_rejecting_keep_the_developers_work(engine, delivered):
    mined = next(line for line in engine.text("requirements.md").splitlines() if "count" in line)
    text = engine.text("requirements.md").replace(f"{mined}\n", "- R90 `expect: result != 'x'`\n")
    engine("session.edit", name="requirements.md", text=text)
    require(engine, "`example: area(77)`")
    engine.approve_until("blocks")
    area, label = engine.blocks()["area"], engine.blocks()["label"]
    engine("session.edit", block=area["id"], text=MINE)
    engine("session.case", block=label["id"], action="defer")
    engine("session.note", text="Be brief.")
    assert engine("session.preview", stage="requirements")["lost"] == ["left a note: Be brief."]

    engine("session.back", stage="requirements")
    assert engine.checkpoint() == "requirements"
    again = engine.text("requirements.md")
    assert "`example: area(77)`" in again and mined not in again
    assert re.search(r"`label`\n\n- R\d+ `expect: result != 'x'`", again)
    engine.approve_until("plan")
    assert [case["set"] for case in engine("session.plan")["cases"]] == ["smoke", "deferred"]
    engine("session.case", block=label["id"], action="promote")
    engine.approve_until("blocks")
    label = engine.blocks()["label"]
    engine("session.approve", block=label["id"])
    engine("session.reject")
    assert engine.finish()["status"] == "passed"
    suite = delivered.read_text()
    assert MINE in suite and label["new"] in suite and "area(77)" in suite


def test_tests_and_lines_can_be_asked_for_after_the_end(engine):
    engine("session.options", stops=["save"])
    assert engine.checkpoint() == "save"
    test = engine("session.tests")["tests"][0]
    engine("session.rerun", test=test["id"])
    assert engine.next("test_result")["id"] == test["id"]
    epochs = engine.finish()["epochs"]

    lines = engine("session.source")["lines"]
    assert [line["state"] for line in lines[6:9]] == ["covered", "partial", "missed"]
    assert lines[8]["reason"] and lines[3]["tests"]
    with pytest.raises(RefusedError, match="nothing left to cover"):
        engine("session.cover", line=4)
    assert engine("session.cover", line=9)["resume"]
    assert engine("resume", mode="full-auto")["epochs"] == epochs + 1


def test_declining_to_save_writes_nothing(engine, delivered):
    engine.approve_until("save")
    engine("session.reject")
    assert engine.finish()["test_file"] is None
    assert not delivered.exists()


def test_a_second_tenon_may_look_but_not_touch(engine, tenon):
    assert tenon("sessions", "list", "--json").json["sessions"][0]["status"] == "running"
    assert "another tenon" in tenon("resume", expect=2).stderr
    assert "removed 0" in tenon("sessions", "clear", "--all").stdout
    tenon("run", "shapes.py:area", "--max-calls", 100, "--out", "other_test.py")
    assert engine.finish()["status"] == "passed"


def test_files_edited_between_runs_are_taken_in_as_people_type_them(
    engine, tenon, project, delivered
):
    engine.approve_until("plan")
    folder = project / ".tenon" / "sessions" / engine("session.get")["session"]
    engine.close()

    plan = folder / "test_plan.json"
    plan.write_text(plan.read_text().replace('"smoke_set"', '"smoke_sett"'))
    refusal = tenon("resume", expect=2).stderr
    assert re.search(r"test_plan.json:\d+: .*smoke_set", refusal) and "did you mean" in refusal
    assert "smoke_sett" in plan.read_text()

    plan.write_text(plan.read_text().replace('"smoke_sett"', '"SMOKE_SET"'))
    requirements = folder / "requirements.md"
    text = requirements.read_text() + "\n\n*  **r77:** Large.\n   `Example: area(4321)`\n"
    requirements.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    tenon("resume")
    assert "4321" in delivered.read_text()
