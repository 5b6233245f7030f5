"""`tenon diff mine|match|groups|fuzz|pair`, on libraries with planted faults and on real ones."""

import contextlib
import os
import random
import shutil
import signal
import time

import pytest
from contained import environment_python
from faults import check_database
from processes import children, descendants, survivors, wait_until
from program import strict_json
from terminal import Terminal

FAULTY = '''
import ctypes
import numpy as np

__version__ = "1.0"

def sin(x):
    return np.sin(x)

sine = sin

def cos(x):
    """Wrong everywhere."""
    return np.cos(x) + 0.5

def log1p(x):
    """Wrong near zero, by far less than any absolute tolerance."""
    return np.log(1 + x)

def tanh(x):
    if x.size and np.abs(x).max() > 1e30:
        ctypes.string_at(0)
    return np.tanh(x)

def sqrt(x):
    raise RuntimeError("\\x1b[31mbroken")

def cumsum(input, dim):
    return np.cumsum(input, dim), 0

def clip(min, x, max):
    return np.clip(x, min, max)

def cosh(x):
    return x * np.random.rand()

def frobnicate(x):
    return 2 * x
'''
PLAIN = """
import numpy as np

def sqrt(x):
    return np.sqrt(x) * 2

def Frobnicate(x):
    return x + x
"""
HELD = """
import os, time, numpy

def sqrt(x):
    while x.size > 100 and os.path.exists(os.path.join(os.path.dirname(__file__), "hold")):
        time.sleep(0.1)
    return numpy.sqrt(x)
"""
OWN = ("--libs", "numpy,faulty,plain")


@pytest.fixture
def own(tenon, write):
    """tenon, with two libraries of the project's own."""
    write("faulty.py", FAULTY)
    write("plain.py", PLAIN)
    write(
        "libraries.yaml",
        "faulty: {dtypes: [float32, float64]}\nplain: {like: numpy, module: plain}",
    )
    tenon("config", "set", "diff.libraries", "libraries.yaml")
    return tenon


def groups_of(tenon, *args):
    return {group["name"]: group for group in tenon("diff", "groups", "--json", *args).jsonl}


def member(group, api):
    return next(entry for entry in group["apis"] if entry["api"] == api)


def lines_of(path):
    """The file's lines without their times."""
    lines = [strict_json(line) for line in path.read_text().splitlines()]
    return [{key: line[key] for key in line if not key.startswith("seconds")} for line in lines]


def test_mining_is_kept_until_the_code_changes(own, write):
    first = own(
        "diff", "mine", "--libs", "numpy,faulty,chainer", "--lib-python", "chainer=/none", "--json"
    )
    assert "skipping chainer" in first.stderr
    assert list(first.json["missing"]) == ["chainer"]
    faulty = first.json["libraries"]["faulty"]
    assert (faulty["version"], faulty["raw_apis"], faulty["names"]) == ("1.0", 9, 10)
    assert own("diff", "mine", "--libs", "faulty", "--json").json["libraries"]["faulty"]["cached"]
    write("faulty.py", FAULTY + "def more(x): ...")
    assert own("diff", "mine", "--libs", "faulty", "--json").json["raw_apis"] == 10
    assert (
        own("diff", "mine", "--libs", "numpy", "--only", "^hypot$").stdout
        == "numpy.hypot(x1, x2, /)\n"
    )


def test_matching_adapts_calls_and_keeps_differences_visible(own):
    done = own("diff", "match", *OWN, "--only", "faulty")
    assert "\x1b" not in done.stdout
    groups = groups_of(own)
    assert {name: group["status"] for name, group in groups.items()} == {
        **dict.fromkeys(["sin", "log1p", "tanh", "cumsum", "clip", "frobnicate"], "PASS"),
        "cos": "DIFF",
        "sqrt": "DIFF",  # in plain, although faulty raises
        "cosh": "SKIP",
    }
    assert "groups: 8\n" in done.stdout
    assert member(groups["cumsum"], "faulty.cumsum")["call"] == "faulty.cumsum(x, axis)[0]"
    assert member(groups["clip"], "faulty.clip")["call"] == "faulty.clip(low, x, high)"
    assert member(groups["sin"], "faulty.sin")["other_names"] == ["faulty.sine"]
    assert member(groups["sqrt"], "faulty.sqrt")["status"] == "ERROR"
    assert member(groups["cosh"], "faulty.cosh")["reason"] == "its result is random"
    assert groups["sin"]["confidence"] == "high"
    assert groups["sin"]["confidence_score"] > groups["cos"]["confidence_score"]

    own("diff", "match", *OWN, "--only", "faulty.c[lu]", "--strategy", "alias-category-arity")
    assert {"cumsum/reduction/1", "cumsum/reduction/2"} <= {
        group["key"] for group in own("diff", "groups", "--json").jsonl
    }


def test_fuzzing_survives_a_crash_and_finds_relative_errors(own, project):
    fuzz = ("diff", "fuzz", *OWN, "--only", "^(log1p|sin|tanh)$", "--cases-per-group", 40)
    summary = own(*fuzz, "--jsonl", "out.jsonl", "--json").json
    log1p, sin, tanh = lines_of(project / "out.jsonl")
    assert [line["final_state"] for line in (log1p, sin, tanh)] == ["DIFF", "PASS", "ERROR"]
    assert (sin["key"], sin["iterations"], sin["first_bad"]) == (
        ["sin", "elementwise", 1],
        40,
        None,
    )
    assert log1p["first_bad"]["data"]["chosen"] == {
        "numpy": "numpy.log1p",
        "faulty": "faulty.log1p",
    }
    assert "SIGSEGV" in tanh["first_bad"]["errors"]["faulty"]
    assert tanh["counts"]["PASS"] > 0
    bugs = {(bug["api"], bug["verdict"]) for bug in summary["bugs"] if bug["library"] == "faulty"}
    assert bugs == {("faulty.log1p", "defect"), ("faulty.tanh", "crash")}

    (project / "accepted").write_text(summary["bugs"][0]["id"] + "\n")
    assert "NEW " in own(*fuzz, "--baseline", "accepted", expect=1).stdout


def test_a_hang_costs_one_case(own, write):
    write(
        "plain.py",
        "import numpy\ndef exp(x):\n    while x.max() > 50: pass\n    return numpy.exp(x)",
    )
    fuzz = (
        "diff",
        "fuzz",
        *OWN,
        "--only",
        "^(exp|sin)$",
        "--cases-per-group",
        20,
        "--compare-only",
    )
    summary = own(*fuzz, "--set", "diff.timeout=0.5", "--json").json
    assert [(bad["key"], bad["state"]) for bad in summary["bad_groups"]] == [
        ("exp/elementwise/1", "ERROR")
    ]
    assert summary["iterations"] == 40


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_an_interrupted_campaign_continues_to_the_same_result(own, project, write, how):
    write("plain.py", HELD)
    hold = write("hold", "")
    choice = (*OWN, "--only", "^(cos|log1p|sin|sqrt)$", "--compare-only")
    fuzz = ("diff", "fuzz", *choice, "--cases-per-group", 60, "--include-nonfinite")
    with own.start(*fuzz, "--summary-every", 1, "--set", "diff.timeout=600") as process:
        assert any(line.startswith("progress 1/4") for line in process.stderr)
        process.send_signal(how)
        process.communicate()
    assert process.returncode == (130 if how == signal.SIGINT else -how)
    hold.unlink()
    assert "continuing an interrupted run" in own(*fuzz, "--jsonl", "resumed").stderr

    for shard in "01":
        done = own(*fuzz, "--jsonl", shard, "--shard-index", shard, "--shard-count", 2)
        assert "continuing" not in done.stderr
    shards = lines_of(project / "0") + lines_of(project / "1")
    assert sorted(shards, key=lambda line: line["key"]) == lines_of(project / "resumed")


def test_groups_can_be_limited_and_ended_early(own):
    fuzz = ("diff", "fuzz", *OWN, "--only", "^(clip|cos|sin)$", "--compare-only", "--json")
    summary = own(
        *fuzz, "--start-group", 2, "--max-groups", 1, "--stop-on-diff", "--cases-per-group", 900
    ).json
    assert [bad["key"] for bad in summary["bad_groups"]] == ["cos/elementwise/1"]
    assert summary["groups"] == 1
    assert summary["iterations"] < 900


def test_real_libraries_agree_in_every_family(tenon):
    names = "erf|sum|concatenate|less|solve|eigh|rfft|hann|softmax|map_coordinates|norm.cdf"
    choice = ("--libs", "numpy,scipy,torch,jax", "--only", f"^({names})$")
    summary = tenon("diff", "match", *choice, "--json").json
    assert summary["status"] == {"PASS": 11, "DIFF": 0, "ERROR": 0, "SKIP": 1}  # ndimage's sum
    assert summary["groups"] == 11
    groups = groups_of(tenon)
    ran = {api["api"] for group in groups.values() for api in group["apis"] if api["ran"]}
    assert {"torch.sum", "torch.cat", "scipy.special.erf", "jax.lax.lt", "numpy.hanning"} <= ran
    assert summary["apis_in_groups"] == len(ran)


def test_every_dtype_and_layout_arrives_exactly(tenon, project):
    """These operations have one right answer to the bit, so any difference is in the transport."""
    fuzz = ("diff", "fuzz", "--libs", "numpy,torch", "--only", "^(flip|maximum|real)$")
    summary = tenon(
        *fuzz, "--cases-per-group", 600, "--include-edge-values", "--compare-only", "--json"
    ).json
    assert summary["status"] == {"PASS": 3, "DIFF": 0, "ERROR": 0, "SKIP": 0}
    assert summary["values"] > 40_000


def test_a_pair_finds_out_which_arrays_the_users_function_takes(tenon, write):
    write("mylib.py", "def smooth(t):\n    return (1 + t.exp()).log()")
    done = tenon(
        "diff",
        "pair",
        "mylib.smooth",
        "torch.nn.functional.softplus",
        "--cases-per-group",
        20,
        "--compare-only",
    )
    assert "PASS  mylib.smooth(x)" in done.stdout
    assert "first DIFF" in done.stdout


def test_a_pair_says_who_is_wrong(tenon, write):
    write("mylib.py", "import numpy\ndef length(x, y):\n    return numpy.sqrt(x * x + y * y)")
    result = tenon(
        "diff", "pair", "mylib.length", "numpy.hypot", "--cases-per-group", 20, "--json"
    ).json
    assert {bug["api"] for bug in result["bugs"]} == {"mylib.length"}
    missing = tenon("diff", "pair", "mylib.lenght", "numpy.hypot", "--like", "numpy", expect=2)
    assert "lenght" in missing.stderr


def test_one_package_can_be_two_libraries(tenon, write):
    write("two.yaml", f"other: {{like: numpy, python: {environment_python('jax')}}}")
    tenon("config", "set", "diff.libraries", "two.yaml")
    pair = ("diff", "pair", "other:numpy.sort", "numpy.sort", "--cases-per-group", 5)
    result = tenon(*pair, "--compare-only", "--json").json
    assert {api["library"] for api in result["group"]["apis"]} == {"numpy", "other"}
    assert result["counts"]["PASS"] == 5


def test_the_workbench_shows_a_run_as_it_goes(own):
    fuzz = ("diff", "fuzz", *OWN, "--only", "^(log1p|sin)$", "--cases-per-group", 10)
    with Terminal(own, *fuzz, "--compare-only", "--watch") as terminal:
        assert "1 PASS  1 DIFF" in terminal.text
        assert "faulty.log1p(x)" in terminal.text
        terminal.press("d")
        assert "sin/" not in terminal.text
        terminal.finish("q")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("match --libs nunpy", "did you mean numpy"),
        ("match --only (", "not a regular expression"),
        ("match --libs numpy --only ^nothing$", "matches no operation"),
        ("fuzz --shard-index 2 --shard-count 2", "no shard 2"),
        ("fuzz --seconds-per-group 1 --cases-per-group 1", "not both"),
        ("fuzz --jsonl notes.txt", "left alone"),
        ("fuzz --watch", "needs a terminal"),
        ("pair numpy.sin sin()", "dotted path"),
        ("pair numpy.sin numpy.cos --operation sine", "no operation"),
    ],
)
def test_bad_usage_names_its_cause(tenon, write, args, message):
    notes = write("notes.txt", "mine")
    assert message in tenon("diff", *args.split(), expect=2).stderr
    assert notes.read_text() == "mine"


@pytest.mark.parametrize("kills", [3, pytest.param(201, marks=pytest.mark.stress)])
def test_a_campaign_killed_at_random_ends_with_the_same_findings(own, project, kills):
    choice = (*OWN, "--only", "^(clip|cos|log1p|sin)$", "--cases-per-group", 20)
    fuzz, chance = ("diff", "fuzz", *choice, "--jsonl", "out"), random.Random(kills)
    began = time.monotonic()
    own(*fuzz)
    usual_seconds, wanted = time.monotonic() - began, lines_of(project / "out")
    for kill in range(kills):
        if kill % 3 == 0:
            shutil.rmtree(project / ".tenon")
        with own.start(*fuzz) as process:
            time.sleep(chance.uniform(0, usual_seconds * 0.8))
            started = descendants(process.pid)
            for engine in children(process.pid):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(engine, signal.SIGKILL)
            process.kill()
        wait_until(lambda started=started: not survivors(started))
        if kill % 3 == 2:
            own(*fuzz)
            check_database(project)
            assert lines_of(project / "out") == wanted
