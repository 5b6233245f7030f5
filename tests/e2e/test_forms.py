"""Forms of a call, compiled chains, long arrays and versions, on libraries with planted faults."""

import re
import shutil

import pytest
from contained import environment_python
from program import Tenon, strict_json
from terminal import Terminal

# It takes NumPy's arrays, and so has NumPy's forms. No plain call is wrong but that of log1p.
SLIPPERY = '''
import numpy as np

def sin(x, out=None):
    return np.sin(x, out=out)

def arccos(x, out=None):
    """It takes every `out` to be contiguous."""
    return np.arccos(x, out=out) if out is None or out.flags.c_contiguous else out

def hypot(x, y, out=None):
    """It clears `out` before it has read its inputs."""
    if out is not None:
        out[...] = 0
    return np.hypot(x, y, out=out)

def isinf(x, out=None):
    """It fills only the start of a strided `out`."""
    if out is None or out.flags.c_contiguous:
        return np.isinf(x, out=out)
    out.flat[:20] = np.isinf(x).flat[:20]
    return out

def exp(x, **options):
    """It has no `out`, and takes any keyword."""
    return np.exp(x)

def tanh(x, out=None):
    """To refuse is not to be wrong."""
    if out is not None:
        raise TypeError("no out")
    return np.tanh(x)

def frobnicate(x):
    """No other library has it. It reads in the order of memory."""
    return 2 * (np.flip(x) if x.strides[-1] < 0 else x)

def log1p(x):
    """Wrong in float16 alone, which is minor."""
    return np.log(1 + x) if x.dtype == "float16" else np.log1p(x)

def acos(x, out=None):
    return arccos(x, out)
'''
FIXED = ("--cases-per-group", 10)


def add_library(tenon, name, code, entry="like: numpy"):
    (tenon.cwd / f"{name}.py").write_text(code)
    (tenon.cwd / "libraries.yaml").write_text(f"{name}: {{module: {name}, {entry}}}")
    tenon("config", "set", "diff.libraries", "libraries.yaml")


def bugs_of(tenon):
    listed = tenon("diff", "list", "--json").jsonl
    return [tenon("diff", "show", bug["id"], "--json").json for bug in listed]


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forms")
    tenon = Tenon(folder, folder)
    add_library(tenon, "slippery", SLIPPERY, "like: numpy, dtypes: [float16, float32, float64]")
    tenon("diff", "fuzz", "--libs", "slippery", *FIXED)
    return folder


@pytest.fixture
def slippery(found, project, tenon):
    shutil.copytree(found, project, dirs_exist_ok=True)
    return tenon


def test_forms_are_held_to_the_plain_call_with_no_second_library(slippery, write):
    bugs = [bug for bug in bugs_of(slippery) if "form" in bug]
    assert {(bug["api"], bug["mode"], bug["cause"]) for bug in bugs} == {
        ("slippery.arccos", "out", "out"),
        ("slippery.acos", "out", "out"),
        ("slippery.isinf", "out", "out"),
        ("slippery.hypot", "out", "aliased"),
        ("slippery.frobnicate", "layout", "layout"),
    }
    assert {bug["expected_source"] for bug in bugs} == {"plain call"}
    acos = next(bug for bug in bugs if bug["api"] == "slippery.arccos")
    assert (acos["form"], len(acos["arguments"][0]["value"])) == ("with a strided out=", 2)

    assert slippery("diff", "replay", acos["id"], "--json", expect=1).json["live"] == 1
    write("slippery.py", "from numpy import arccos")
    assert slippery("diff", "replay", acos["id"], "--json").json["fixed"] == 1


def test_the_values_that_are_shown_include_the_wrong_one(slippery):
    (bug,) = slippery("diff", "list", "--json", "--matching", "isinf").jsonl
    assert re.search(r"isinf +\[…, False, .*True ✗", slippery("diff", "show", bug["id"]).stdout)


def test_the_list_has_a_row_for_each_root_cause_and_counts_what_it_hides(slippery):
    each = slippery("diff", "list", "--json").jsonl
    minor = [bug["id"] for bug in each if bug["severity"] == "low"]
    folded = slippery("diff", "list")
    assert minor and not any(bug in folded.stdout for bug in minor)
    assert len(re.findall(r"slippery\.a(?:rc)?cos \+1 +out ", folded.stdout)) == 1
    assert f"Not shown: 1 alike, {len(minor)} minor" in folded.stderr
    unfolded = slippery("diff", "list", "--each").stdout
    assert all(bug["id"] in unfolded for bug in each)

    everything = slippery("diff", "list", "--all", "--json").jsonl
    low = slippery("diff", "list", "--severity", "low")
    assert minor[0] in low.stdout
    assert f"{len(everything) - len(minor)} filtered out" in low.stderr


def test_the_browser_unfolds_and_finds_what_is_folded_away(slippery):
    with Terminal(slippery, "diff", "browse") as terminal:
        assert "not shown: 1 alike" in terminal.text and "log1p" not in terminal.text
        terminal.press("/", "log1p", "Enter")
        terminal.wait_for("slippery.log1p")
        terminal.press("Esc", "a")
        terminal.wait_for("slippery.acos")
        assert "not shown" not in terminal.text
        assert terminal.finish("q") == 0


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("forms: {odd: {about: oddly}}", "needs `run`"),
        ("forms: {odd: {run: return 1, each: row}}", "each is array"),
        ("forms: {odd: {run: return 1, order: 4}}", "order is 1, 2 or 3"),
        ("forms: {odd: {run: return $plian}}", "plian"),
        ("links: {odd: [1]}", "libraries.yaml:1"),
    ],
)
def test_a_bad_form_names_its_cause(tenon, entry, message):
    add_library(tenon, "slippery", SLIPPERY, entry)
    assert message in tenon("diff", "mine", "--libs", "slippery", expect=2).stderr


BENT = '''
import torch

class Squares(torch.autograd.Function):
    """Right in reverse mode, and wrong in forward mode."""

    generate_vmap_rule = True

    @staticmethod
    def forward(x):
        return x * x

    @staticmethod
    def setup_context(context, inputs, output):
        context.save_for_backward(*inputs)
        context.save_for_forward(*inputs)

    @staticmethod
    def backward(context, gradient):
        return 2 * context.saved_tensors[0] * gradient

    @staticmethod
    def jvp(context, tangent):
        return 3 * context.saved_tensors[0] * tangent

def frobnicate(x):
    return Squares.apply(x)

def twiddle(x):
    return x.sin() * x.sum()
'''


def test_a_derivative_is_held_to_the_slope_and_what_builds_on_it_is_not_blamed(tenon):
    add_library(tenon, "bent", BENT, "like: torch, namespaces: [bent], compile: call")
    tenon("diff", "fuzz", "--libs", "bent", "--no-compilers", *FIXED)
    (bug,) = bugs_of(tenon)
    assert (bug["api"], bug["mode"], bug["expected_source"]) == ("bent.frobnicate", "jvp", "slope")
    assert float(bug["got"]) == pytest.approx(1.5 * float(bug["expected"]))


FUSING = '''
import numpy as np

compiling = False

class Doubled(np.ndarray):
    """What the compiler knows to have been doubled, however long ago."""

def _double(x):
    return (2 * x).view(Doubled) if compiling else 2 * x

def _compile(f):
    def compiled(*arrays):
        global compiling
        compiling = True
        try:
            return f(*arrays)
        finally:
            compiling = False
    return compiled

def _fused(f):
    return lambda x: f(x) + isinstance(x, Doubled)

sin, cos, tanh, arctan, arcsinh = map(_fused, (np.sin, np.cos, np.tanh, np.arctan, np.arcsinh))
'''
COMPILER = """dtypes: [float32, float64],
  links: {double: fusing._double($), flip: "$[::-1]", add y: $ + y},
  forms: {fused: {mode: compiled, about: compiled, define: compiled = fusing._compile(call),
                  run: return compiled($parameters)}}"""


def test_a_chain_that_compiles_wrongly_shrinks_to_the_steps_that_matter(tenon, project):
    add_library(tenon, "fusing", FUSING, COMPILER)
    fuzz = ("diff", "fuzz", "--libs", "fusing", *FIXED, "--jsonl", "out")
    assert tenon(*fuzz, "--no-compilers", "--json").json["bugs"] == []
    assert "/chains/" not in (project / "out").read_text()

    tenon(*fuzz)
    chains = strict_json((project / "out").read_text().splitlines()[-1])
    assert (chains["key_text"], chains["iterations"] >= 5) == ("fusing-001/chains/2", True)
    bugs = bugs_of(tenon)
    assert bugs
    for bug in bugs:
        assert re.fullmatch(r"fusing\.\w+\(fusing\._double\(x\)\)", bug["call"])
        assert (bug["mode"], bug["api"]) == ("compiled", f"double > {bug['call'].split('(')[0]}")
    assert tenon("diff", "replay", "--json", expect=1).json["live"] == len(bugs)


def test_a_compiler_that_compiles_nothing_is_named(tenon):
    add_library(tenon, "fusing", FUSING + "def _compile(f): raise OSError('no cc')", COMPILER)
    done = tenon("diff", "fuzz", "--libs", "fusing", "--only", "^sin$", *FIXED)
    assert re.search("fusing compiled nothing: .*no cc", done.stderr)


@pytest.mark.parametrize(
    "library",
    ["jax", *(pytest.param(n, marks=pytest.mark.stress) for n in ("torch", "tensorflow"))],
)
def test_real_compilers_run_chains(tenon, library):
    fuzz = ("diff", "fuzz", "--libs", library, "--only", "^(negative|square)$", "--start-group", 3)
    summary = tenon(*fuzz, *FIXED, "--json", timeout=600).json
    assert (summary["groups"], summary["status"]["PASS"], summary["bugs"]) == (1, 1, [])
    assert summary["iterations"] >= 4


NEIGHBOURLY = '''
import numpy as np

def arctan(x):
    """One huge element sends the whole array down a path that is wrong for the others."""
    huge = np.abs(x) > 1e20
    return np.where(huge, np.arctan(x), x) if huge.any() else np.arctan(x)

def cbrt(x):
    """Its vector loop is wrong everywhere."""
    return np.cbrt(x) + (x.size >= 32)
'''


def test_a_value_that_is_wrong_only_among_others_keeps_its_array(tenon, write):
    write("neighbourly.py", NEIGHBOURLY)
    tenon("diff", "pair", "neighbourly.arctan", "numpy.arctan", "--cases-per-group", 40)
    (bug,) = [bug for bug in bugs_of(tenon) if bug["cause"] == "value"]
    values = [float(value) for value in bug["arguments"][0]["value"]]
    assert bug["input"].endswith(f"(among {len(values)})")
    assert max(map(abs, values)) > 1e20 >= abs(values[bug["index"]])
    assert tenon("diff", "replay", bug["id"], "--json", expect=1).json["live"] == 1


def test_a_function_that_is_right_only_in_short_arrays_is_no_namesake(tenon, write):
    write("neighbourly.py", NEIGHBOURLY)
    tenon("diff", "pair", "neighbourly.cbrt", "numpy.cbrt", "--like", "numpy", *FIXED)
    (bug,) = tenon("diff", "list", "--json", "--severity", "high").jsonl
    assert (bug["api"], bug["verdict"]) == ("neighbourly.cbrt", "defect")
    assert bug["input"].endswith("(64 times)")


def test_slowness_far_out_in_a_guessed_domain_is_no_hang(tenon):
    counting = "def count_to(x):\n    while x.size < 64 and x.max() > 1e9: pass\n    return x"
    add_library(tenon, "counting", counting)
    tenon("diff", "fuzz", "--libs", "counting", *FIXED, "--set", "diff.timeout=0.5")
    listed = tenon("diff", "list", "--all", "--json").jsonl
    assert [(one["verdict"], one["cause"]) for one in listed] == [("undecided", "hang")]


# It tells its version from the interpreter that imports it.
AGEING = """
import sys
import numpy as np

OLD = {old!r} in sys.prefix
__version__ = "1.0" if OLD else "2.0"

def expm1(x):
    return np.expm1(x) if OLD else np.exp(x) - 1

def log1p(x):
    return np.log(1 + x) if OLD else np.log1p(x)

def hypot(x, y):
    return np.sqrt(x * x + y * y)

def cbrt(x):
    assert OLD, "it is gone"
    return np.cbrt(x)
"""


def test_versions_lists_what_broke_and_what_was_mended(tenon):
    old, new = environment_python("jax"), environment_python("python")
    add_library(tenon, "ageing", AGEING.format(old=str(old.parent.parent)), "dtypes: [float32]")
    versions = ("diff", "versions", "ageing", old, "--lib-python", f"ageing={new}", *FIXED)
    summary = tenon(*versions, "--json").json
    lists = ("regressions", "mended", "changed", "lost")
    assert {name: [row["api"] for row in summary[name]] for name in lists} == {
        "regressions": ["ageing.expm1"],
        "mended": ["ageing.log1p"],
        "changed": [],
        "lost": ["ageing.cbrt"],
    }
    shared = {bug["library"] for bug in summary["bugs"] if bug["api"] == "ageing.hypot"}
    assert shared == {"ageing", "ageing-old"}
    assert " ageing-old:ageing.log1p " in tenon("diff", "list", "--each").stdout

    text = tenon(*versions, "--only", "^expm1$").stdout
    assert "ageing=2.0 ageing-old=1.0" in text
    assert f"regressions: 1\n  {summary['regressions'][0]['id']}  ageing.expm1(" in text
    assert "did you mean ageing" in tenon("diff", "versions", "aging", old, expect=2).stderr
