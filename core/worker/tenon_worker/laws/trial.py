"""Tries one law on one case (core/check/attempt.c).

The outcome is held, broken, or inapplicable with a reason if the law had anything to say. A law is
broken only when neither chance, state nor ill-conditioning accounts for what was seen.
"""

from __future__ import annotations

import contextlib
import copy
import dataclasses
import functools
import itertools
import math
import re
import sys
from collections.abc import Iterator
from typing import Any, Callable

from .. import Message, subject
from . import book, calls, distributions, objects, pairs, readings, shapes, slips, stated, values  # noqa: F401
from .book import Inapplicable, mechanic
from .plain import reworded
from .scene import Scene

MAX_WAYS = 10
NOTES = ("quote", "site", "line", "doubt", "cause", "blames")  # that a mechanic may give


@dataclasses.dataclass
class Run:
    names: dict[str, Any]
    error: Exception | None = None

    @property
    def compared(self) -> bool:
        """The law's own assertion failed, and not the code under test."""
        return isinstance(self.error, AssertionError) and not slips.passes_target(self.error)


def _ways(scene: Scene) -> Iterator[None]:
    """Sets the scene's varied arguments and holes to each way of applying the law."""
    law = scene.law
    groups: list[list[Message]] = [[]]
    if "each" in law or "all" in law:
        chosen = []
        for part in scene.call.arguments:
            scene.varied = [part]
            chosen += [part] * _is_true(scene, law.get("each") or law["all"])
        groups = [[part] for part in chosen] if "each" in law else [chosen] * bool(chosen)
    for scene.varied in groups:
        scene.holes = stated.twin_holes(scene) if "stated" in law else {}
        for name, template in (law.get("let") or {}).items():
            _bind(scene, name, scene.ask(template))
        over = law.get("over") or {}
        lists = [items if isinstance(items, list) else scene.ask(items) for items in over.values()]
        fixed = scene.holes
        for row in itertools.product(*lists):
            scene.holes = dict(fixed)
            for name, value in zip(over, row):
                _bind(scene, name, value)
            yield


def _bind(scene: Scene, name: str, value: Any) -> None:
    scene.holes.update(value if isinstance(value, dict) else {name: value})


def _is_true(scene: Scene, condition: Any, names: Any = None, otherwise: bool = False) -> bool:
    try:
        return bool(scene.ask(condition, names))
    except Exception:
        return otherwise


def _code(scene: Scene) -> tuple[str, str]:
    prepare, check = (scene.expand(str(scene.law.get(k, ""))).strip() for k in ("prepare", "check"))
    if "place" in scene.law:
        written = re.sub(
            r"\$(\w+)(\{[^{}]*\})?", "_", f"{scene.law.get('prepare', '')}\n{scene.law['check']}"
        )
        prepare = f"{scene.own_names(written)}\n{prepare}".strip()
    return prepare, check


def _run(
    scene: Scene, seed: int = 0, change: Callable[[Any], Any] | None = None, late: str = ""
) -> Run:
    """`change` is made to the arguments; or with `late`, to that variable of `prepare`."""
    prepare, check = _code(scene)
    names = scene.fresh(seed)
    for name in scene.hoisted if change and not late else ():
        names[name] = change and change(names[name])
    try:
        scene.run(prepare, names)
    except NotImplementedError:
        raise Inapplicable from None
    except Exception as error:
        raise Inapplicable(f"it cannot be set up: {slips.message(error)}") from None
    if change and late:
        names[late] = change(names[late])
    for reason, condition in (scene.law.get("given") or {}).items():
        if not _is_true(scene, condition, names):
            raise Inapplicable(reason if reason[0] != "_" else "")
    try:
        scene.run(check, names)
    except Exception as error:
        return Run(names, error)
    return Run(names)


def _check_error(scene: Scene, run: Run) -> None:
    """Raises unless an error, in place of a comparison, breaks this law."""
    error, policy = run.error, scene.law.get("raising")
    assert error
    if isinstance(error, (NotImplementedError, ImportError, MemoryError)):
        raise Inapplicable
    if "place" in scene.law and not slips.passes_target(error):
        raise Inapplicable(f"the law itself raises {slips.message(error)}")
    if policy != "breaks" and (
        policy == "excuses" or slips.is_deliberate(error) or not slips.passes_target(error)
    ):
        raise Inapplicable(f"it refuses: {slips.message(error)}")


def _breaks_again(scene: Scene, run: Run, **how: Any) -> Run | None:
    with contextlib.suppress(Inapplicable):
        again = _run(scene, **how)
        if type(again.error) is type(run.error):
            return again
    return None


def _moved(run: Run, again: Run, name: str) -> float:
    return values.gap(again.names[name], run.names[name]) if name in run.names else 0.0


def _gap(run: Run) -> float:
    both = "got" in run.names and "expected" in run.names
    return values.gap(run.names["got"], run.names["expected"]) if both else math.inf


def _check_excuses(scene: Scene, run: Run) -> None:
    """Raises if something other than a fault accounts for a broken run."""
    law = scene.law
    for reason, condition in (law.get("unless") or {}).items():
        if _is_true(scene, condition, {**run.names, "error": run.error}, True):
            raise Inapplicable(reason if reason[0] != "_" else "")
    if "expect" in law or scene.error:
        return
    if not law.get("impure") and "$call" in scene.wording and (why := calls.unsteadiness(scene)):
        raise Inapplicable(why)
    for seed in (1, 2):
        again = _breaks_again(scene, run, seed=seed)
        if not again or not law.get("chance") and _moved(run, again, "expected") > 1e-9:
            raise Inapplicable("it depends on chance")
    by = float(law.get("nudge", 1e-12))
    for seed in (1, 2) if by and run.compared and not law.get("chance") else ():
        again = _breaks_again(scene, run, change=functools.partial(values.nudged, by=by, seed=seed))
        if not again or _moved(run, again, "expected") > min(_gap(run), 1) / 10:
            raise Inapplicable("the case is ill-conditioned")


@mechanic
def sensitive_to(scene: Scene, variable: str) -> bool:
    """Whether rounding in one of `prepare`'s variables could move `got` that far."""
    run = _run(scene)
    agains = (
        _run(scene, 0, functools.partial(values.nudged, by=1e-13, seed=seed), variable)
        for seed in (1, 2)
    )
    return any(_moved(run, again, "got") > min(_gap(run), 1) / 20 for again in agains)


@mechanic
def holds_when(scene: Scene, how: str) -> bool:
    """Whether the law holds once the arguments' floats are "tamed" or "shifted" (values.py)."""
    changed = any(
        values.is_float(v) or type(v) in (list, tuple) for v in map(scene.names.get, scene.hoisted)
    )
    places = itertools.count()

    def change(value: Any) -> Any:
        return values.tamed(value, next(places)) if how == "tamed" else values.shifted(value)

    return changed and not _breaks_again(scene, _run(scene), change=change)


def _is_about_nothing(scene: Scene, shown: Any) -> bool:
    """An empty value, or an object that could hold something and has been given nothing."""
    maker = scene.maker
    is_bare = maker and maker.facts["parameters"] and not maker.arguments and not scene.history
    is_empty = type(shown) in (list, tuple, dict, set, str) and not shown
    if "state_dict" in scene.wording and scene.receiver:
        with contextlib.suppress(Exception):
            is_empty |= not scene.value(f"{scene.receiver}.state_dict()")
    return is_empty or bool(is_bare and not scene.call.arguments)


def _is_telling(scene: Scene, run: Run) -> bool:
    """A law that holds of zeros, or of one number, says little."""
    shown = run.names.get("expected", run.names.get("got"))
    numbers = values.numbers_in(shown)
    given = [values.numbers_in(scene.names[name]) for name in scene.hoisted]
    if not run.error and any(len(each) > 1 and len(set(each)) == 1 for each in given):
        return False
    built_in_held = not run.error and "place" not in scene.law
    if built_in_held and (_is_about_nothing(scene, shown) or run.names.get("expected", 0) is None):
        return False
    return (not numbers or any(n not in (0, 1) for n in numbers)) and not calls.loose(scene)


def _shown(scene: Scene, run: Run) -> tuple[str, str]:
    names, label = run.names, scene.expand(scene.law.get("shows", ""))
    expected = scene.holes.get("expected") or scene.law.get("expect") or ""
    if "got" in names and "expected" in names and run.compared:
        texts = values.contrast(names["got"], names["expected"])
    else:
        if not expected:
            expected = values.brief(names["expected"]) if "expected" in names else "no error"
        got = values.brief(names.get("got")) if run.compared else slips.message(run.error)
        texts, label = (got, str(expected)), ""
    return (f"{label} == {texts[0]}", f"{label} == {texts[1]}") if label else texts


def _describe(scene: Scene, run: Run) -> Message:
    following = "\n".join(filter(None, _code(scene)))
    following = reworded(following, run.names, held=not run.error, stated="stated" in scene.law)
    code = f"{scene.setup(following)}\n{following}".strip()
    code = stated.as_written(scene, following) or code
    seeded = "rand" in code or "sample" in code or "torch" in sys.modules
    return {"code": code, "seeded": seeded, "telling": _is_telling(scene, run)}


def _broken(scene: Scene, run: Run) -> Message:
    law = scene.law
    got, expected = _shown(scene, run)
    found = {
        "outcome": "broken",
        "raised": type(run.error).__name__,
        "claim": scene.expand(law.get("claim") or f"{law.get('about', law.get('name'))}: not here"),
        "input": scene.inlined(scene.expand(law.get("input", "$call")).lstrip("; ")),
        "got": got,
        "expected": expected,
        "parameter": scene.varied[0]["parameter"] if scene.varied else None,
        **_describe(scene, run),
        **{key: scene.holes[key] for key in NOTES if scene.holes.get(key)},
    }
    if not run.compared and slips.passes_target(run.error):
        found = {**slips.place(run.error), **found}
    elif not run.compared:  # the target gave an object, which fails later for a cause of its own
        found.setdefault(
            "site", f"{slips.message(run.error)} after {subject.current().module.__name__}"
        )
    if "cause" in law:
        found["cause"] = law["cause"]
    if "blames" in law:
        found["blames"] = scene.ask(law["blames"], run.names)
    for reason, condition in (law.get("doubt") or {}).items():
        if "doubt" not in found and _is_true(
            scene, condition, {**run.names, "error": run.error}, True
        ):
            found["doubt"] = reason
    private = re.search(r"""(\.|setattr\(\w+, ")_[a-zA-Z]""", found["input"])
    is_about_it = scene.call.leaf.startswith("_") and "use" not in law.get("on", "")
    if private and "place" not in law and not is_about_it:
        found.setdefault("doubt", "it takes a private name to show it")
    if "doubt" not in found and "place" not in law and calls.is_degenerate(scene, run.names):
        found["doubt"] = "an argument may be one that it is not meant for"
    return found


def _try(scene: Scene) -> Message:
    run = _run(scene)
    if not run.error:
        gap = _gap(run)
        outcome = {"outcome": "held", "nearness": gap if gap < 1 else 0, **_describe(scene, run)}
    else:
        if not run.compared:
            _check_error(scene, run)
        _check_excuses(scene, run)
        outcome = _broken(scene, run)
    is_models_example = scene.law.get("by_model") and "example" in scene.law["stated"]
    return stated.weigh(scene, run.names, outcome) if is_models_example else outcome


def _judge(scene: Scene) -> Message:
    law = scene.law
    made = (scene.names.get(name) for name in scene.taken if name)
    ordinary = "example" in law.get("stated", ()) or all(map(values.is_ordinary, made))
    if not ordinary or not _is_true(scene, law.get("when", True)):
        raise Inapplicable
    called = scene.call.is_method and "use" not in law.get("on", "") and not scene.error
    if called and values.is_module(scene.value(scene.receiver)):  # training mixes rows, and draws
        scene.lines.append((None, f"{scene.receiver}.eval()"))
        scene.names = scene.fresh()
    found: Message = {"outcome": "inapplicable"}
    for _ in itertools.islice(_ways(scene), MAX_WAYS):
        try:
            outcome = _try(scene)
        except Inapplicable as why:
            found.update({"reason": str(why)} if str(why) else {})
            continue
        if outcome["outcome"] == "broken" and "doubt" not in outcome:
            return outcome
        if found["outcome"] == "inapplicable" or outcome["outcome"] == "broken" != found["outcome"]:
            found = outcome
    return found


def _applies(scene: Scene) -> bool:
    try:
        return _is_true(scene, scene.law.get("when", True)) and any(True for _ in _ways(scene))
    except Exception:
        return False


def screen(request: Message, ran: dict[str, Any]) -> list[bool]:
    """For each of the request's `claims`, whether its law has anything to say of the case."""
    scenes: dict[bool, Scene | None] = {}  # laws about `$self` see one more statement
    found = []
    for claim in request["claims"]:
        law = book.laws[claim["index"]]
        about_self = "$self" in book.wording(claim["index"])
        if about_self not in scenes:
            scenes[about_self] = None
            with contextlib.suppress(Exception):
                scenes[about_self] = Scene({**request, **claim}, ran, None)
        if scene := copy.copy(scenes[about_self]):
            scene.law, scene.partner = law, claim["partner"]
            scene.wording = book.wording(claim["index"])
            scene.holes, scene.varied, scene.lines = {}, [], list(scene.lines)
        found.append(bool(scene and _applies(scene)))
    return found


def judge(request: Message, ran: dict[str, Any], error: BaseException | None) -> Message:
    """`ran` has the variables of the case, which has just run, and `error` is what it raised."""
    law = book.laws[request["index"]]
    if law["problem"]:
        return {"outcome": "inapplicable", "reason": law["problem"].partition(": ")[2]}
    if not request["as_given"] and (error is None) == ("error" in law.get("on", "")):
        return {"outcome": "inapplicable"}
    try:
        return _judge(Scene(request, ran, error))
    except Inapplicable as why:
        return {"outcome": "inapplicable", "reason": str(why) or None}
    except Exception as problem:  # the target's objects can make any step raise
        return {
            "outcome": "inapplicable",
            "reason": f"it cannot be judged: {slips.message(problem)}",
        }
