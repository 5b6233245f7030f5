"""A case as a law sees it: statements that set the scene, and a call whose arguments have names."""

from __future__ import annotations

import ast
import builtins
import functools
import keyword
import re
import sys
import types
from typing import Any

from .. import Message, subject
from ..search import scope
from . import book, values
from .book import Inapplicable

FILE = "<law>"
HOLE = re.compile(r"\$([a-z_]+)(?:\{([^{}]*)\})?")
RESERVED = {"got", "expected", "twin", "total", "there", "whole", "error", "first", "drawn"}


@functools.lru_cache(4096)
def compiled(source: str, mode: str) -> types.CodeType:
    return scope.compiled(source.strip(), mode, FILE)


@functools.lru_cache(4096)
def _is_constant(text: str) -> bool:
    try:
        value = ast.literal_eval(text)
        hash(value)
    except (ValueError, SyntaxError, TypeError):
        return False
    return True


@functools.cache
def _source_of(callable_name: str) -> str:
    names, lines = [callable_name], subject.current().source.split("\n")
    for name in names:
        names += [n for n in book.callables.get(name, {}).get("callees", ()) if n not in names]
    spans = [book.callables[name] for name in names[:12] if name in book.callables]
    return "\n".join("\n".join(lines[s["line"] - 1 : s["last_line"]]) for s in spans)


def mentions(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<![\w.$]){re.escape(name)}\b(?!=[^=])", text))


class Call:
    """`parts[0]` is the receiver, or what is called."""

    def __init__(self, described: Message) -> None:
        self.form: str = described["form"]
        self.parts: list[Message] = [dict(part) for part in described["parts"]]
        self.name: str = described["callee"]
        self.is_method: bool = described["method"]
        self.facts: Message = book.callables.get(self.name, {"parameters": {}, "doc": ""})
        self.leaf = self.name.rpartition(".")[2]
        self.arguments = self.parts[1:]

    def argument(self, parameter: str) -> Message | None:
        return next((part for part in self.arguments if part["parameter"] == parameter), None)

    def text(self, changes: dict[int, str] | None = None) -> str:
        texts = {**{i: part["text"] for i, part in enumerate(self.parts)}, **(changes or {})}
        return re.sub("\1(\\d+)\1", lambda match: texts[int(match[1])], self.form)

    def listed_arguments(self) -> str:
        named = (f"{p['keyword']}=" * bool(p["keyword"]) + p["text"] for p in self.arguments)
        return ", ".join(named)

    def with_argument(self, parameter: str, source: str) -> str:
        part = self.argument(parameter)
        if part:
            return self.text({self.parts.index(part): source})
        if not self.form.endswith(")") or self.facts["parameters"][parameter]["kind"] not in (1, 3):
            raise Inapplicable
        return f"{self.text()[:-1]}{', ' * bool(self.arguments)}{parameter}={source})"


class Scene:
    def __init__(self, request: Message, ran: dict[str, Any], error: BaseException | None) -> None:
        self.law = book.laws[request["index"]]
        self.partner: str | None = request["partner"]
        self.error = error
        statements = request["statements"]
        self.result: Any = ran.get(statements[-1]["name"])
        self.taken = {statement["name"] for statement in statements}
        if self.taken & RESERVED:
            raise Inapplicable
        self.lines: list[tuple[str | None, str]] = []
        self.hoisted: dict[str, str] = {}
        self.history: list[str] = []  # what is done with the object after it is made
        self.maker: Call | None = None
        self.call = Call(statements[-1]["call"])
        self.receiver = self.call.parts[0]["text"] if self.call.is_method else ""
        for statement in statements[:-1]:
            self.add(statement)
        self.hoist(self.call)
        self.wording = book.wording(request["index"])
        if not self.receiver and "$self" in self.wording:
            self.receiver, self.maker = statements[-1]["name"], self.call
            self.lines.append((self.receiver, self.call.text()))
        self.holes: Message = {}
        self.varied: list[Message] = []
        self.names = self.fresh()

    def add(self, statement: Message) -> None:
        if "call" in statement:
            self.maker = Call(statement["call"])
            self.hoist(self.maker)
            self.lines.append((statement["name"], self.maker.text()))
            return
        self.lines.append((statement["name"], statement["text"]))
        if self.receiver and mentions(statement["text"], self.receiver):
            self.history.append(statement["text"])

    def hoist(self, call: Call) -> None:
        """A law uses an argument more than once, so each is made once and given a name."""
        for part in call.arguments:
            if part["text"].isidentifier() or _is_constant(part["text"]):
                continue
            if part["text"].startswith("lambda"):  # linters refuse to see it given a name
                continue
            name = part["parameter"] or "argument"
            while (
                name in self.taken
                or name in RESERVED
                or name in scope.settings["symbols"]
                or keyword.iskeyword(name)
                or hasattr(builtins, name)
                and name != "input"
            ):
                name += "_"
            self.taken.add(name)
            self.lines.append((name, part["text"]))
            self.hoisted[name], part["text"] = part["text"], name

    def setup(self, following: str | None = None) -> str:
        """With the code that follows, a value that nothing reads is given no name."""
        lines, later = [], following
        for name, text in reversed(self.lines):
            named = name and (later is None or mentions(later, name))
            lines.append(f"{name} = {text}" if named else text)
            later = later and f"{later}\n{text}"
        return "\n".join(reversed(lines))

    def fresh(self, seed: int = 0) -> dict[str, Any]:
        """The same objects each time; what is drawn after them depends on `seed`."""
        names: dict[str, Any] = {}
        self.seed(0)
        self.run(self.setup(), names)
        if seed:
            self.seed(seed)
        return names

    @staticmethod
    def seed(number: int) -> None:
        scope.seed(scope.settings["setup"].replace("seed(0)", f"seed({number})"))

    @staticmethod
    def run(source: str, names: dict[str, Any], mode: str = "exec") -> Any:
        code = compiled(source, mode)
        for name in scope.values.keys() - names.keys():
            names[name] = scope.values[name]
        return eval(code, names)

    def value(self, source: str, names: dict[str, Any] | None = None) -> Any:
        return self.run(source, self.names if names is None else names, "eval")

    def ask(self, template: Any, names: dict[str, Any] | None = None) -> Any:
        """A condition's value. It may use the mechanics, and `result`."""
        source = self.expand(str(template))
        asked = {"result": self.result, **(self.names if names is None else names)}
        for name in re.findall(r"(?<![\w.])(\w+)\(", str(template)):
            if name in book.mechanics:
                asked[name] = functools.partial(book.mechanics[name], self)
        if re.search(r"(?<![\w.$])result\b", str(template)) and "got" not in asked:
            asked["result"] = self.result
        return self.value(source, asked)

    def parameter_value(self, parameter: str, call: Call | None = None) -> Any:
        """What the callable gets for it: the argument, or else its default."""
        call = call or self.call
        part = call.argument(parameter)
        if part:
            return self.value(part["text"])
        return eval(call.facts["parameters"][parameter]["fallback"], vars(subject.current().module))

    def doc(self) -> str:
        """Of the callable; what calling an instance does is told by its class too."""
        owner = book.callables.get(self.call.name.rpartition(".")[0], {})
        shared = self.call.leaf in ("forward", "__call__", "call")
        return f"{self.call.facts['doc']}\n\n{owner.get('doc', '') if shared else ''}"

    def source(self) -> str:
        """Of the callable, and of those of the target's that it calls."""
        return _source_of(self.call.name)

    def tolerance(self) -> float:
        given = [self.names[name] for name in self.taken if name in self.names]
        if self.holes.get("doubled"):
            return 1e-6
        given += self.result if type(self.result) in (tuple, list) else [self.result]
        given += [p for value in given if values.is_module(value) for p in value.parameters()]
        single = any(values.dtype(value) == "float32" for value in given)
        usual = 1e-3 if single else 1e-6
        stated = self.law.get("stated", {}).get("value")
        sizes = map(abs, values.numbers_in(self.value(stated))) if stated else ()
        return float(min(usual, max(sizes, default=0) / 100 or usual))  # a small value counts too

    def varied_call(self, call: Call, expression: str) -> str:
        return call.text(
            {
                call.parts.index(part): self.expand(expression.replace("$x", part["text"]))
                for part in self.varied
            }
        )

    def fill(self, match: re.Match[str]) -> str:
        name, inner = match[1], match[2]
        if name == "call":
            return self.call.text() if inner is None else self.varied_call(self.call, inner)
        if name == "on":
            return self.call.text({0: self.expand(inner)})
        if name == "self" and self.receiver:
            return self.receiver
        if name == "new" and self.maker:
            return self.maker.text()
        if name == "x" and self.varied:
            return str(self.varied[0]["text"])
        if name == "parameter" and self.varied:
            *others, last = dict.fromkeys(str(part["parameter"]) for part in self.varied)
            return f"{', '.join(others)} and {last}" if others else last
        if name == "arguments":
            return self.call.listed_arguments()
        if name == "tolerance":
            return repr(float(self.law.get("tolerance", self.tolerance())))
        if name not in self.holes:
            raise Inapplicable
        return str(self.holes[name])

    def expand(self, template: str) -> str:
        """A hole of `over` may hold other holes, and stand within the braces of `$call`."""
        for name, source in self.holes.items():
            if isinstance(self.law.get("over", {}).get(name), list):
                template = re.sub(rf"\${name}\b", str(source).replace("\\", r"\\"), template)
        return HOLE.sub(self.fill, template) if "$" in template else template

    def own_names(self, code: str) -> str:
        """Statements that give a law of the project's the parameters and modules that it names."""
        lines = []
        stored = {n.id for n in ast.walk(ast.parse(code)) if isinstance(n, ast.Name)} - set(
            re.findall(r"(\w+)(?=(?:, \w+)* (?:=|in) )", code)
        )
        alias, module = scope.settings["alias"], vars(subject.current().module)
        for name in sorted(stored):
            part, spelled = self.call.argument(name), scope.settings["spellings"].get(name, name)
            if name in self.call.facts["parameters"]:
                default = self.call.facts["parameters"][name]["fallback"]
                text = (
                    part["text"] if part else f"{alias}.{default}" if default in module else default
                )
                lines += [f"{name} = {text or ()}"] * (text != name)
            elif name == "self" and self.receiver:
                lines.append(f"self = {self.receiver}")
            elif spelled != name:
                lines.append(f"{name} = {spelled}")
            elif name not in scope.settings["symbols"] and name not in self.taken:
                imported = re.search(rf"(?<![\w.]){name}(\.\w+)+", code)
                lines += [_import_for(imported[0])] if imported and name not in RESERVED else []
        return "\n".join(filter(None, lines))

    def inlined(self, text: str) -> str:
        """The statements that lead to `text`, with what was only named for the law put back."""
        parts = [(name, line) for name, line in self.lines] + [(None, text)]
        for index in range(len(parts) - 2, -1, -1):
            name, line = parts[index]
            pattern = rf"(?<![\w.\"']){name}\b(?!=[^=])"
            uses = sum(len(re.findall(pattern, later)) for _, later in parts[index + 1 :])
            if name in self.hoisted and uses == 1 and (line[-1] in ")]}" or line.isidentifier()):
                safe = line.replace("\\", r"\\")
                parts[index:] = [(n, re.sub(pattern, safe, t)) for n, t in parts[index + 1 :]]
            elif not uses:
                parts[index] = None, line
        return "; ".join(
            f"{name} = {line}" if name else line for name, line in parts if line
        ).replace(":\n    ", ": ")


def _import_for(dotted: str) -> str:
    """`import scipy.special` for scipy.special.expit; nothing if it starts with no module."""
    found, parts = "", dotted.split(".")
    for count in range(1, len(parts)):
        name = ".".join(parts[:count])
        try:
            sys.modules.get(name) or __import__(name)
        except ImportError:
            break
        found = f"import {name}"
    return found
