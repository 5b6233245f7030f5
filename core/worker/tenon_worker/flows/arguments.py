"""Arguments for a public callable, from its types and from how others call it."""

from __future__ import annotations

import ast
import contextlib
import functools
import inspect
import re
from collections.abc import Iterator
from typing import Any

from . import package, sources

MOST_DEPTH = 2
BY_TYPE = (
    (r"Callable", "lambda step: 1 / (step + 1)"),
    (r"(list|sequence|iterable|collection)\[float", "[1.5, -0.25, 3.0, 2.0]"),
    (r"(list|sequence|iterable|collection)\[int", "[2, 4, 3]"),
    (r"(list|sequence|iterable|collection)\[str", '["ash", "birch", "cedar"]'),
    (r"float", "0.5"),
    (r"bool", "True"),
    (r"str", '"ash birch"'),
    (r"bytes", 'b"ash birch"'),
    (r"ndarray|NDArray", "np.array([[1.5, -0.25], [3.0, 2.0], [0.5, 4.0]])"),
    (r"Tensor", "torch.tensor([[1.5, -0.25], [3.0, 2.0], [0.5, 4.0]])"),
)


class Usage:
    """What the package's own code and its examples pass, by callable and parameter."""

    def __init__(self, trees: list[ast.AST]) -> None:
        self.literals: dict[tuple[str, str], str] = {}
        self.makers: dict[tuple[str, str], list[str]] = {}
        for tree in trees:
            made: dict[str, str | None] = {}
            for node in ast.walk(tree):
                if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
                    made[node.targets[0].id] = sources.called_name(node.value)
                elif isinstance(node, ast.Call) and sources.called_name(node) in package.public():
                    self.read_call(node, made)

    def read_call(self, call: ast.Call, made: dict[str, str | None]) -> None:
        name = str(sources.called_name(call))
        with contextlib.suppress(ValueError, TypeError):
            names = (each.name for each in package.parameters(package.public()[name][1]))
            given = [*zip(names, call.args), *((str(k.arg), k.value) for k in call.keywords)]
            for parameter, value in given:
                maker = sources.called_name(value) or made.get(getattr(value, "id", ""))
                if maker in package.public():
                    self.makers.setdefault((name, parameter), []).append(str(maker))
                with contextlib.suppress(ValueError, TypeError):
                    ast.literal_eval(value)
                    self.literals.setdefault((name, parameter), ast.unparse(value))


def _annotation(annotation: Any) -> str:
    if annotation is inspect.Parameter.empty:
        return ""
    text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    return re.sub(r"\w+\.|Optional\[|Union\[|ForwardRef\(|['\"]", "", text)


@functools.cache
def _returning(kind: str) -> list[str]:
    names = []
    for name, (_, thing) in package.public().items():
        with contextlib.suppress(ValueError, TypeError):
            if isinstance(thing, type):
                makes = any(base.__name__ == kind for base in thing.__mro__)
            else:
                makes = _annotation(inspect.signature(thing).return_annotation) == kind
            names += [name] * (makes and not inspect.isabstract(thing))
    return names


def makers(usage: Usage, name: str, parameter: inspect.Parameter) -> list[str]:
    """The public callables that give what this parameter takes."""
    kind = re.match(r"\w*", _annotation(parameter.annotation))[0]  # type: ignore[index]
    typed = _returning(kind) if kind in package.public() else []
    found = dict.fromkeys([*usage.makers.get((name, parameter.name), ()), *typed])
    return [maker for maker in found if maker != name]


def _by_type(parameter: inspect.Parameter, size: int) -> str | None:
    text = _annotation(parameter.annotation)
    if not text or re.match(r"int\b", text):
        return str(size)
    return next((value for kind, value in BY_TYPE if re.match(kind, text, re.IGNORECASE)), None)


def call(
    usage: Usage, name: str, given: dict[str, str], size: int, *, as_shown: bool, depth: int = 0
) -> str:
    """With `given`, and a value for each other required parameter. Raises ValueError if none."""
    texts, by_position = [], True
    for parameter in package.parameters(package.public()[name][1]):
        value = given.get(parameter.name)
        if not value and parameter.default is parameter.empty:
            shown = usage.literals.get((name, parameter.name))
            made = makers(usage, name, parameter) if depth < MOST_DEPTH and not shown else []
            if made:
                value = call(usage, made[0], {}, size, as_shown=as_shown, depth=depth + 1)
            elif not (value := (as_shown and shown) or _by_type(parameter, size) or shown):
                raise ValueError(parameter.name)
        by_position &= parameter.default is parameter.empty
        by_position &= parameter.kind != parameter.KEYWORD_ONLY
        if value:
            texts.append(value if by_position else f"{parameter.name}={value}")
    return f"{name}({', '.join(texts)})"


def options(thing: Any) -> Iterator[tuple[str, str]]:
    """For each option, a value that turns on what its default leaves off."""
    for parameter in package.parameters(thing):
        default, text = parameter.default, _annotation(parameter.annotation)
        if isinstance(default, bool) or (default is None and text.startswith("bool")):
            yield parameter.name, str(not default)
        elif type(default) in (int, float) and default == 0:
            yield parameter.name, "2" if text.startswith("int") else "0.1"
        elif isinstance(default, str):
            choices = re.findall(r"'(\w+)'", str(parameter.annotation))
            yield from ((parameter.name, f'"{c}"') for c in choices if c != default)


def chains(usage: Usage, name: str) -> Iterator[sources.Snippet]:
    """Calls of `name` on what another module makes for it."""
    thing = package.public()[name][1]
    for parameter in package.parameters(thing):
        others = [
            maker
            for maker in makers(usage, name, parameter)
            if package.public()[maker][1].__module__ != thing.__module__
        ]
        for maker in others[:2]:
            with contextlib.suppress(ValueError, TypeError):
                variable = parameter.name + "_" * (parameter.name in package.public())
                made = call(usage, maker, {}, 3, as_shown=True, depth=1)
                used = call(usage, name, {parameter.name: variable}, 2, as_shown=True)
                body = ast.parse(f"{variable} = {made}\n{used}").body
                seen = maker in usage.makers.get((name, parameter.name), ())
                origin = f"how {name} is called" if seen else f"the signature of {name}"
                yield sources.Snippet(origin, [(statement, "") for statement in body])
