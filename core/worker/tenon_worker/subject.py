"""Imports the module under test, and keeps it for later requests (suite/run/subject.h)."""

from __future__ import annotations

import ast
import contextlib
import errno
import functools
import importlib
import importlib.machinery
import importlib.util
import os
import signal
import sys
import sysconfig
import tokenize
import traceback
import types
import warnings
from collections.abc import Iterator

from . import Emit, Message, own_imports
from .measure import CodeMap, Tracer


class Subject:
    def __init__(self, module: types.ModuleType, path: str, request: Message) -> None:
        self.module = module
        self.path = path
        self.focus: str | None = request.get("focus")
        self.imported_in_scratch = not request.get("cwd")
        self._project: str | None = request.get("settings_from")
        with tokenize.open(path) as file:
            self.source = file.read()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self.tree = ast.parse(self.source, path)

    @functools.cached_property
    def map(self) -> CodeMap:
        return CodeMap(self.path, self._project)


_current: Subject | None = None


def current() -> Subject:
    if _current is None:
        raise RuntimeError("no target has been loaded in this worker")
    return _current


def same_file(first: str | None, second: str | None) -> bool:
    return bool(first and second and os.path.realpath(first) == os.path.realpath(second))


def _find(name: str) -> tuple[list[str], str | None]:
    """The leading parts of a dotted name that are modules, and the file; nothing is imported."""
    parts = name.split(".")
    try:
        spec = importlib.util.find_spec(parts[0])
    except (ImportError, ValueError):
        spec = None
    count = 1
    while spec and spec.submodule_search_locations and count < len(parts):
        folders = list(spec.submodule_search_locations)
        inner = importlib.machinery.PathFinder.find_spec(parts[count], folders)
        if inner is None:
            break
        spec, count = inner, count + 1
    if spec is None:
        return [], None
    frozen_from = getattr(spec.loader_state, "filename", None)
    return parts[:count], spec.origin if spec.has_location else frozen_from


def _is_standard(name: str) -> bool:
    folder = sysconfig.get_path("stdlib")
    return (
        name in sys.builtin_module_names
        or name in getattr(sys, "stdlib_module_names", ())
        or importlib.machinery.PathFinder.find_spec(name, [folder]) is not None
    ) and name != "test"


def locate(request: Message, emit: Emit) -> Message:
    """What the interpreter makes of a name before the project is on its path."""
    top = request["module"].partition(".")[0]
    with own_imports():
        parts, path = _find(request["module"])
        return {
            "module": ".".join(parts),
            "file": path,
            "taken": top in sys.modules or _is_standard(top),
        }


def execute(name: str, path: str, *, keep: bool) -> types.ModuleType:
    loader = importlib.machinery.SourceFileLoader(name, path)
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert spec is not None
    module = importlib.util.module_from_spec(spec)
    if keep:
        sys.modules[name] = module
    loader.exec_module(module)
    return module


def _describe_failure(error: BaseException, request: Message) -> Message:
    places = [(f.filename, f.lineno) for f in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
    folders = tuple(os.path.join(folder, "") for folder in request["paths"])
    theirs = [p for p in places if same_file(p[0], request["file"]) or p[0].startswith(folders)]
    theirs = [p for p in theirs if "site-packages" not in p[0]] or theirs
    path, line = theirs[-1] if theirs else (request["file"], 0)
    return {
        "type": type(error).__name__,
        "message": str(error.msg if isinstance(error, SyntaxError) else error)[:400],
        "file": path,
        "line": line,
        "missing": error.name if isinstance(error, ModuleNotFoundError) else None,
        "read_only": isinstance(error, OSError) and error.errno in (errno.EROFS, errno.EACCES),
    }


def _look_up(module: types.ModuleType, focus: str | None) -> Message:
    """Where the thing that the user named is defined, or what they might have meant."""
    found: object = module
    parts = focus.split(".") if focus else []
    home: Message = {}
    for index, part in enumerate(parts):
        try:
            found = getattr(found, part)
        except Exception:
            return {"unknown": part, "names": [n for n in dir(found) if not n.startswith("__")]}
        rest = parts[index + 1 :]
        if isinstance(found, types.ModuleType):
            home = {"module": found.__name__, "focus": ".".join(rest) or None}
        elif not home.get("defined"):
            name, owner = getattr(found, "__qualname__", None), getattr(found, "__module__", None)
            if isinstance(name, str) and isinstance(owner, str) and "<" not in name:
                home = {"module": owner, "focus": ".".join([name, *rest]), "defined": True}
    moved = sys.modules.get(home.get("module", ""), module)
    if moved is module or (parts and not home.get("focus") and moved is not found):
        return {}
    return {"moved": {**home, "file": getattr(moved, "__file__", None)}}


def _definitions(body: list[ast.stmt]) -> Iterator[int]:
    for statement in body:
        yield from (node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
        if isinstance(statement, ast.ClassDef):
            yield from _definitions(statement.body)


def _measure_again(name: str, subject: Subject) -> list[tuple[int, int]]:
    """The arcs of a module that was imported before tracing began, from a throwaway fork.

    A second execution may stop early, at something that can be registered only once. The first
    one got to the end, so every unconditional statement counts.
    """
    arcs = [(line, line) for line in _definitions(subject.tree.body)]
    reading, writing = os.pipe()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        child = os.fork()
    if child == 0:
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(20)
            with own_imports():
                tracer = Tracer(subject.path)
            with contextlib.suppress(BaseException):
                execute(name, subject.path, keep=False)
            with open(writing, "w") as pipe:
                pipe.write(" ".join(f"{start} {end}" for start, end in tracer.take()))
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading) as pipe:
        numbers = [int(word) for word in pipe.read().split()]
    os.waitpid(child, 0)
    return arcs + list(zip(numbers[::2], numbers[1::2]))


def _depends_on_hashes(node: ast.AST) -> bool:
    called = getattr(node.func, "id", None) if isinstance(node, ast.Call) else None
    return isinstance(node, (ast.Set, ast.SetComp)) or called in ("set", "frozenset", "hash")


def _project_files(root: str) -> list[str]:
    modules = (m for m in list(sys.modules.values()) if type(m) is types.ModuleType)
    paths = {str(vars(module).get("__file__")) for module in modules}
    folder = os.path.join(root, "")
    return sorted(
        p for p in paths if p.startswith(folder) and p.endswith(".py") and "-packages/" not in p
    )


def load(request: Message, emit: Emit) -> Message:
    global _current
    name, path = request["module"], request["file"]
    if request["by_path"]:
        sys.path.extend(request["paths"])
    else:
        sys.path[:0] = request["paths"]
    importlib.invalidate_caches()
    sys.argv = [path or name]
    here = os.getcwd()
    imported = name in sys.modules
    with own_imports():
        tracer = Tracer(path) if request["measure"] and path and not imported else None
    try:
        os.chdir(request["cwd"] or here)
        if request["by_path"]:
            module = execute(name, path, keep=True)
        else:
            module = importlib.import_module(name)
        if request.get("whole_package"):
            importlib.import_module(f"{__package__}.flows.package").import_modules(module)
    except BaseException as error:
        return {"failure": _describe_failure(error, request)}
    finally:
        arcs = tracer.take() if tracer else []
        if tracer:
            tracer.stop()
        os.chdir(here)

    loaded = getattr(module, "__file__", None)
    parent, _, last = name.rpartition(".")
    facts = {
        "file": loaded,
        "name_reused": bool(parent) and getattr(sys.modules.get(parent), last, None) is not module,
        "module_count": len(sys.modules),
        **_look_up(module, request["focus"]),
    }
    if not same_file(loaded, path):
        return facts
    _current = subject = Subject(module, str(loaded), request)
    if not request["measure"]:
        return facts
    if imported:
        arcs = _measure_again(name, subject)
    with own_imports():
        importlib.import_module(f"{__package__}.runner")  # so that no fork pays for pytest
        return {
            **facts,
            "source": subject.source,
            "project_files": _project_files(request["root"]),
            "uses_hashes": any(map(_depends_on_hashes, ast.walk(subject.tree))),
            "map": subject.map.describe(subject.tree),
            "coverage": subject.map.covered(arcs, whole_run=True),
        }
