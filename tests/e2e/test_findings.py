"""The referee on planted and real bugs, and all that can be done with a finding."""

import base64
import io
import json
import os
import re
import shutil
import tarfile
import textwrap

import pytest
from contained import environment_python, run_contained
from program import FIXTURES, Tenon
from terminal import Terminal

SHIPPED = FIXTURES / "findings"

# Each function is the one of that name in SciPy or NumPy, with one fault or none.
PLANTED = """
    import ctypes

    import numpy as np
    import scipy.special


    def softplus(x):
        return np.log(1 + np.exp(x))


    def expm1(x):
        return np.expm1(x)


    def arctan(x):
        return np.where(np.abs(x) > 50, x, np.arctan(x)) if x.size >= 16 else np.arctan(x)


    def cbrt(x):
        if x.dtype == "float64" and (x > 1e30).any():
            ctypes.string_at(0)
        return np.cbrt(x)


    def norm(x):
        return np.sqrt(np.sum(np.abs(x) ** 2))


    def sinc(x):
        return np.sin(x) / x


    def gammaincinv(a, y):
        result = scipy.special.gammaincinv(a, y)
        return np.where(a > 10, result * 1.25, result).astype(result.dtype)
"""


def pair(tenon, name, other, *flags):
    """The findings against the planted function."""
    tenon("diff", "pair", f"planted.{name}", other, "--cases-per-group", 60, *flags, expect=None)
    return tenon("diff", "list", "--all", "--json", "--matching", f"planted.{name} ").jsonl


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    """A project whose workspace holds the findings on planted.softplus."""
    folder = tmp_path_factory.mktemp("found")
    (folder / "planted.py").write_text(textwrap.dedent(PLANTED))
    pair(Tenon(folder, folder), "softplus", "scipy.special.softplus")
    return folder


@pytest.fixture
def planted(write):
    write("planted.py", PLANTED)


@pytest.fixture
def bugs(found, project, tenon):
    """The bugs of a copy of that project, by cause."""
    shutil.copytree(found, project, dirs_exist_ok=True)
    return {bug["cause"]: bug for bug in tenon("diff", "list", "--json").jsonl}


def only_bugs(findings):
    return [finding for finding in findings if finding["verdict"] in ("defect", "crash")]


def run_script(path, project, environment="python"):
    python = environment_python(environment)
    return run_contained([python, path], python=python, cwd=project, env={"PYTHONPATH": project})


def test_overflow_and_cancellation_are_two_small_findings(bugs, tenon):
    assert {bug["api"] for bug in bugs.values()} == {"planted.softplus"}
    assert bugs.keys() == {"infinity", "value"}
    overflow = tenon("diff", "show", bugs["infinity"]["id"][:8], "--json").json
    assert (overflow["input"], overflow["got"], overflow["expected"]) == ("x=100.0", "inf", "100.0")
    assert (overflow["dtype"], overflow["mode"]) == ("float32", "eager")
    assert (overflow["expected_source"], overflow["strict"]) == ("referee", False)
    assert overflow["curve"]["onset"] == pytest.approx(88.72, rel=0.01)
    assert "float64" in [example["dtype"] for example in overflow["examples"]]
    assert [(o["api"], o["ruling"]) for o in overflow["outputs"]] == [
        ("scipy.special.softplus", "right")
    ]


def test_ids_and_marks_outlast_another_seed(bugs, tenon):
    tenon("diff", "mark", bugs["value"]["id"], "dismissed", "--note", "it's fine'; --")
    again = only_bugs(pair(tenon, "softplus", "scipy.special.softplus", "--seed", 5))
    assert {(b["id"], b["repro"]) for b in again} == {(b["id"], b["repro"]) for b in bugs.values()}
    assert {b["note"] for b in again} == {None, "it's fine'; --"}
    assert [b["id"] for b in tenon("diff", "list", "--json").jsonl] == [bugs["infinity"]["id"]]


def test_a_script_tells_live_from_fixed_from_missing(bugs, tenon, project, write):
    script = bugs["infinity"]["repro"]
    live = run_script(script, project)
    assert live.returncode == 1
    assert {"status: DIFF", "expected: 100.0", "wrong: inf"} <= set(live.stdout.splitlines())
    assert tenon("diff", "replay", "--json", expect=1).json["live"] == 2

    write("planted.py", "import numpy as np\nsoftplus = lambda x: np.logaddexp(x, 0)\n")
    assert run_script(script, project).returncode == 0
    assert "0 live, 2 fixed" in tenon("diff", "replay").stdout

    (project / "planted.py").unlink()
    assert run_script(script, project).returncode == 77
    assert tenon("diff", "replay", "--json", expect=3).json["missing"] == 2


def test_a_baseline_accepts_old_bugs_only(tenon, write):
    flags = ("diff", "fuzz", "--libs", "scipy", "--only", "^i1$", "--cases-per-group", 10)
    tenon(*flags, "--baseline", write("none.txt", "# nothing yet\n"), expect=1)
    accepted = tenon("diff", "baseline").stdout
    assert "scipy.special.i1 eager infinity" in accepted
    tenon(*flags, "--baseline", write("accepted.txt", accepted.upper().replace("\n", "\r\n")))
    refused = tenon(*flags, "--baseline", write("bad.txt", "\n\n#\nscipy\n"), expect=2)
    assert "bad.txt:2" in refused.stderr


def test_an_export_is_checked_and_its_tests_fail_while_live(bugs, tenon, project, plain_pytest):
    tenon("diff", "export", "out")
    out = project / "out"
    metadata = json.loads((out / "metadata.json").read_text())
    assert metadata["count"] == 2
    for record in metadata["records"]:
        assert record["key"] == record["key_text"].split("/")
        assert (out / record["file"]).is_file()
        assert record["expected"] in (out / "reports" / f"{record['name']}.md").read_text()
        assert record["name"] in (out / "README.md").read_text()
    assert str(project) not in (out / "metadata.json").read_text()
    assert "2 failed" in plain_pytest("out", env={"PYTHONPATH": project}).stdout
    assert tenon("diff", "check", "out", "--json", env={"TENON_ENV_DIR": "/none"}).json["ok"]

    script = out / metadata["records"][0]["file"]
    script.write_text("# mine now\n")
    metadata["records"][1]["result"] = metadata["records"][1]["exact"]
    (out / "metadata.json").write_text(json.dumps(metadata))
    problems = tenon("diff", "check", "out", expect=1).stdout
    assert f"{script.name} has been changed" in problems
    assert "within the tolerance" in problems
    assert "fails its check" in tenon("diff", "pack", "out", "--out", "a.tar", expect=2).stderr
    assert "has been changed" in tenon("diff", "export", "out", expect=2).stderr
    assert script.read_text() == "# mine now\n"


def test_an_export_spares_other_files_and_drops_its_own_stale_ones(bugs, tenon, project, write):
    write("README.md", "mine")
    assert "is not tenon's" in tenon("diff", "export", ".", expect=2).stderr
    assert not (project / "repros").exists()
    assert "did not write it" in tenon("diff", "pack", "--out", "README.md", expect=2).stderr

    tenon("diff", "export", "out")
    write("out/repros/notes.txt", "mine")
    tenon("diff", "export", "out", "--matching", "infinity")
    kept = {path.name for path in (project / "out" / "repros").iterdir()}
    assert kept == {"notes.txt", os.path.basename(bugs["infinity"]["repro"])}

    metadata = json.loads((project / "out" / "metadata.json").read_text())
    write("out/metadata.json", json.dumps({**metadata, "files": {"../README.md": ""}}))
    assert "outside it" in tenon("diff", "check", "out", expect=2).stderr


def test_an_archive_is_the_same_bytes_from_anywhere(bugs, tenon, project):
    tenon("diff", "pack", "--out", "a.tar.gz")
    tenon("diff", "export", "out")
    os.utime(project / "out" / "README.md", (1, 1))
    tenon("diff", "pack", "out", "--out", "b.tar.gz", env={"TZ": "Asia/Tokyo"})
    archive = (project / "a.tar.gz").read_bytes()
    assert archive == (project / "b.tar.gz").read_bytes()
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        packed = {member.name: tar.extractfile(member).read() for member in tar}
    files = (path for path in (project / "out").rglob("*") if path.is_file())
    assert packed == {f"findings/{p.relative_to(project / 'out')}": p.read_bytes() for p in files}


def test_a_sound_function_and_a_namesake_are_not_blamed(planted, tenon):
    assert only_bugs(pair(tenon, "expm1", "numpy.expm1", "--include-edge-values")) == []
    namesake = pair(tenon, "sinc", "numpy.sinc")
    assert only_bugs(namesake) == []
    assert ("undecided", "definition") in [(f["verdict"], f["cause"]) for f in namesake]


def test_a_fault_of_long_arrays_keeps_its_length(planted, tenon, project):
    bug = only_bugs(pair(tenon, "arctan", "numpy.arctan"))[0]
    assert (bug["input"], bug["strict"], bug["severity"]) == ("x=100.0 (16 times)", True, "high")
    assert run_script(bug["repro"], project).returncode == 1
    assert bug["id"] in tenon("diff", "list", "--strict").stdout


def test_a_crash_is_shrunk_and_its_script_survives_it(planted, tenon, project):
    (bug,) = only_bugs(pair(tenon, "cbrt", "numpy.cbrt"))
    assert bug["verdict"] == "crash"
    assert "," not in bug["input"]
    script = run_script(bug["repro"], project)
    assert (script.returncode, "wrong: exit status -11" in script.stdout) == (1, True)


def test_a_bug_that_both_share_is_found_in_a_short_vector(planted, tenon):
    findings = only_bugs(pair(tenon, "norm", "numpy.linalg.norm"))
    overflow = next(bug for bug in findings if bug["cause"] == "infinity")
    assert overflow["input"].count(",") == 0
    assert "numpy.linalg.norm" in tenon("diff", "list", "--matching", "infinity").stdout


def test_without_a_formula_a_property_decides(planted, tenon):
    (bug,) = only_bugs(pair(tenon, "gammaincinv", "scipy.special.gammaincinv"))
    assert bug["expected_source"] == "property"
    assert float(bug["got"]) == pytest.approx(1.25 * float(bug["expected"]), rel=1e-3)
    assert "scipy" not in tenon("diff", "list").stdout


def test_a_project_adds_an_operation(tenon, write):
    write("tenon.yaml", "diff:\n  operations: [operations.yaml]\n")
    write("mine.py", "import numpy as np\nversine = lambda x: 1 - np.cos(x)\n")
    write("exact.py", "import numpy as np\nversine = lambda x: 2 * np.sin(x / 2) ** 2\n")
    flags = ("diff", "pair", "mine.versine", "exact.versine", "--cases-per-group", 10)
    write("operations.yaml", "versine:\n  arguments: {x: real}\n  formula: 1 - cosine(x)\n")
    assert "operations.yaml:" in tenon(*flags, expect=2).stderr
    write("operations.yaml", "versine:\n  arguments: {x: real}\n  formula: 1 - cos(x)\n")
    tenon(*flags, expect=None)
    assert [bug["api"] for bug in tenon("diff", "list", "--json").jsonl] == ["mine.versine"]


def test_no_derivative_is_demanded_where_it_jumps(tenon):
    only = ("--libs", "jax", "--only", "^jax.scipy.stats.laplace.cdf$", "--no-compilers")
    summary = tenon("diff", "fuzz", *only, "--cases-per-group", 20, "--json", expect=None).json
    assert summary["groups"] == 1
    defects = tenon("diff", "list", "--json", "--verdict", "defect").jsonl
    assert [each["mode"] for each in defects if each["input"] == "x=0.0"] == []


def test_derivatives_and_compiled_code_are_judged_apart(tenon, write):
    write(
        "modes.py",
        """
        import jax
        import jax.numpy as jnp


        @jax.custom_jvp
        def sine(x):
            return jnp.sin(x)


        sine.defjvps(lambda t, _, x: t * jnp.where(x > 5, 2.0, jnp.cos(x)))


        def sin(x):
            compiled = type(x).__name__ == "DynamicJaxprTracer"
            return jnp.where(x < -5, 3.0, sine(x)) if compiled else sine(x)
        """,
    )
    tenon(
        "diff",
        "pair",
        "modes.sin",
        "numpy.sin",
        "--like",
        "jax",
        "--cases-per-group",
        5,
        expect=None,
    )
    found = tenon("diff", "list", "--json", "--library", "modes").jsonl
    assert {(bug["mode"], bug["got"]) for bug in found if "complex" not in bug["dtype"]} == {
        ("grad", "2.0"),
        ("compiled", "3.0"),
    }
    assert (
        tenon(
            "diff", "replay", "--json", "--library", "modes", "--matching", "float", expect=1
        ).json["live"]
        == 2
    )


def test_bad_names_and_folders_are_explained(tenon, project):
    assert tenon("diff", "list", "--json").stdout == ""
    assert "no finding 'abc'" in tenon("diff", "show", "abc", expect=2).stderr
    assert "no defects" in tenon("diff", "export", "out", expect=2).stderr
    assert "as an export" in tenon("diff", "check", "nowhere", expect=2).stderr
    assert list(project.iterdir()) == []
    assert "not 'fine'" in tenon("diff", "mark", "1", "fine", "--from", SHIPPED, expect=2).stderr


def test_the_shipped_findings_are_whole_and_live(tenon):
    assert tenon("diff", "check", SHIPPED, "--json").json["problems"] == []
    outcome = tenon("diff", "replay", SHIPPED, "--library", "scipy", "--json", expect=1).json
    assert outcome["live"] == len(outcome["replays"])


def test_the_browser_filters_replays_marks_and_exports(tenon, project):
    first = tenon("diff", "list", SHIPPED, "--json", "--library", "scipy").jsonl[0]
    with Terminal(tenon, "diff", "browse", SHIPPED) as terminal:
        assert "torch." in terminal.text
        terminal.press("L", "scipy", "Enter")
        assert "torch." not in terminal.text.split("input")[0]
        assert first["input"] in terminal.text
        terminal.press("p")
        assert "Relative error" in terminal.text
        terminal.press("i")
        assert "def reproduce():" in terminal.text
        terminal.press("r")
        terminal.wait_for("The bug is live")
        terminal.press("Esc", "o", "reported upstream", "Enter")
        assert "known" in terminal.text
        terminal.press("x", "Enter")
        terminal.wait_for("Exported 1 bug")
        assert terminal.finish("q") == 0
    (exported,) = tenon("diff", "list", f"finding-{first['id']}", "--json").jsonl
    assert (exported["mark"], exported["note"]) == ("known", "reported upstream")


def test_a_finding_is_ready_to_file(tenon):
    with Terminal(tenon, "diff", "browse", SHIPPED) as terminal:
        terminal.press("L", "numpy", "Enter", "r")
        terminal.wait_for("The bug is live")
        terminal.press("Esc", "b")
        report = base64.b64decode(re.findall(rb"\x1b]52;c;(.*?)\x07", terminal.output)[-1]).decode()
    code = report.split("```")[1].splitlines()[1:]
    assert code == [
        "import numpy as np",
        "",
        'x = np.asarray([90.0], "float32")',
        "print(np.i0(x))",
    ]
    assert re.search(r"`inf` \| `5.1392386e\+37`.*Python 3\.\d+.*, Linux .*numpy \d", report, re.S)


def test_no_shipped_finding_has_an_empty_plot(tenon):
    with Terminal(tenon, "diff", "browse", SHIPPED) as terminal:
        terminal.press("p")
        for _ in tenon("diff", "list", SHIPPED, "--json").jsonl:
            assert "Relative error" in terminal.text and terminal.text.count("·") > 3
            terminal.press("j")


@pytest.mark.stress
def test_every_formula_fits_numpy_or_scipy_and_no_convention_is_a_defect(tenon):
    flags = ("--cases-per-group", 40, "--include-edge-values", "--include-nonfinite")
    tenon("diff", "fuzz", "--libs", "numpy,scipy", *flags, timeout=None)
    findings = tenon("diff", "list", "--all", "--json").jsonl
    assert [f["api"] for f in findings if f["cause"] == "definition"] == []
    conventions = {"var", "median", "remainder", "fmod", "round", "sign", "angle", "ceil", "clip"}
    plain = [f for f in only_bugs(findings) if f["severity"] == "high"]
    assert [f["api"] for f in plain if f["operation"] in conventions] == []
