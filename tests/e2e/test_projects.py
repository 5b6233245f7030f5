"""Ordinary projects (fixtures/projects): tenon delivers a suite that plain pytest passes."""

import shutil
import subprocess
from pathlib import Path

import pytest
from contained import environment_python
from program import FIXTURES

BUDGET = ("--generator", "search", "--max-calls", 400, "--seed", 1)


def files_in(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {str(path): (folder / path).read_bytes() for path in paths if path.parts[0] != ".tenon"}


@pytest.fixture
def copy(project):
    return lambda shape: shutil.copytree(FIXTURES / "projects" / shape, project, dirs_exist_ok=True)


@pytest.fixture
def deliver(project, tenon, plain_pytest):
    """Runs tenon, then pytest. Gives the summary, with the suite as "text"."""

    def run(target, *flags, root=project, pytest_args=(), complete=True, **where):
        before = files_in(root)
        outcome = tenon("run", target, "--json", *BUDGET, *flags, cwd=root)
        result = outcome.json
        suite = Path(result["test_file"])
        result.update(text=suite.read_text(), progress=outcome.stderr)
        assert result["status"] == "passed" and result["passed"] > 0, result
        assert files_in(root) == {**before, str(suite.relative_to(root)): suite.read_bytes()}
        for kind in ("lines", "branches") if complete else ():
            assert result[kind]["covered"] == result[kind]["total"], result["text"]
        done = plain_pytest(*pytest_args, cwd=root, **where)
        assert done.returncode == 0, done.stdout + done.stderr + result["text"]
        assert f"{result['passed']} passed" in done.stdout
        return result

    return run


@pytest.mark.parametrize(
    ("shape", "target", "test_file", "present", "absent"),
    [
        ("src-layout", "src/shop/prices.py", "tests/test_prices.py", "shop.prices", "src.shop"),
        ("namespace", "acme/tools/text/__init__.py", "tests/test_text.py", "acme.tools.text", ""),
        ("loose-script", "limits.py", "tests/test_limits.py", "from limits import", ""),
        ("src-as-package", "src/core/steps.py", "tests/test_steps.py", "core.steps", "src.core"),
        ("pythonpath", "pkg/limits.py", "tests/test_limits.py", "from limits import", "sys.path"),
        ("hyphen", "speed-limits.py", "tests/test_speed_limits.py", "importlib", ""),
        ("standard-names", "types.py", "tests/test_types.py", "importlib", "from types import"),
        ("async", "fetcher.py", "tests/test_fetcher.py", "asyncio.run(", "mark.asyncio"),
        ("nested-dataclasses", "orders.py", "tests/test_orders.py", "Item(", "test_dataclass"),
        ("own-settings", "limits.py", "checks/limits_test.py", "clamp(", ""),
        ("latin-1", "menu.py", "tests/test_menu.py", "crème brûlée", ""),
        ("bom-crlf", "limits.py", "tests/test_limits.py", "clamp(", "\ufeff"),
        ("numpy", "signals.py", "tests/test_signals.py", "approx(", "test_hypot"),
        ("writes-files", "notes.py", "tests/test_notes.py", "tmp_path", ""),
        ("unannotated", "sorting.py", "tests/test_sorting.py", "assert ", "xfail"),
        ("enums", "lights.py", "tests/test_lights.py", "Light.AMBER", ""),
        ("package-folder", "limits", "tests/test_limits.py", "from limits import", ""),
    ],
    ids=lambda value: value if (FIXTURES / "projects" / (value or "-")).is_dir() else "",
)
def test_shape(copy, deliver, project, shape, target, test_file, present, absent):
    copy(shape)
    result = deliver(target)
    assert result["test_file"] == str(project / test_file)
    assert present in result["text"]
    assert not absent or absent not in result["text"]


def test_a_frozen_dataclass_gets_tests_and_mutants(copy, deliver):
    copy("frozen-dataclass")
    assert deliver("spans.py")["mutants"]["killed"] >= 3


def test_a_coverage_gate_does_not_fail_the_run(copy, deliver):
    copy("coverage-gate")
    deliver("limits.py", pytest_args=["--cov-fail-under=0"])


def test_a_call_that_never_returns_is_given_up_and_listed(copy, deliver, tenon):
    copy("endless-call")
    deliver("halves.py")
    assert "count_halves(0)" in tenon("report").stdout


def test_a_module_that_writes_when_imported_gets_tests_that_need_no_writable_project(copy, deliver):
    copy("writes-on-import")
    deliver("limits.py")


def test_paths_with_spaces_and_accents_and_a_project_that_moves(project, deliver, plain_pytest):
    root = project / "mes données [v2]"
    shutil.copytree(FIXTURES / "projects/loose-script", root / "vieux code")
    # With no argument, pytest itself refuses a folder that has brackets in its path.
    deliver("vieux code/limits.py", "--project-root", ".", root=root, pytest_args=["tests"])
    assert plain_pytest(cwd=root.rename(project / "elsewhere")).returncode == 0


def make_venv(project):
    """A .venv that borrows pytest and coverage. Gives its site-packages."""
    base = environment_python("python")
    subprocess.run([base, "-m", "venv", "--without-pip", project / ".venv"], check=True)
    site = next(project.glob(".venv/lib/python*/site-packages"))
    (site / "base.pth").write_text(str(next(base.parents[1].glob("lib/python3.*/site-packages"))))
    return site


def test_the_projects_own_environment_is_used(copy, deliver, project):
    copy("own-environment")
    site = make_venv(project)
    (site / "only_in_the_venv.py").write_text("LIMIT = 10\n")
    deliver("limits.py", env={"PYTHONPATH": site})


def test_the_working_copy_wins_over_an_installed_one(copy, deliver, project):
    copy("stale-copy")
    (make_venv(project) / "editable.pth").write_text(str(project / ".original"))
    result = deliver("limits.py", env={"PYTHONPATH": project / ".original"})
    assert result["source_file"] == str(project / "limits.py")


@pytest.mark.parametrize(
    ("target", "place", "advice"),
    [
        ("loops.py", ("loops.py:2:", "loops.py:3:"), "__main__"),
        ("asks.py", ("asks.py:2: the import waits for input",), "__main__"),
        ("exits.py", ("exits.py:3: the import exits",), "__main__"),
        ("lacks.py", ("lacks.py:1:",), "install"),
        ("typo.py", ("typo.py:2:",), "SyntaxError"),
    ],
)
def test_an_import_that_does_not_return_is_named_by_line(copy, tenon, target, place, advice):
    copy("bad-imports")
    timeout = 3 if target == "loops.py" else 30
    message = tenon("run", target, "--headless", "--timeout", timeout, expect=3).stderr
    assert any(text in message for text in place) and advice in message


def test_a_second_run_keeps_edits_and_extend_adds_only_what_is_missed(copy, deliver, write, tenon):
    copy("enums")
    suite = Path(deliver("lights.py")["test_file"])
    mine = "def test_mine():\n    assert len(Light) == 3\n"
    suite.write_text(suite.read_text().replace("def test_", f"{mine}\n\ndef test_", 1) + "# note\n")
    write(
        "tests/test_by_hand.py",
        """
        from lights import Light, after
        def test_cycle():
            assert [after(light).value for light in Light] == [3, 1, 2]
        """,
    )
    tenon("run", "lights.py", *BUDGET, "--extend", "--out", "extra_test.py", "--headless")
    extra = (suite.parents[1] / "extra_test.py").exists() and (
        suite.parents[1] / "extra_test.py"
    ).read_text()
    assert not extra or "after(" not in extra

    tenon("run", "lights.py", *BUDGET, "--headless")
    assert suite.read_text().count(mine) == 1 and "# note" in suite.read_text()


def test_a_package_in_testpaths_keeps_its_tests_in_their_folder(write, deliver, project):
    write("pytest.ini", "[pytest]\ntestpaths = pkg\n")
    write("pkg/__init__.py", "")
    write("pkg/tests/README", "")
    write("pkg/steps.py", "def after(n: int) -> int:\n    return n + 1\n")
    assert deliver("pkg/steps.py")["test_file"] == str(project / "pkg/tests/test_steps.py")


@pytest.mark.parametrize(
    ("name", "folder"), [("__init__.py", "tests/generated"), ("conftest.py", "tests_generated")]
)
def test_a_file_that_imports_the_target_too_early_is_avoided(copy, write, deliver, name, folder):
    copy("src-layout")
    write(f"tests/{name}", "from shop import prices\n")
    result = deliver("src/shop/prices.py", pytest_args=[folder])
    assert f"so the suite goes to {folder}/test_prices.py" in result["progress"]


def test_pytest_itself_reads_its_settings(write, deliver, project):
    write(
        "pyproject.toml",
        """
        [tool.pytest]
        ini_options.testpaths = ["docs", "spec/tests"]
        ini_options.python_files = "*_spec.py"
        "ini_options" . 'pythonpath' = "lib"
        ini_options.addopts = "-p no:cacheprovider -pno:logging --strict-config -x"
        """,
    )
    write("docs/index.md", "")
    write("lib/steps.py", "def after(n: int) -> int:\n    return n + 1\n")
    result = deliver("steps", "--set", "run.mutation_seconds=0")
    assert result["test_file"] == str(project / "spec/tests/steps_spec.py")


def test_settings_that_pytest_cannot_read_are_named(write, tenon):
    write("pytest.ini", "addopts = -x\n")
    write("steps.py", "")
    assert "pytest.ini:1: no section header" in tenon("run", "steps.py", expect=2).stderr
