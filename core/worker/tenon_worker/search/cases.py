"""Runs cases, and reports of each what it reached and how it ended (core/cases/run/case_pool.h)."""

from __future__ import annotations

import contextlib
import dis
import functools
import io
import logging
import os
import re
import shutil
import signal
import sys
import tempfile
import time
import types
import warnings
from typing import Any, Callable

from .. import Emit, Message, effects, mutants, sources, subject, variation
from ..compare.behaviour import Behaviour
from ..domains import grade
from ..laws import trial
from ..solver import path
from ..solver import trace as tracing
from . import probes, redirects, scope
from .watcher import Watcher

CASE = "<case>"
MANY_MODULES = 50  # a count, since the clock must not change the suite
RAISE = dis.opmap["RAISE_VARARGS"]
SEED = re.compile(r"(?:(?<=seed\()|(?<=_rng\()|(?<=Random\()|(?<=RandomState\())0(?=\))")
TRAITS = {
    "__call__": "+callable", "__next__": "+iterator", "__enter__": "+context",
    "__await__": "+awaitable", "__aiter__": "+stream", "__aenter__": "+async_context",
}  # fmt: skip
_type_names: dict[type, str] = {}
_baseline: list[tuple[int, Callable[[], Any], str | None, Any]] = []
_originals: dict[str, Any] = {}


class Abandoned(BaseException):
    """The case ran too long."""


def _alarm(number: int, frame: types.FrameType | None) -> None:
    while frame:
        if "importlib" in frame.f_code.co_filename:
            return  # half an import would spoil every later case; the timer repeats
        frame = frame.f_back
    raise Abandoned("slow")


@functools.cache
def _returns_a_value(code: types.CodeType) -> bool:
    steps = list(dis.get_instructions(code))
    return any(
        step.opname == "RETURN_CONST"
        and step.argval is not None
        or step.opname == "RETURN_VALUE"
        and (last.opname, last.argval) != ("LOAD_CONST", None)
        for last, step in zip(steps, steps[1:])
    )


def _type_of(value: Any) -> str:
    kind = type(value)
    if kind not in _type_names:
        names = [base.__name__ for base in kind.__mro__[:-1]]
        names += [trait for method, trait in TRAITS.items() if method in dir(kind)]
        _type_names[kind] = " ".join(names)
    if kind is types.GeneratorType and _returns_a_value(value.gi_code):
        return "generator +returns"  # as a mere iterator, it would lose its value
    if fixed := scope.recipe_for("fixed", value):
        with contextlib.suppress(Exception), probes.uncounted():
            if scope.view(fixed["when"], value):
                return f"{_type_names[kind]} fixed-by:{fixed['by']}"
    if kind in (list, tuple) and value:
        return f"{_type_names[kind]} of:{type(value[0]).__name__}"
    return _type_names[kind]


def _operand(value: Any, depth: int = 0) -> Any:
    kind = type(value)
    if kind in (int, float):
        return value if abs(value) < 1e9 else None
    if kind is str:
        return value[:200]
    if depth == 0 and isinstance(value, (list, tuple, dict, set, frozenset)):
        items = sorted(value, key=str) if isinstance(value, (set, frozenset)) else list(value)
        return [_operand(item, 1) for item in items[:12]]
    return {"dtype": str(value)} if kind.__name__.lower().endswith("dtype") else None


def _failure(error: BaseException) -> Message:
    """`origin` tells where a `raise` statement raised it; it is "" if none did."""
    line, through, origin, raised_at = 0, False, "", 0
    package = subject.current().module.__name__.partition(".")[0]
    trace = error.__traceback__
    while trace:
        frame, code = trace.tb_frame, trace.tb_frame.f_code
        own = code.co_filename == scope.settings["filename"]
        line = line or (trace.tb_lineno if code.co_filename == CASE else 0)
        through = through or own
        if code.co_name not in ("raise_from", "reraise"):
            near = str(frame.f_globals.get("__name__")).partition(".")[0] == package
            origin = "target" if own else "package" if near else ""
            stated = code.co_code[trace.tb_lasti] == RAISE or isinstance(error, SystemExit)
            origin = origin if stated else ""
            raised_at = trace.tb_lineno if origin == "target" else 0
        trace = trace.tb_next
    kind = next(
        base
        for base in type(error).__mro__
        if getattr(sys.modules.get(base.__module__), base.__name__, None) is base
    )
    message = ""
    with contextlib.suppress(Exception):
        message = str(error)[:400]
    where = {"line": line, "through": through, "origin": origin, "raised_at": raised_at}
    return {"type": kind.__name__, "module": kind.__module__, "message": message, **where}


class _Output(io.TextIOWrapper):
    """Has a binary side, as the stream that pytest gives a test does."""

    def __init__(self) -> None:
        self._bytes = io.BytesIO()
        super().__init__(self._bytes, encoding="utf-8", newline="", write_through=True)

    def text(self) -> str:
        """Empty if pytest could not read it either."""
        with contextlib.suppress(ValueError):
            return self._bytes.getvalue().decode()
        return ""


class _Formatting(logging.Handler):
    """Raises for a message that cannot be formatted, as pytest's handler does."""

    def emit(self, record: logging.LogRecord) -> None:
        record.getMessage()


def _reseeded(text: str, case: Message) -> str:
    """Each repetition of a test has other seeds, so that no random draw is taken for steady. A
    docstring's example may promise what its own seed gives."""
    own = "example" in case and text is case["text"]
    return text if own or not case.get("reseed") else SEED.sub(str(case.get("variation", 0)), text)


def _execute(case: Message, names: dict[str, Any], record: Message) -> None:
    output = _Output()
    watching = Behaviour if "compare" in case else Watcher if case.get("careful") else None
    watcher = watching(case, names, output.text) if watching else None
    if "traced" in case:
        tracing.begin()
    else:
        probes.switch(on="compare" not in case)
    code = scope.compiled(_reseeded(case["text"], case), filename=CASE)
    sources.register(CASE, case["text"])
    names.update(scope.values, _tenon_in=grade.check, _tenon_before=watcher and watcher.snapshot)
    if "traced" in case:  # its values are not of the plain types
        names["_tenon_in"] = lambda key, call, count, value: value
    grade.begin(case)
    streams, raised = (sys.stdout, sys.stderr), None
    sys.stdout, sys.stderr = output, _Output()
    try:
        if watcher:
            scope.seed(_reseeded(scope.settings["setup"], case))
            warnings.simplefilter("always")
            warnings.showwarning = watcher.warn  # type: ignore[assignment]
            watcher.start()
        probes.hits.clear()
        probes.operands.clear()
        try:
            exec(code, names)
        finally:
            sys.setprofile(None)
            record["hits"] = list(probes.hits)
            record["compared"] = [
                [goal, _operand(left), _operand(right)]
                for goal, (left, right) in probes.operands.items()
            ][:32]
    except (Abandoned, grade.Refused):
        raise
    except BaseException as error:
        record["error"] = _failure(error)
        grade.note_error(error)
        raised = error
        if watcher:
            watcher.error = error
        if watcher and "_tenon_before()" in "".join(
            case["text"].split("\n")[: record["error"]["line"]]
        ):
            record["error"]["line"] -= 1
    finally:
        sys.stdout, sys.stderr = streams
    if "traced" in case:
        record["path"] = path.report()
        return
    record.update(grade.report())
    record["types"] = {name: _type_of(names[name]) for name in case["binds"] if name in names}
    if "members" in case and "error" not in record:
        record["members"] = [name for name in dir(names[case["members"]]) if name[:2] != "__"]
    if "number" in case and "error" not in record:
        with contextlib.suppress(Exception):
            number = eval(case["number"], names)
            # Some libraries narrow a double silently, and a narrow answer would look wrong.
            if isinstance(number, float) and "64" in str(getattr(names["result"], "dtype", 64)):
                record["number"] = repr(float(number))
    if "law" in case and (case["law"]["as_given"] or not record.get("strays")):
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
            record["law"] = trial.judge(case["law"], names, raised)
    if "screen" in case and "error" not in record:
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
            record["applies"] = trial.screen(case["screen"], names)
    if watcher:
        record.update(watcher.report())
        warnings.simplefilter("ignore")


def _start() -> None:
    """Once in each process, since reading a library's state may start its threads."""
    redirects.enter(os.getcwd())
    signal.signal(signal.SIGALRM, _alarm)
    signal.signal(signal.SIGPROF, _alarm)
    warnings.simplefilter("ignore")
    logging.raiseExceptions = False
    logging.getLogger().addHandler(_Formatting())
    for statement in [*scope.settings["once"], scope.settings["setup"]]:
        with contextlib.suppress(Exception):
            exec(scope.compiled(statement), scope.values)
    for index, row in enumerate(scope.settings["state"]):
        with contextlib.suppress(Exception):
            get = eval(scope.compiled(f"lambda: ({row['get']}\n)", "eval"), scope.values)
            _baseline.append((index, get, row.get("set"), get()))
    module = vars(subject.current().module)
    _originals.update({name: module[name] for name in scope.settings["globals"]})


def _restore(folder: str, record: Message) -> None:
    """Does what the test file's fixture will, and tells if that is not enough."""
    for index, get, setter, original in _baseline:
        try:
            if get() == original:
                continue
            if setter:
                record.setdefault("restored", []).append(index)
                code = scope.compiled(setter.replace("$self", "saved"))
                exec(code, {**scope.values, "saved": original})
            record["spoiled"] |= get() != original
        except Exception:
            record["spoiled"] = True
    if not os.path.isdir(folder):  # a case may remove its home, which this is
        os.makedirs(folder)
    os.chdir(folder)
    for entry in os.scandir(folder):
        record["files"] = True
        if entry.is_dir(follow_symlinks=False):
            shutil.rmtree(entry.path, ignore_errors=True)
        else:
            os.unlink(entry.path)


_last_folder = ""


def _empty_folder(parent: str) -> str:
    """The last one, if it is still empty: thousands of folders take seconds to remove."""
    global _last_folder
    if (
        not _last_folder.startswith(parent)
        or not os.path.isdir(_last_folder)
        or os.listdir(_last_folder)
    ):
        _last_folder = tempfile.mkdtemp(dir=parent)
    return _last_folder


def _blame_imports(known: int, record: Message) -> None:
    """What a late import did or cost may be none of the case's doing: it gets a second try."""
    imported = [name for name in list(sys.modules)[known:] if isinstance(name, str)]
    if imported:
        record.update(imported=imported, spoiled=True)


def prepare(request: Message, emit: Emit) -> Message:
    """Runs in the process that the others are forked from. It computes nothing."""
    scope.prepare(request)
    return {}


def run(request: Message, emit: Emit) -> Message:
    """Emits one record a case, and stops after one that has spoiled the process."""
    if signal.getsignal(signal.SIGALRM) is not _alarm:
        _start()
    folder, module, seconds = os.getcwd(), vars(subject.current().module), request["seconds"]
    mutant = request.get("mutant")
    applied = mutants.applied(mutant["id"]) if mutant else contextlib.nullcontext()
    temporary, began = os.environ["TMPDIR"], time.monotonic()
    with applied, effects.watching(folder, temporary) as seen:
        for case in request["cases"]:
            if "within" in case and time.monotonic() - began > case["within"]:
                emit({"abandoned": "late"})
                continue
            record: Message = {"spoiled": False}
            case["under_mutant"] = bool(mutant)
            variation.apply(case.get("variation", 0))
            for name, value in _originals.items():
                module[name] = value.copy() if scope.settings["globals"][name] else value
            redirects.enter(folder)
            own = _empty_folder(temporary) if case.get("careful") and not mutant else None
            tempfile.tempdir = own or temporary
            known, started = len(sys.modules), time.process_time()
            try:
                try:
                    signal.setitimer(signal.ITIMER_PROF, seconds, 0.2)
                    signal.setitimer(signal.ITIMER_REAL, 3 * seconds, 0.2)
                    _execute(case, {}, record)
                finally:
                    if "compare" in case:
                        sys.settrace(None)
                    signal.setitimer(signal.ITIMER_PROF, 0)
                    signal.setitimer(signal.ITIMER_REAL, 0)
            except (Abandoned, grade.Refused) as reason:
                record["abandoned"] = str(reason)
            except Exception as error:
                record["abandoned"] = f"unusable: {error!r}"
            record["seconds"] = time.process_time() - started if len(sys.modules) == known else 0
            _restore(folder, record)
            if own and os.path.isdir(own) and os.listdir(own):
                record["litters"] = True
            if seen:
                record["effect"] = seen[0]
                seen.clear()
            if record["spoiled"] or "effect" in record or len(sys.modules) > known + MANY_MODULES:
                _blame_imports(known, record)
            emit(record)
            if record["spoiled"]:
                break
    return {}
