"""Has the user's own pytest read copies of a project's settings files."""

from __future__ import annotations

import contextlib
import io
import os
from pathlib import Path
from typing import Any

import pytest

from tenon_worker import Emit, Message


class _Spy:
    """A plugin that keeps pytest's configuration, and stops pytest once that has been read."""

    config: Any = None

    def pytest_addoption(self, pluginmanager: Any) -> None:
        self.config = pluginmanager.get_plugin("pytestconfig")

    def pytest_load_initial_conftests(self) -> None:
        raise SystemExit


def read(request: Message, emit: Emit) -> Message:
    """Takes ``files``, texts by name. Gives the one that counts and its values, or ``broken``."""
    here = Path.cwd()
    for name, text in request["files"].items():
        (here / name).write_text(text, encoding="utf-8")
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    spy, said = _Spy(), io.StringIO()
    try:
        with contextlib.redirect_stderr(said):
            pytest.main(["--color=no"], plugins=[spy])
    except SystemExit:
        pass
    except BaseException as error:
        said.write(str(error))

    # It may have stopped at a plugin or an option of the project's, with the settings read.
    if not hasattr(spy.config, "inipath"):
        complaint = said.getvalue().strip().rpartition("\n")[2].replace(f"{here}/", "")
        return {"broken": complaint.removeprefix("ERROR:").strip()}
    file = spy.config.inipath
    if not file or file.parent != here:
        return {}
    try:
        values = {key: spy.config.getini(key) for key in ("python_files", "testpaths", "addopts")}
        paths = [str(path).removeprefix(f"{here}/") for path in spy.config.getini("pythonpath")]
    except (TypeError, ValueError) as error:
        return {"broken": f"{file.name}: {str(error).removeprefix(f'{file}: ')}"}
    return {
        "file": file.name,
        "pythonpath": ["." if path == str(here) else path for path in paths],
        **values,
    }
