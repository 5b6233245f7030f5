"""`tenon env` and `tenon doctor`. A scripted installer stands in for micromamba."""

import os
import shutil
import subprocess

import pytest
from contained import environment_python
from processes import wait_until


@pytest.fixture
def installer(tenon, tmp_path):
    """Gives tenon an empty folder of environments, and a PATH whose micromamba runs a script."""
    tools = tmp_path / "tools"
    tools.mkdir()
    for name in ("mkdir", "ln", "sleep", "touch"):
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


def test_the_projects_environment_is_preferred_and_left_as_it_is(tenon, project):
    venv = project / ".venv"
    subprocess.run([environment_python("python"), "-m", "venv", "--without-pip", venv], check=True)
    before = sorted(venv.rglob("*"))
    found = checks(tenon, expect=3)
    assert str(venv) in found["python"]["detail"]
    assert "pip install pytest coverage" in found["packages"]["remedy"]
    assert sorted(venv.rglob("*")) == before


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
@pytest.mark.parametrize("kind", ["conda", "pip"])
def test_the_real_installers_give_a_working_environment(tenon, tmp_path, kind):
    env = {**os.environ, "TENON_ENV_DIR": tmp_path / "envs"}
    tenon("env", "create", "python", "--installer", kind, env=env, timeout=1800)
    assert checks(tenon, env=env)["packages"]["status"] == "ok"
