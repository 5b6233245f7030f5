import textwrap

import pytest
from contained import environment_python, run_contained
from program import Tenon


@pytest.fixture
def project(tmp_path):
    """An empty project folder, which is tenon's working folder."""
    folder = tmp_path / "project"
    folder.mkdir()
    return folder


@pytest.fixture
def write(project):
    """write("pkg/mod.py", text) puts dedented text into the project and returns the path."""

    def write_file(name, text):
        path = project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write_file


@pytest.fixture
def tenon(project, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    return Tenon(project, home)


@pytest.fixture
def plain_pytest(project):
    """Runs the `pytest` command, contained, from the project's root. Returns the process."""

    def run(*args, environment="python", cwd=project, **where):
        python = environment_python(environment)
        argv = [python.parent / "pytest", "-q", "-p", "no:cacheprovider", *args]
        return run_contained(argv, python=python, cwd=cwd, **where)

    return run
