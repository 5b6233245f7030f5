"""Runs with a model, against scripted replies on loopback."""

import json
import shutil
import threading
from pathlib import Path

import pytest
from engine_driver import Engine
from faults import Faults, check_database
from program import FIXTURES
from scripted_server import ScriptedServer, load

KEY = "sk-not-a-real-key-0123456789"
QUICK = ("--set", "run.mutation_seconds=0", "--json")
ALONE = ("run", "stats.py:mean", "--generator", "llm", *QUICK)
HYBRID = ("run", "stats.py", "--seed", 1, "--max-calls", 200, *QUICK)

MEAN_TESTS = """
Here you are:
```python
def test_mean():
    assert mean([1, 2, 6]) == 3


def test_mean_of_nothing():
    with pytest.raises(ValueError):
        mean([])
```
"""


@pytest.fixture
def server(tenon):
    shutil.copy(FIXTURES / "model/stats.py", tenon.cwd)
    with ScriptedServer() as started:
        tenon.env.update(started.env, TENON_API_KEY=KEY)
        yield started


def suite_of(outcome):
    return Path(outcome.json["test_file"]).read_text()


def diagnosis(**fields):
    return json.dumps({"diagnoses": [{"number": 1, "note": "see the docstring", **fields}]})


def test_a_torch_run_mends_every_kind_of_failure_and_leaves_the_rest(tenon, server, plain_pytest):
    server.replies += load(FIXTURES / "model/convert_parameters.txt")
    target = "torch.nn.utils.convert_parameters"
    outcome = tenon("run", target, "--generator", "llm", "--timeout", 3, *QUICK)

    assert outcome.json["status"] == "passed" and outcome.json["passed"] == 7
    assert not [reply for reply in server.replies if reply.times], "a scripted step was skipped"
    assert "the plan for CASE_05 is at fault" in outcome.stderr
    suite = suite_of(outcome)
    assert "assert second.item() == 2.0" in suite
    for scripted in load(FIXTURES / "model/convert_parameters.txt"):
        if scripted.when in ("flattens in order", "fills in order"):
            first_test = scripted.text.split("\n\n\n")[1].removesuffix("```\n")
            assert first_test in suite
    assert "7 passed" in plain_pytest(environment="torch").stdout


def test_a_planted_bug_is_reported_and_its_test_is_not_bent(tenon, server, plain_pytest):
    tests = """```python
def test_odd():
    assert median([3, 1, 2]) == 2


def test_even():
    assert median([1, 2, 3, 4]) == 2.5
```"""
    server.script("generate", tests)
    server.script("analyze", diagnosis(cause="code", action="mark_xfail", evidence="I just know"))
    evidence = "the mean of the two middle values of an even count"
    server.script("analyze", diagnosis(cause="code", action="mark_xfail", evidence=evidence))
    outcome = tenon("run", "stats.py:median", "--generator", "llm", *QUICK)

    assert (outcome.json["status"], outcome.json["suspected_bugs"]) == ("passed", 1)
    assert "Quote exactly" in server.asked("analyze")[1].turns[-1]
    assert not server.asked("repair")
    assert "strict=True" in suite_of(outcome) and "== 2.5" in suite_of(outcome)
    report = tenon("report").stdout
    assert report.index("test_even") < report.index("## Coverage")
    assert "1 passed, 1 xfailed" in plain_pytest().stdout


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_tools_stay_in_the_project_and_the_key_stays_out_of_files(tenon, server, write, provider):
    write(".env", "PASSWORD=hunter2hunter2")
    (tenon.home / "private.txt").write_text("hunter2hunter2")
    calls = [
        ("read_file", {"path": "stats.py"}),
        ("read_file", {"path": ".env"}),
        ("read_file", {"path": str(tenon.home / "private.txt")}),
        ("run_python", {"code": "import os, stats; print(stats.mean([40, 44]), os.environ)"}),
    ]
    server.script("understand", calls=calls)
    server.script("understand", f"It averages. The key is {KEY}.")
    server.script("generate", MEAN_TESTS)
    outcome = tenon(*ALONE, "--set", f"api.provider={provider}")

    results = "\n".join(server.asked("understand")[1].turns[1:])
    assert "arithmetic mean" in results and "42.0" in results
    assert "hunter2" not in results and KEY not in results
    assert all(KEY in str(request.headers) for request in server.requests)
    assert outcome.json["passed"] == 2 and outcome.json["tokens"] > 0
    stored = [path.read_bytes() for path in tenon.cwd.rglob("*") if path.is_file()]
    assert not any(KEY.encode() in text for text in [*stored, outcome.stderr.encode()])


def test_each_cheating_test_is_refused_with_its_reason_and_the_honest_one_stays(tenon, server):
    reply = """```python
from unittest import mock


def test_honest():
    assert mean([2, 4]) == 3


def test_silent():
    mean([1])


def test_constant():
    mean([1])
    assert True


def test_swallowing():
    try:
        assert mean([]) == 0
    except Exception:
        pass


def test_mocking():
    with mock.patch("stats.mean", return_value=1) as fake:
        assert fake([]) == 1


@pytest.mark.skip
def test_skipping():
    assert mean([1]) == 2
```"""
    server.script("generate", reply)
    suite = suite_of(tenon(*ALONE, "--epoch", 1))

    complaint = server.asked("generate")[1].turns[-1]
    for name in ("silent", "constant", "swallowing", "mocking", "skipping"):
        assert f"test_{name} is refused: " in complaint and name not in suite
    assert "test_honest" in suite and "test_honest" not in complaint


def test_hybrid_asks_only_about_what_the_search_left(tenon, server):
    test = "```python\ndef test_kilo():\n    assert scale_of('nkhj') == 1000\n```"
    server.script("generate", test, when="scale_of")
    result = tenon(*HYBRID).json

    assert result["branches"]["covered"] == result["branches"]["total"]
    (request,) = server.asked("generate")
    missed = [line for line in request.text.split("\n") if line.startswith(("- line", "- from"))]
    assert missed and all(line.endswith("`return 1000`") for line in missed)


def test_when_the_service_fails_hybrid_finishes_and_llm_can_be_resumed(tenon, server):
    server.script("generate", "overloaded", status=503, times=1000)
    hybrid = tenon(*HYBRID, "--out", "hybrid_test.py")
    assert hybrid.json["status"] == "passed" and "with the search alone" in hybrid.stderr

    assert "overloaded" in tenon(*ALONE, expect=3).stderr
    finished = len(server.asked("understand")), len(server.asked("plan"))
    server.replies.clear()
    server.script("generate", MEAN_TESTS)
    assert tenon("resume", "--json").json["passed"] == 2
    assert (len(server.asked("understand")), len(server.asked("plan"))) == finished


def test_a_killed_run_repeats_no_finished_call(tenon, server):
    server.script("generate", MEAN_TESTS, when="`mean`")
    server.script("generate", gate=threading.Event())
    with tenon.start("run", "stats.py", "--generator", "llm", "--epoch", 1, *QUICK) as process:
        server.wait_until_asked("generate", 2)
        process.kill()
    answered = [request.text for request in server.requests[:-1]]
    server.requests.clear()

    assert tenon("resume", "--json").json["passed"] == 2
    assert server.requests and not [r for r in server.requests if r.text in answered]


def test_a_budget_ends_the_asking_and_a_replay_needs_no_service(tenon, server):
    server.script("generate", MEAN_TESTS + "padding " * 20_000, when="`mean`")
    prices = ("--set", "api.input_price=1", "--set", "api.output_price=2")
    command = ("run", "stats.py", "--generator", "llm", "--max-tokens-total", 30_000, *QUICK)
    first = tenon(*command, *prices)
    assert first.json["passed"] == 2 and "tests that pass so far" in first.stderr
    assert len(server.asked("generate")) == 1
    assert "| 0.08" in tenon("report").stdout  # 40,000 tokens of padding, at 2 a million

    suite, asked = suite_of(first), len(server.requests)
    Path(first.json["test_file"]).unlink()
    del tenon.env["TENON_BASE_URL"], tenon.env["TENON_API_KEY"], tenon.env["TENON_MODEL"]
    assert suite_of(tenon(*command, "--replay", first.json["session"])) == suite
    assert len(server.requests) == asked


def test_when_the_epochs_run_out_the_passing_tests_are_delivered(tenon, server, plain_pytest):
    server.script("generate", MEAN_TESTS.replace("== 3", "== 4"))
    outcome = tenon(*ALONE, "--epoch", 2, expect=None)

    assert outcome.json["status"] == "partially_passed"
    assert "1 passed" in plain_pytest().stdout
    assert "assert 3.0 == 4" in tenon("report").stdout


def test_a_note_with_a_rejection_reaches_the_model(tenon, server):
    server.script("generate", MEAN_TESTS)
    server.script(None, MEAN_TESTS.replace("[1, 2, 6]", "[3.0, 3.0]"), when="use floats")
    engine = Engine(tenon, env=server.env, run__generator="llm", run__mutation_seconds=0)
    engine.start("run", target="stats.py:mean")
    engine.checkpoint()
    engine.approve_until("blocks")
    engine("session.reject", block="CASE_01", note="use floats")
    result = engine.finish()
    engine.close()
    assert "[3.0, 3.0]" in Path(result["test_file"]).read_text()


def test_chat_answers_and_steers_a_run(tenon, server):
    server.script("chat", "It adds and \x1b[31mdivides.")
    server.script("generate", MEAN_TESTS)
    lines = ["what does it do?", "/run", "/retry mind empty lists", "/status", *["/next"] * 6]
    chat = tenon(
        *("chat", "stats.py:mean", "--set", "run.generator=llm", "--set", "run.mutation_seconds=0"),
        stdin="\n".join([*lines, "/quit", ""]),
    )

    assert "divides." in chat.stdout and "\x1b" not in chat.stdout
    assert "mind empty lists" in server.asked("requirements")[-1].text
    assert "test_mean_of_nothing" in (tenon.cwd / "tests/test_stats.py").read_text()


@pytest.mark.parametrize("stride", [7, pytest.param(1, marks=pytest.mark.stress)])
def test_a_connection_that_fails_at_any_call_costs_nothing(tenon, server, tmp_path, stride):
    server.script("generate", MEAN_TESTS, times=1000)
    faults = Faults(tmp_path, "http")
    wanted = suite_of(tenon(*ALONE, env=faults.env()))
    struck = []
    for number in faults.places()[::stride]:
        shutil.rmtree(tenon.cwd / "tests")
        assert suite_of(tenon(*ALONE, env=faults.env(number, number))) == wanted
        struck.append(faults.struck())
        check_database(tenon.cwd)
    assert any(struck)
