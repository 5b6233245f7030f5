"""Runs that are interrupted or killed lose nothing."""

import os
import random
import signal
import threading

import pytest
from engine_driver import Engine
from faults import check_database

CLAMP = """
    def clamp(x: int, low: int = 0) -> int:
        if x < low:
            return low
        return x
"""
SETTINGS = {"run__max_calls": 200, "run__mutation_seconds": 0.5}
MINE = "def test_mine():\n    assert clamp(-9, -4) == -4\n"


def begin_with_edits(tenon):
    """Leaves a session whose requirements and first block the developer has edited."""
    engine = Engine(tenon, **SETTINGS)
    engine.start("run", target="clamp.py")
    engine.checkpoint()
    text = engine.text("requirements.md") + "- R50 Kept. `example: clamp(321)`\n"
    engine("session.edit", name="requirements.md", text=text)
    engine.approve_until("blocks")
    block = engine.blocks()["clamp"]
    engine("session.edit", block=block["id"], text=f"{block['new']}\n\n{MINE}")
    engine.process.kill()
    engine.close()


def resume_and_kill(tenon, events, delay):
    """Kills the engine `delay` seconds after that many events. Returns whether it had finished."""
    engine = Engine(tenon)
    engine.start("resume", mode="full-auto")
    engine.next(lambda event: len(engine.events) > events or event["type"] == "reply")
    threading.Event().wait(delay)
    engine.process.kill()
    engine.close()
    return engine.events[-1]["type"] == "reply"


def survive_kills(tenon, project, plain_pytest, chance, kills):
    """Returns the number of kills that fell within the run."""
    begin_with_edits(tenon)
    landed = 0
    while landed < kills and not resume_and_kill(
        tenon, chance.randrange(3, 14), chance.random() / 8
    ):
        landed += 1
        check_database(project)
    result = tenon("resume", "--json").json
    suite = (project / "tests" / "test_clamp.py").read_text()
    assert result["status"] == "passed"
    assert MINE in suite and "321" in suite
    assert os.listdir(project / "tests") == ["test_clamp.py"]
    assert f"{result['passed']} passed" in plain_pytest().stdout
    return landed


def test_a_run_that_is_killed_again_and_again_ends_with_its_edits(
    tenon, project, write, plain_pytest
):
    write("clamp.py", CLAMP)
    assert survive_kills(tenon, project, plain_pytest, random.Random(1), kills=6) > 0


@pytest.mark.stress
def test_two_hundred_kills(tenon, project, write, plain_pytest):
    write("clamp.py", CLAMP)
    chance, landed = random.Random(2), 0
    while landed < 200:
        (project / "tests" / "test_clamp.py").unlink(missing_ok=True)
        landed += survive_kills(tenon, project, plain_pytest, chance, kills=10)


def test_ctrl_c_exits_130_and_the_run_goes_on_against_a_changed_source(tenon, project, write):
    source = write("slow.py", "import time\n\ndef nap(n: int):\n    time.sleep(600)\n")
    with tenon.start("run", "slow.py", "--json", "--seconds", 600) as process:
        for line in process.stderr:
            if " plan " in line:
                break
        process.send_signal(signal.SIGINT)
        stdout, stderr = process.communicate(timeout=300)
    assert process.returncode == 130
    assert '"status":"interrupted"' in stdout.replace(" ", "")
    assert "tenon resume" in stderr

    source.write_text("import time\n\ndef nap(n: int):\n    return n + 1\n")
    outcome = tenon("run", "slow.py", "--resume", "--json", "--max-calls", 100)
    assert "slow.py has changed" in outcome.stderr
    assert outcome.json["session"] in stdout and outcome.json["status"] == "passed"
