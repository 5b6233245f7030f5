"""Runs pytest on a test file that is only text, as if it lay at its path in the project."""

from __future__ import annotations

import ast
import contextlib
import importlib
import os
import sys
import tempfile
import types
from collections.abc import Generator
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any

import pytest
from _pytest.assertion.rewrite import rewrite_asserts
from _pytest.config import default_plugins

from . import Message, sources

for _plugin in default_plugins:
    with contextlib.suppress(ImportError):
        importlib.import_module(f"_pytest.{_plugin}")


def wrapper(hook: Any) -> Any:
    return pytest.hookimpl(hookwrapper=True)(hook)


def name_of(item: Any) -> str:
    """A test's name within its file."""
    return str(item.nodeid.partition("::")[2])


class TextModule(pytest.Module):  # type: ignore[misc]
    text = ""

    def _getobj(self) -> types.ModuleType:
        path, text = str(self.path), self.text.lstrip("\ufeff")
        sources.register(path, text)
        tree = ast.parse(text, path)
        if self.config.getoption("assertmode") == "rewrite":
            rewrite_asserts(tree, text.encode(), path, self.config)

        root, parts = self.path.parent, [self.path.stem]
        while (root / "__init__.py").is_file() and root != root.parent:
            root, parts = root.parent, [root.name, *parts]
        if self.config.getoption("importmode") == "prepend":
            sys.path.insert(0, str(root))
        module = types.ModuleType(".".join(parts))
        module.__file__ = path
        module.__loader__ = SourceFileLoader(module.__name__, path)  # as a real module has
        module.__package__ = ".".join(parts[:-1])
        sys.modules[module.__name__] = module
        exec(compile(tree, path, "exec", dont_inherit=True), module.__dict__)
        return module


class TextCollector:
    """A plugin that shows pytest one folder, with its conftest files and no test but ours."""

    def __init__(self, request: Message) -> None:
        self._text: str = request["text"]
        self._path = Path(request["test_file"])
        self.folder = next(folder for folder in self._path.parents if folder.is_dir())
        self._added = False

    def pytest_load_initial_conftests(self, early_config: Any) -> None:
        """Given a folder, pytest also loads `test*/conftest.py` in it, which is not above ours."""
        beside = next((path for path in self.folder.iterdir() if path.is_file()), None)
        if beside and self.folder != self._path.parent:
            early_config.known_args_namespace.file_or_dir = [os.path.relpath(beside)]

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        return None if collection_path in (self.folder, *self.folder.parents) else True

    @wrapper
    def pytest_make_collect_report(self, collector: Any) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if hasattr(pytest, "Directory"):
            ours = isinstance(collector, pytest.Directory) and collector.path == self.folder
        else:
            ours = isinstance(collector, pytest.Session)
        if ours and report.passed and not self._added:
            module = TextModule.from_parent(collector, path=self._path)
            module.text = self._text
            report.result[:] = [module]
            self._added = True


def make_temporary_folder() -> str:
    """Give this process a folder for temporary files that nothing else shares."""
    folder = tempfile.mkdtemp(prefix="tests-", dir=os.getcwd())
    os.environ["TMPDIR"] = tempfile.tempdir = folder
    return folder


def run_pytest(request: Message, plugin: object, *options: str) -> int:
    """Call make_temporary_folder first. Without "text", the project's own tests are run."""
    temporary = tempfile.gettempdir()
    arguments = [
        *request["options"],
        *("-o", "addopts="),
        *("-p", "no:randomly", "-W", "ignore::pytest.PytestAssertRewriteWarning"),
        *("--color=no", "--no-header", f"--basetemp={temporary}/pytest"),
        f"--rootdir={request['root']}",
        *options,
    ]
    # The setting of a plugin that is switched off is unknown, which --strict-config refuses.
    for owner, setting in (
        ("cacheprovider", f"cache_dir={temporary}/cache"),
        ("logging", "log_file="),
    ):
        if not any(word.endswith(f"no:{owner}") for word in request["options"]):
            arguments += ["-o", setting]
    if request["settings_file"]:
        arguments += ["-c", request["settings_file"]]
    else:
        arguments += ["-c", os.devnull, f"--confcutdir={request['root']}"]
    for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(name, None)
    sys.argv = ["pytest"]
    if not request["imports_in_scratch"] or "text" not in request:
        os.chdir(request["root"])
    plugins = [plugin]
    if "text" in request:
        collector = TextCollector(request)
        # pytest takes a "[" anywhere in a path for the start of a test's parameters.
        arguments.append(os.path.relpath(collector.folder))
        plugins.append(collector)
    return int(pytest.main(arguments, plugins=plugins))
