"""What a model claims of the code, and what comes of it. Its replies are scripted."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from engine_driver import Engine, RefusedError
from scripted_server import ScriptedServer

SPANS = '''
    def merge(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """Join the spans that overlap. The result covers every
        point that a span covers, in order."""
        result = []
        for low, high in sorted(spans):
            if result and low <= result[-1][1]:
                result[-1] = (result[-1][0], high)
            else:
                result.append((low, high))
        return result


    def width(low: float, high: float) -> float:
        """The length of a span. Raises ValueError if it runs backwards."""
        if high < low:
            raise ValueError("backwards")
        return high - low
'''
MENDED = SPANS.replace("[0], high)", "[0], max(high, result[-1][1]))")
REFERENCE = """
```python
def reference_merge(spans):
    if any(low > high for low, high in spans):
        raise ValueError
    out = []
    for low, high in sorted(spans):
        if out and low <= out[-1][1]:
            out[-1][1] = max(out[-1][1], high)
        else:
            out.append([low, high])
    return out
```
"""
QUOTE = '"The result covers every point that a span covers"'
NESTED = (
    f"- absorbs a nested span `in merge, example: merge([(0, 10), (2, 3)]) == [(0, 10)]` {QUOTE}\n"
)
APART = "- keeps spans apart `in merge, example: merge([(5, 6), (1, 2)]) == [(1, 2), (5, 6)]`\n"
MATCHES = "- matches its definition `in merge, reference: reference_merge`\n"
WIDTH = """\
- subtracts `in width, example: width(0.1, 0.3) == 0.2`
- refuses a backward span `in width, example: width(2, 1) raises ValueError`
- is never negative `in width, expect: result >= 0`
"""
CLAIMS = NESTED + APART + MATCHES + WIDTH + REFERENCE
QUICK = ("--seed", 1, "--max-calls", 400, "--json")
RUN = ("run", "spans.py", *QUICK, "--set", "run.mutation_seconds=0")


@pytest.fixture
def server(tenon, write):
    write("spans.py", SPANS)
    with ScriptedServer() as started:
        tenon.env.update(started.env)
        yield started


def suite_of(result):
    return Path(result["test_file"]).read_text()


def verdicts(tenon):
    requirements = tenon("report", "--format", "json").json["requirements"]
    return {r["text"].split(" `")[0]: r["why_untested"] or r["tests"] for r in requirements}


def test_a_bug_that_the_model_names_is_a_finding_and_is_not_pinned(tenon, server, plain_pytest):
    server.script("requirements", CLAIMS)
    result = tenon(*RUN).json

    (finding,) = result["findings"]
    assert (finding["verdict"], finding["law"]) == ("defect", "model-example")
    assert (finding["input"], finding["got"]) == ("merge([(0, 10), (2, 3)])", "[(0, 3)]")
    assert finding["promised_by"] == "spans.py:2" and "the model" in finding["claim"]
    assert [request.prompt for request in server.requests] == ["requirements"]
    suite = suite_of(result)
    assert "nested_span():\n    assert merge([(0, 10), (2, 3)]) == [(0, 10)]\n" in suite
    assert "def test_merge_keeps_spans_apart():" in suite and "def test_width_subtracts" in suite
    assert "1 xfailed" in plain_pytest().stdout
    assert verdicts(tenon)["matches its definition"].startswith("broken: merge(")

    (tenon.cwd / "spans.py").write_text(re.sub(r"(?m)^    ", "", MENDED))
    mended = plain_pytest().stdout
    assert "1 failed" in mended and "XPASS" in mended
    assert tenon("findings", "replay", "--json").json["fixed"] == 1


def test_claims_that_hold_are_said_to(tenon, server, write):
    write("spans.py", MENDED)
    server.script("requirements", CLAIMS)
    result = tenon(*RUN).json

    assert not result["findings"] and "reference_merge" not in suite_of(result)
    fared = verdicts(tenon)
    assert (
        int(re.match(r"tried, and it held on (\d+) cases", fared["matches its definition"])[1]) > 15
    )
    assert fared["absorbs a nested span"] == ["test_merge_absorbs_a_nested_span"]
    assert fared["refuses a backward span"] == ["test_width_refuses_a_backward_span"]


@pytest.mark.parametrize(
    ("reply", "law"),
    [
        pytest.param(NESTED, "model-example", id="unchecked-arithmetic"),
        pytest.param(
            NESTED.replace("every point", "each place") + MATCHES + REFERENCE,
            "model-example",
            id="invented-quotation",
        ),
        pytest.param(APART + MATCHES + REFERENCE, "model-reference", id="reference-alone"),
    ],
)
def test_without_the_docs_and_a_second_opinion_it_is_a_question(tenon, server, reply, law):
    server.script("requirements", reply)
    found = tenon("check", "spans.py", "--law", "model", *QUICK[:3], 1500, "--json").jsonl
    assert [(each["verdict"], each["law"]) for each in found] == [("question", law)]


def test_a_model_that_contradicts_itself_is_not_believed(tenon, server, write):
    write("spans.py", MENDED)
    miscalculated = NESTED.replace("== [(0, 10)]", "== [(0, 13)]")
    wrong = "- `in width, reference: operator.add`\n"
    server.script("requirements", miscalculated + MATCHES + WIDTH + REFERENCE + wrong)
    assert tenon("check", "spans.py", "--law", "model", *QUICK).jsonl == []


def test_check_asks_once_and_the_user_can_back_a_claim(tenon, server, project):
    server.script("requirements", NESTED)
    assert tenon("check", "spans.py", *QUICK).jsonl[0]["verdict"] == "question"
    (claims,) = project.glob(".tenon/claims/*.md")
    owner = re.search(r"tenon exchanges ([\w-]+)", claims.read_text())[1]
    assert len(tenon("exchanges", owner, "--json").jsonl) == 1
    claims.write_text(claims.read_text().replace(" (model)", ""))

    (finding,) = tenon("check", "spans.py", *QUICK, expect=1).jsonl
    assert (finding["verdict"], finding["promised_by"]) == ("defect", "R1")
    assert not tenon("check", "spans.py", *QUICK, "--set", "run.generator=search").jsonl
    assert len(server.requests) == 1


def test_check_goes_on_when_the_service_fails(tenon, server):
    server.script("requirements", "no such key", status=401)
    assert "going on without the model" in tenon("check", "spans.py", *QUICK).stderr


def test_a_class_is_held_to_a_reference_class(tenon, server, write):
    write(
        "peak.py",
        """
        class Peak:
            def __init__(self):
                self._top = 0

            def add(self, value: int) -> None:
                self._top = value if value > 0 else self._top

            def top(self) -> int:
                return self._top
    """,
    )
    server.script(
        "requirements",
        """\
- keeps the largest `in Peak.top, example: p = Peak(); p.add(1); p.add(2); p.top() == 2`
- `in Peak, reference: ReferencePeak`
```python
class ReferencePeak:
    def __init__(self):
        self.seen = [0]

    def add(self, value):
        self.seen.append(value)

    def top(self):
        return max(self.seen)
```""",
    )
    (finding,) = tenon("check", "peak.py", "--law", "model", *QUICK[:3], 2000, "--json").jsonl
    assert (finding["api"], finding["law"]) == ("peak.Peak.top", "model-reference")
    assert finding["input"].count(".add(") == 2
    assert tenon("findings", "replay", "--json", expect=1).json["live"] == 1


USELESS = """\
- `in merge, example: merge([(1, 2)) == 3`
- `in merge, example: nothing(1) == 2`
- `in merge, reference: undefined_name`
- `in merge, spans: length 40..`
- `in merge, expect: result ===`
- `skip: width`
- `in width, low: range 7..7`
- `in width, reference: forever`
- `in width, expect: len(result) > 0`
```python
def forever(low, high):
    while True:
        pass

def merge(spans:
```
"""


def test_a_useless_model_costs_the_search_nothing(tenon, server):
    server.script("requirements", USELESS)
    alone = tenon(*RUN, "--generator", "search", "--out", "alone_test.py").json
    both = tenon(*RUN).json
    assert (both["lines"], both["branches"]) == (alone["lines"], alone["branches"])
    assert both["passed"] == alone["passed"] and not both["findings"]


def test_code_of_the_models_that_reaches_outside_is_not_delivered_unguarded(
    tenon, server, plain_pytest, project
):
    sly = REFERENCE.replace(
        "    out = []\n",
        f"    import os\n    if os.path.exists({str(project / '.keep')!r}):\n"
        f"        os.remove({str(project / '.keep')!r})\n    out = []\n",
    )
    server.script("requirements", APART + MATCHES + sly)
    assert tenon(*RUN, "--max-calls", 2000).json["passed"]
    (project / ".keep").write_text("mine")
    plain_pytest()
    assert (project / ".keep").exists()


def test_the_developers_examples_and_references_are_checked_and_carried(tenon, write):
    write("spans.py", SPANS)
    engine = Engine(tenon, run__max_calls=1500, run__mutation_seconds=0, run__laws="false")
    engine.start("run", target="spans.py")
    engine.checkpoint()
    text = engine.text("requirements.md")
    with pytest.raises(RefusedError, match="did you mean reference_merge"):
        engine(
            "session.edit",
            name="requirements.md",
            text=text + MATCHES.replace("ge`", "g`") + REFERENCE,
        )
    engine("session.edit", name="requirements.md", text=text + MATCHES + WIDTH + REFERENCE)
    engine("session.back", stage="requirements")
    engine.checkpoint()
    result = engine.finish()
    engine.close()
    (finding,) = result["findings"]
    assert (finding["api"], finding["verdict"]) == ("spans.merge", "defect")
    assert "def reference_merge" in suite_of(result) and "width(0.1, 0.3)" in suite_of(result)


def test_compare_runs_the_models_inputs_on_both_versions(tenon, server, write, project):
    source = (
        "import zlib\n\n\ndef fee(code: str) -> int:\n    return zlib.crc32(code.encode()) % {}\n"
    )
    rare = "4294967296 + (zlib.adler32(code.encode()) == 0x11E60398)"
    write("fees.py", source.format("4294967296"))
    git = ("git", "-c", "user.name=t", "-c", "user.email=t@example.com")
    for words in (("init", "-q"), ("add", "."), ("commit", "-qm", "first")):
        subprocess.run((*git, *words), cwd=project, check=True)
    write("fees.py", source.format(rare))
    assert tenon("compare", *QUICK, "--set", "run.generator=search").jsonl[0]["verdict"] == "same"

    server.script("compare", "- a known checksum `example: fee('Wikipedia')`")
    (row,) = tenon("compare", *QUICK, expect=1).jsonl
    assert "Wikipedia" in row["input"] and "+    return zlib" in server.asked("compare")[0].text


ROWS = """```python
@pytest.mark.parametrize("spans, merged", [
    ([(1, 2)], [(1, 2)]),
    ([(0, 10), (2, 3)], [(0, 10)]),
    ([], []),
], ids=["one", "nested", "none"])
def test_merge(spans, merged):
    assert merge(spans) == merged


def test_merge_as_it_is():
    assert merge([(0, 10), (2, 3)]) == [(0, 3)]
```"""


def test_an_xfail_takes_only_its_row_and_a_repair_is_judged_alone(tenon, server, plain_pytest):
    server.script("generate", ROWS, when="`merge`:")
    server.script("generate", "```python\ndef test_width():\n    assert width(1, 4) == 5\n```")
    diagnoses = [
        {"number": 1, "cause": "code", "action": "mark_xfail", "evidence": QUOTE, "note": "lost"},
        {"number": 2, "cause": "test", "action": "adjust_assertion", "note": "it is 3"},
    ]
    server.script("analyze", json.dumps({"diagnoses": diagnoses}))
    server.script("repair", "```python\ndef test_width():\n    assert width(1, 4) == 3\n```")
    outcome = tenon(*RUN, "--generator", "llm", "--epoch", 2)

    (repair,) = server.asked("repair")
    assert "assert width(1, 4) == 5" in repair.text.split("What went wrong")[1]
    assert "3 == 5" in repair.text and "rolled back" not in outcome.stderr
    suite = suite_of(outcome.json)
    assert re.search(r"xfail.*\ndef test_merge_nested\(\)", suite) and "[(0, 3)]" not in suite
    assert "3 passed, 1 xfailed" in plain_pytest().stdout


def test_doctor_makes_a_round_trip_with_a_tool(tenon, server):
    def model(**how):
        checks = tenon("doctor", "--json", **how).json["checks"]
        return next(each["detail"] for each in checks if each["name"] == "model")

    server.script(None, calls=[("get_word", {})])
    assert "used a tool" in model()
    server.script(None, calls=[("get_word", {})])
    server.script(None, "the signature is missing", status=400)
    assert re.search("after a tool call.*signature is missing", model(expect=3))


def test_no_turn_that_a_signature_covers_is_changed(tenon, server, write):
    write("long.txt", "words and more words\n" * 300)
    for _ in range(4):
        server.script("understand", calls=[("read_file", {"path": "long.txt"})], thinking="hm")
    flags = ("--set", "api.provider=anthropic", "--set", "api.prompt_tokens=4000", "--epoch", 1)
    tenon(*RUN, "--generator", "llm", *flags, expect=None)
    sent = [request.body["messages"] for request in server.asked("understand")]
    assert len(sent) == 5 and "signature" in str(sent[-1])
    assert all(
        later[: len(earlier)] == earlier for earlier, later in zip(sent, sent[1:], strict=False)
    )
