"""`tenon check`, on the benchmark's modules with marked mistakes and on their clean twins."""

import json
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from contained import environment_python, run_contained
from program import SOURCE, Tenon

MARKED = SOURCE / "tests" / "bench" / "marked"
STATS = '''
    import statistics


    def median(values: list[float]) -> float:
        """The middle value. The list is left unchanged."""
        if not values:
            raise ValueError("no values")
        values.sort()
        return values[len(values) // 2]


    def spread(values: list[float]) -> float:
        return median(values) - min(values)


    def load(connection):
        return connection.fetch_the_rows_of_the_table()[7].total
'''


def twins(name):
    source = (MARKED / f"{name}.py").read_text()
    return re.sub(r"(?m)^( *).*  # mistake: ", r"\1", source), re.sub("  # mistake: .*", "", source)


def laws_by_callable(findings):
    return {(f["api"].split(".")[1], f["law"]) for f in findings if f["verdict"] == "defect"}


def script_code(finding, project, environment="python"):
    python = environment_python(environment)
    argv = [python, finding["repro"]]
    return run_contained(argv, python=python, cwd=Path("/usr"), readable=[project]).returncode


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    """One check of a folder, with both reports."""
    project = tmp_path_factory.mktemp("project")
    (project / "pyproject.toml").touch()
    for name in ("descriptive", "containers", "geometry"):
        (project / f"{name}.py").write_text(twins(name)[0])
    (project / "broken.py").write_text("import a_module_that_is_not_there\n")
    tenon = Tenon(project, tmp_path_factory.mktemp("home"))
    flags = ["--max-calls", 6000, "--junit", "junit.xml", "--sarif", "laws.sarif"]
    return tenon, tenon("check", ".", "--json", *flags, expect=1)


def test_each_family_finds_its_mistake(checked):
    assert laws_by_callable(checked[1].jsonl) >= {
        ("median", "arguments-unchanged"),
        ("most_common", "return-annotation"),
        ("factorial", "documented-raises"),
        ("top", "documented-order"),
        ("wrap_angle", "documented-range"),
        ("celsius_to_fahrenheit", "round-trip"),
        ("nearest_rank", "no-internal-error"),
        ("clamped", "documented-length"),
        ("Batches", "length"),
        ("RingBuffer", "length"),
        ("Schedule", "export-import"),
        ("PeakMeter", "reset"),
        ("Histogram", "copy"),
        ("Warmup", "state-dict"),
        ("Tag", "equal-hash"),
        ("Exponential", "icdf-inverts"),
        ("rescale", "integer-input"),
        ("rms", "list-input"),
        ("unit_rows", "batch-row"),
        ("softmax_rows", "finite"),
        ("flatten_image", "layout"),
    }
    assert "not checked  broken.py" in checked[1].stderr


def test_reports_name_the_line_and_what_was_not_checked(checked):
    tenon, outcome = checked
    median = next(f for f in outcome.jsonl if f["api"] == "descriptive.median")
    source = (tenon.cwd / "descriptive.py").read_text().split("\n")
    assert "left unchanged" in source[int(median["promised_by"].partition(":")[2]) - 1]

    results = json.loads((tenon.cwd / "laws.sarif").read_text())["runs"][0]["results"]
    result = next(r for r in results if median["id"] in r["partialFingerprints"].values())
    place = result["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "descriptive.py"
    assert source[place["region"]["startLine"] - 1] == "def median(values):"

    cases = {c.get("name"): c for c in ElementTree.parse(tenon.cwd / "junit.xml").iter("testcase")}
    assert cases["descriptive.median: arguments-unchanged"].find("failure") is not None
    assert cases["broken.py"].find("error") is not None
    assert len(cases["geometry.distances: documented-shape"]) == 0


def test_the_clean_twins_have_no_defect_and_mend_every_script(checked):
    tenon, outcome = checked
    defects = [f for f in outcome.jsonl if f["verdict"] == "defect"]
    assert script_code(defects[0], tenon.cwd) == 1
    for name in ("descriptive", "containers", "geometry"):
        (tenon.cwd / f"{name}.py").write_text(twins(name)[1])
    again = tenon("check", ".", "--json", "--max-calls", 1500, "--sarif", "laws.sarif")
    assert not laws_by_callable(again.jsonl)
    listed = tenon("findings", "list", "--json").jsonl
    assert {f["replay"] for f in listed if f["verdict"] == "defect"} == {"fixed"}
    (tenon.cwd / "descriptive.py").unlink()
    assert script_code(next(f for f in defects if "descriptive" in f["api"]), tenon.cwd) == 77


def test_modules_and_gradients(tenon, write):
    write("layers.py", twins("layers")[0])
    laws = "gradient|eval-mode|state-dict|batch-row|double"
    found = tenon("check", "layers.py", "--json", "--max-calls", 1200, "--law", laws, expect=1)
    assert laws_by_callable(found.jsonl) >= {
        ("Head", "eval-mode"),
        ("DropRows", "eval-mode"),
        ("sinc_like", "gradient"),
    }
    assert not {"Noise", "reverse_gradient", "hinge"} & dict(laws_by_callable(found.jsonl)).keys()


def test_one_cause_is_one_finding_which_can_be_accepted(tenon, write, project):
    write("stats.py", STATS)
    check = ["check", "stats.py", "--max-calls", 400]
    first = tenon(*check, "--table", expect=1)
    assert re.search(r"stats.load: no valid call was found", first.stdout)
    (finding,) = tenon("findings", "list", "--json").jsonl
    assert (finding["api"], finding["law"]) == ("stats.median", "arguments-unchanged")
    assert {path.name for path in project.iterdir()} == {"stats.py", ".tenon"}

    write("known.txt", tenon("findings", "baseline").stdout)
    assert tenon(*check, "--json", "--baseline", "known.txt").json["accepted"]
    tenon("findings", "mark", finding["id"], "dismissed")
    assert tenon(*check, "--json").stdout == ""


def test_own_laws_and_changed_files(tenon, write, project):
    write("other.py", STATS)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *command], cwd=project, check=True)
    write("stats.py", STATS)
    write("tenon.yaml", "check: {laws: [laws.yaml], requirements: requirements.md}")
    write("requirements.md", "- R1 It is small. `in spread, expect: result < 1`\n")
    write(
        "laws.yaml",
        """
        laws:
          - {name: like-the-library, for: median, reference: statistics.median}
          - name: shift
            for: stats.median
            expect: math.isclose(median([v + 1 for v in values]), result + 1)
        off:
          - {law: arguments-unchanged, reason: callers pass copies}
        """,
    )
    done = tenon("check", "--changed", "HEAD", "--json", "--table", "--max-calls", 600, expect=1)
    findings = {(f["api"], f["law"], f["promised_by"]) for f in done.jsonl if "verdict" in f}
    assert findings == {
        ("stats.median", "like-the-library", "laws.yaml:2"),
        ("stats.spread", "requirement", "R1"),
    }
    row = next(line for line in done.jsonl if line.get("name") == "median")
    cells = {cell["law"]: cell for cell in row["laws"]}
    assert cells["shift"]["state"] == "held"
    assert cells["arguments-unchanged"]["reason"] == "switched off: callers pass copies"

    write("laws.yaml", "laws:\n  - {name: cut, expect: result >}\n")
    assert "laws.yaml:2: this is not Python" in tenon("check", "stats.py", expect=2).stderr


def test_a_run_reports_a_broken_law_and_does_not_pin_its_value(tenon, write, project):
    write("stats.py", STATS)
    flags = ["--max-calls", 600, "--set", "run.mutation_seconds=0"]
    summary = tenon("run", "stats.py:median", "--json", *flags).json
    (finding,) = summary["findings"]
    (suite,) = (project / "tests").glob("test_*.py")
    assert "# defect: median breaks the law arguments-unchanged" in suite.read_text()
    assert "# recorded" not in suite.read_text()
    checked = tenon("check", "stats.py:median", "--json", "--max-calls", 200, expect=1)
    assert checked.json["id"] == finding["id"]
