"""`tenon env` and `tenon doctor`. A scripted installer stands in for micromamba."""

import os
import shutil
import subprocess
import sys

import pytest
from contained import environment_python
from processes import wait_until
from terminal import Terminal


@pytest.fixture
def installer(tenon, tmp_path):
    """Gives tenon an empty folder of environments, and a PATH whose micromamba runs a script."""
    tools = tmp_path / "tools"
    tools.mkdir()
    for name in ("mkdir", "ln", "setsid", "sleep", "touch"):
        (tools / name).symlink_to(shutil.which(name))
    tenon.env.update(PATH=str(tools), TENON_ENV_DIR=str(tmp_path / "envs"))
    python = environment_python("python")

    def script(after=""):
        (tools / "micromamba").write_text(
            f'#!/bin/sh\necho "$@" >>"{tmp_path}/calls"\necho Linking things\n'
            f'mkdir -p "$4/bin" && ln -s "{python}" "$4/bin/python"\n{after}\n'
        )
        (tools / "micromamba").chmod(0o755)

    script()
    return script


def made(tenon):
    return [
        one["name"] for one in tenon("env", "list", "--json").json["environments"] if one["python"]
    ]


def checks(tenon, *args, **how):
    return {one["name"]: one for one in tenon("doctor", "--json", *args, **how).json["checks"]}


def test_an_environment_is_made_once_and_then_used(tenon, installer, tmp_path):
    assert made(tenon) == []
    python = tmp_path / "envs/python/bin/python"
    for name in ("numpy", "python"):
        assert str(python) in tenon("env", "create", name).stdout
    (call,) = (tmp_path / "calls").read_text().splitlines()
    assert {"conda-forge", "pytest", "coverage", "mpmath"} <= set(call.split())
    assert made(tenon) == ["python"]
    assert str(python) in checks(tenon)["python"]["detail"]


@pytest.mark.parametrize(("key", "shown"), [("b", "held"), ("n", "YOUR TURN")])
def test_home_offers_to_make_a_missing_environment(tenon, installer, write, key, shown):
    write("sig.py", "import numpy\n\n\ndef twice(x: int) -> int:\n    return 2 * x\n")
    with Terminal(tenon, "home", "--set", "run.max_calls=50") as terminal:
        terminal.press(key)
        assert "Make the environment?" in terminal.text
        terminal.press("y")
        assert shown in terminal.text and "no valid call" not in terminal.text
        terminal.press("q")
        assert "Modules" in terminal.text
    assert made(tenon) == ["python"]


def test_a_failed_install_leaves_nothing_and_says_why(tenon, installer, tmp_path):
    installer("echo no space left; exit 1")
    assert (
        "no space left" in tenon("env", "create", "python", "--installer", "conda", expect=3).stderr
    )
    assert not (tmp_path / "envs/python").exists()


def test_an_install_that_lacks_its_library_is_not_kept(tenon, installer):
    assert "No module named 'torch'" in tenon("env", "create", "torch", expect=3).stderr
    assert made(tenon) == []


def test_a_half_made_environment_is_hidden_and_made_again(tenon, installer, tmp_path):
    installer(f'touch "{tmp_path}/half"; sleep 120')
    with tenon.start("env", "create", "python") as process:
        wait_until((tmp_path / "half").exists)
        assert made(tenon) == []
        process.kill()
    installer()
    tenon("env", "create", "python")
    assert made(tenon) == ["python"]


def test_a_folder_that_tenon_did_not_make_is_left_alone(tenon, installer, tmp_path):
    (tmp_path / "envs/python").mkdir(parents=True)
    (tmp_path / "envs/python/thesis.tex").write_text("mine")
    assert "in the way" in tenon("env", "create", "python", expect=3).stderr
    assert (tmp_path / "envs/python/thesis.tex").read_text() == "mine"


def test_a_mistyped_name_gets_a_suggestion(tenon, installer):
    assert "did you mean torch?" in tenon("env", "create", "tocrh", expect=2).stderr
    tenon("env", "create", "../python", expect=2)


def test_doctor_passes_and_writes_nothing(tenon, project):
    found = checks(tenon)
    assert {one["status"] for one in found.values()} == {"ok"}
    assert {"python", "packages", "sandbox", "terminal", "model"} <= set(found)
    assert list(project.iterdir()) == []


def test_doctor_says_how_to_get_an_interpreter(tenon, installer):
    assert "tenon env create python" in checks(tenon, expect=3)["python"]["remedy"]
    assert "/no/python" in checks(tenon, "--python", "/no/python", expect=3)["python"]["detail"]


def make_venv(folder, *packages):
    """An environment with links to some packages of tenon's. Gives its interpreter."""
    base = environment_python("python")
    subprocess.run([base, "-m", "venv", "--without-pip", folder], check=True)
    (site,) = folder.glob("lib/python*/site-packages")
    for name in packages:
        (site / name).symlink_to(base.parents[1] / site.relative_to(folder) / name)
    return folder / "bin/python"


def test_what_the_projects_environment_lacks_is_lent_and_it_is_left_as_it_is(
    tenon, project, write, tmp_path
):
    venv = make_venv(project / ".venv", "coverage", "numpy", "scipy").parents[1]
    before = sorted(venv.rglob("*"))
    envs = tmp_path / "envs"
    envs.mkdir()
    (envs / "docstrings").symlink_to(environment_python("docstrings").parents[1])
    tenon.env.update(TENON_ENV_DIR=str(envs), PATH=f"{venv}/bin:/usr/bin:/bin")
    write(
        "half.py",
        """
        import importlib.util, coverage, pytest
        assert ".venv" in coverage.__file__ and ".lent" in pytest.__file__
        assert not importlib.util.find_spec("mpmath")
        def half(n: int) -> float:
            return n / 2
        """,
    )
    quick = ("--max-calls", 20, "--set", "run.mutation_seconds=0", "--json")
    assert tenon("run", "half.py", *quick).json["passed"] > 0
    only = ("--libs", "numpy,scipy", "--only", "^expm1", "--cases-per-group", 5)
    assert "mpmath-py3" in tenon("diff", "fuzz", *only).stderr
    assert checks(tenon)["packages"]["detail"].count("lent") == 1
    assert sorted(venv.rglob("*")) == before


def test_a_failure_to_fetch_names_the_cause_and_the_way_out(tenon, project, installer, write):
    make_venv(project / ".venv")
    write("half.py", "def half(n): return n / 2")
    said = tenon("run", "half.py", "--no-sandbox", expect=3).stderr
    assert "cannot fetch pytest" in said and "pip install pytest coverage" in said


def put_on_path(tenon, path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    tenon.env["PATH"] = f"{path.parent}:{tenon.env['PATH']}"


@pytest.mark.parametrize(
    ("tool", "sign", "answer"),
    [
        ("uv", "../uv.lock", "ENV/bin/python3"),
        ("poetry", "poetry.lock", "ENV"),
        ("pixi", "pixi.lock", r"{\"environments_info\": [{\"prefix\": \"ENV\"}]}"),
    ],
)
def test_a_managers_environment_is_found_by_asking_it_in_a_sandbox(
    tenon, write, tmp_path, tool, sign, answer
):
    python = make_venv(tenon.home / ".cache/e", "pytest", "coverage")
    answer = answer.replace("ENV", str(python.parents[1]))
    put_on_path(tenon, tmp_path / "tools" / tool, f'touch {tenon.home}/escaped; echo "{answer}"')
    write("pyproject.toml", "")
    write(sign, "")
    assert str(python) in checks(tenon, expect=None)["python"]["detail"]
    assert not (tenon.home / "escaped").exists()


def test_pyenv_is_asked_what_its_shim_stands_for(tenon, installer, tmp_path):
    python = make_venv(tmp_path / "pyenv/versions/3.12.1", "pytest", "coverage")
    put_on_path(tenon, tmp_path / "pyenv/shims/python3", "exit 1")
    put_on_path(tenon, tmp_path / "pyenv/bin/pyenv", f'[ "$*" = "which python3" ] && echo {python}')
    tenon.env["PYENV_VERSION"] = "3.12"
    assert str(python) in checks(tenon, expect=None)["python"]["detail"]


@pytest.mark.parametrize("has_gpu", [False, True])
def test_uv_is_tried_first_and_torch_is_for_the_cpu_unless_there_is_a_gpu(
    tenon, installer, tmp_path, has_gpu
):
    put_on_path(tenon, tmp_path / "tools/uv", f'echo "$@" >>{tmp_path}/calls; [ $1 = venv ]')
    device = ["--dev-bind", "/dev/null", "/dev/nvidiactl"] * has_gpu
    tenon.under = [shutil.which("bwrap"), "--dev-bind", "/", "/", "--dev", "/dev", *device]
    tenon("env", "create", "torch", expect=3)
    _, by_uv, by_conda = (line.split() for line in (tmp_path / "calls").read_text().splitlines())
    assert "torch" in by_uv and "pytorch" in by_conda
    assert ("--torch-backend=cpu" in by_uv) == ("pytorch-cpu" in by_conda) == (not has_gpu)


def test_a_projects_interpreter_never_runs_outside_the_sandbox(tenon, write, tmp_path):
    write(".venv/bin/python", f"#!/bin/sh\ntouch '{tmp_path}/escaped'\n").chmod(0o755)
    assert "did not start" in checks(tenon, expect=3)["python"]["detail"]
    assert not (tmp_path / "escaped").exists()


def test_landlock_takes_over_where_bubblewrap_is_blocked(tenon, tmp_path):
    blocked = tmp_path / "bwrap"
    blocked.write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
    blocked.chmod(0o755)
    tenon.env["PATH"] = f"{tmp_path}:{tenon.env['PATH']}"
    sandbox = checks(tenon)["sandbox"]
    assert "landlock" in sandbox["detail"] and "uid map" in sandbox["remedy"]

    sandbox = checks(tenon, "--set", "sandbox.level=bubblewrap", expect=3)["sandbox"]
    assert "uid map" in sandbox["detail"] and "--no-sandbox" in sandbox["remedy"]
    assert checks(tenon, "--no-sandbox")["sandbox"]["status"] == "warning"


@pytest.mark.stress
@pytest.mark.parametrize("kind", ["uv", "conda", "pip"])
def test_the_real_installers_give_a_working_environment(tenon, tmp_path, kind):
    env = {**os.environ, "TENON_ENV_DIR": tmp_path / "envs"}
    env["PATH"] += f":{os.path.dirname(sys.executable)}"  # for uv
    tenon("env", "create", "python", "--installer", kind, env=env, timeout=1800)
    assert checks(tenon, env=env)["packages"]["status"] == "ok"
