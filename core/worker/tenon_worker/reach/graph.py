"""Links code to the code that it mentions, and finds the furthest that it can reach."""

from __future__ import annotations

import ast
import builtins
import re
import sys
import types
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from .files import FUNCTIONS, File, Project, is_installed, own_nodes
from .mentions import ANY, IMPORTED, RESULT, SQL_ESCAPE, Mention, Mentions, opens_database
from .rules import Level, Rules, public_name
from .values import COLLECTIONS, attributes_of, held_by, is_compiled, is_open_for_change

_MISSING = object()
_PLAIN = (str, bytes, int, float, complex, type(None))
_CONSTRUCTORS = ("__init__", "__new__", "__post_init__")


class Effect(NamedTuple):
    level: Level
    what: str = ""  # "os.remove"


class Node:
    """A function, a class, an import or a live value. Each link is stored with its `runs`."""

    def __init__(self, file: File | None = None, code: ast.AST | None = None) -> None:
        self.file, self.code = file, code
        self.outer: ast.AST | None = None
        self.value: Any = _MISSING
        self.expanded = False
        self.effects: list[tuple[Effect, bool]] = []
        self.edges: list[tuple[Node, bool]] = []
        self.attributes: list[tuple[str, bool]] = []
        self.methods: list[tuple[str, Node]] = []  # of the classes that it makes or is given
        self.deferred: list[tuple[str, Node | None]] = []  # None: whatever it is handed
        self.variables: set[str] = set()


def _is_reading(call: ast.Call | None, is_method: bool) -> bool:
    if call is None or any(keyword.arg is None for keyword in call.keywords):
        return False
    modes = [*call.args[not is_method :][:1], *(k.value for k in call.keywords if k.arg == "mode")]
    starred = any(isinstance(argument, ast.Starred) for argument in call.args)
    return not starred and all(set(str(getattr(m, "value", "w"))) <= set("rbt") for m in modes)


def _names_an_absolute_module(call: ast.Call) -> bool:
    name = getattr(call.args[0], "value", None) if len(call.args) == 1 else None
    return isinstance(name, str) and not name.startswith(".")


def _is_given_a_buffer(node: Node, file: File, call: ast.Call | None) -> bool:
    """Whether the second argument is a local name for nothing but a new BytesIO."""
    name = getattr(call.args[1], "id", "") if call and len(call.args) > 1 else ""
    if not isinstance(node.code, FUNCTIONS):
        return False
    made = [
        ast.unparse(v) for v in file.bound_in(node.code).get(name, ()) if not isinstance(v, str)
    ]
    stores = [
        each
        for each in ast.walk(node.code)
        if getattr(each, "arg", None) == name
        or (isinstance(each, ast.Name) and each.id == name and isinstance(each.ctx, ast.Store))
    ]
    return len(stores) == 1 and made in (["io.BytesIO()"], ["BytesIO()"])


class Graph:
    def __init__(self, rules: Rules) -> None:
        self.rules, self.project = rules, Project(rules.computing)
        self._nodes: dict[int, Node] = {}
        self._resolving: set[tuple[int, str]] = set()
        self._judging: set[Node] = set()

    def of_code(self, file: File, code: ast.AST) -> Node:
        if id(code) not in self._nodes:
            self._nodes[id(code)] = Node(file, code)
        return self._nodes[id(code)]

    def of_value(self, value: Any) -> Node:
        if id(value) not in self._nodes:
            node = self._nodes[id(value)] = Node()
            node.value = value
        return self._nodes[id(value)]

    def of_name(self, file: File, parts: list[str]) -> Node:
        node = Node(file)
        self._link(node, file, Mention(parts, None, True))
        return node

    def _link_methods(self, node: Node, file: File, names: list[str], use: Mention) -> None:
        for index, name in enumerate(names):
            if name == RESULT:
                continue
            call = use.call if index == len(names) - 1 else None
            node.attributes.append((name, use.runs))
            if call and name in self.rules.pool_methods:
                self._defer(node, f".{name}()", call)
            level = self.rules.of_method(name, file.imported)
            called = call is not None or (names[index + 1 :][:1] == [RESULT])
            if "pathlib" not in file.imported and (not called or name in file.methods):
                level = Level.PURE  # a field, or the module's own method, with such a name
            elif name == "open" and _is_reading(call, is_method=True):
                level = Level.READS
            elif name == "replace" and (len(call.args) > 1 if call else index < len(names) - 1):
                level = Level.PURE  # that of text
            node.effects.append((Effect(level, f".{name}()"), use.runs))

    def _link_library(self, node: Node, file: File | None, parts: list[str], use: Mention) -> None:
        count = parts.index(RESULT) if RESULT in parts else len(parts)
        name, rest = ".".join(parts[:count]).removesuffix(f".{ANY}"), parts[count:]
        value: Any = sys.modules.get(parts[0], _MISSING)
        for part in name.split(".")[1:]:
            value = attributes_of(value).get(part, _MISSING)
        if type(value) in _PLAIN or (isinstance(value, type) and issubclass(value, BaseException)):
            return
        if file and (type(value) is types.ModuleType or "." not in name):
            # It is looked into by a computed name, or is handed on under another.
            for member in sorted(file.texts if parts[-1] == ANY else file.attributes):
                exists = member.isidentifier() if value is _MISSING else member in vars(value)
                if exists and self.rules.section(f"{name}.{member}") != "pure":
                    whole = [*name.split("."), member]
                    self._link_library(node, None, whole, Mention(whole, None, False))
        section = self.rules.section(name)
        if section == "opens":
            section = "reads" if rest or _is_reading(use.call, is_method=False) else "changes"
        elif section == "loads" and set(rest) - {RESULT}:
            section = "escapes"
        elif name in ("ctypes", "builtins", "io", "logging") and parts[-1] == ANY:
            section = "loads" if name == "ctypes" else "unknown"
        elif section == "unknown" and is_compiled(value) and self.rules.sounds_changing(name):
            section = "unknown" if parts[0] in ("os", "posix") else "escapes"
        elif name == "importlib.import_module" and use.call and _names_an_absolute_module(use.call):
            section = "pure"  # what it gives is followed by that name
        elif name == "torch.save" and file and _is_given_a_buffer(node, file, use.call):
            section = "pure"
        elif name == "logging.basicConfig" and use.call:
            named = {keyword.arg for keyword in use.call.keywords}
            section = "changes" if named & {"filename", None} else "pure"
        if section == "defers":
            self._defer(node, name, use.call)
        else:
            shown = name.removeprefix("builtins.")
            node.effects.append((Effect(Level[section.upper()], shown), use.runs))
        if file and section == "pure":
            self._link_methods(node, file, parts[2:], use)
        elif file:
            self._link_methods(node, file, rest, use)

    def _waits(self, code: ast.AST) -> bool:
        for each in own_nodes(code):
            if isinstance(each, ast.withitem) and re.search("Executor|Pool", ast.unparse(each)):
                return True
            if isinstance(each, ast.Call) and not each.keywords:
                name = getattr(each.func, "attr", None) or getattr(each.func, "id", None)
                if name in self.rules.waiting_methods and not (name == "join" and each.args):
                    return True
        return False

    def _defer(self, node: Node, name: str, call: ast.Call | None) -> None:
        if not (node.file and node.code) or node.outer:
            return
        if (name == "threading.Thread" or name.startswith(".")) and self._waits(node.code):
            return
        works: list[ast.AST] = [*call.args, *call.keywords] if call else []
        for each in ast.walk(node.code) if not call else ():
            marks = map(ast.unparse, getattr(each, "decorator_list", ()))
            works += [each] if any(name.endswith(mark) for mark in marks) else []
        for work in works:
            named = getattr(work, "value", work) if isinstance(work, ast.keyword) else work
            local = node.file.bound_in(node.code).get(getattr(named, "id", ""))
            if local == []:  # a parameter, or a loop's variable
                node.deferred.append((name, None))
            for code in [work, *(each for each in local or () if isinstance(each, ast.AST))]:
                later = Node(node.file, code)
                later.outer = node.code
                node.deferred.append((name, later))

    def _link_import(self, node: Node, file: File, parts: list[str], use: Mention) -> None:
        module, rest = self.project.split(parts)
        if module is None:
            self._link_library(node, file, parts, use)
        elif other := self.project.file(module):
            whole = not rest or rest[0] in (ANY, RESULT, "__dict__")
            if not whole and rest[0] not in other.bindings and "__getattr__" in other.bindings:
                self._link(node, other, use._replace(parts=["__getattr__", RESULT, *rest[1:]]))
            for name in list(other.bindings) if whole else rest[:1]:
                inner = use._replace(parts=[name, *rest[1:]], runs=use.runs and not whole)
                self._link(node, other, inner)
        elif path := self.project.path_of(module):
            node.effects.append((self._unread(module, path), use.runs))

    def _unread(self, module: str, path: str) -> Effect:
        if not path.endswith(".so"):
            return Effect(Level.UNKNOWN, module)
        symbol = self.rules.linked_symbol(path)
        if symbol:
            return Effect(Level.ESCAPES, f"compiled code that can call {symbol}() ({module})")
        return Effect(Level.UNKNOWN, module)

    def _link(self, node: Node, file: File, use: Mention) -> None:
        head, *rest = use.parts
        if head == IMPORTED:
            self._link_import(node, file, rest, use)
            return
        key = id(file), head
        if not head or key in self._resolving:
            self._link_methods(node, file, rest, use)
            return
        self._resolving.add(key)
        bindings, value = file.bindings.get(head, []), file.scope.get(head, _MISSING)
        imports = [name for name in bindings if isinstance(name, str)]
        if not bindings and value is _MISSING:
            imports = [f"{name[:-1]}{head}" for name in map(str, file.bindings.get(ANY, ()))]
            imports = [f"builtins.{head}"] if hasattr(builtins, head) else imports
        if type(value) is types.ModuleType and not imports:
            imports = [public_name(value.__name__, "").rstrip(".")]
        for name in imports:
            self._link_import(node, file, [*name.split("."), *rest], use)
        for code in bindings:
            if isinstance(code, (ast.Name, ast.Attribute)):
                for parts in Mentions(file, ast.Pass()).names(code):
                    self._link(node, file, use._replace(parts=[*parts, *rest]))
            elif isinstance(code, (*FUNCTIONS, ast.ClassDef, ast.Lambda)):
                node.edges.append((self.of_code(file, code), use.runs))
            elif isinstance(code, ast.AST):
                # What a call at import made is in the live value; the call is not made again.
                calls = any(isinstance(each, ast.Call) for each in ast.walk(code))
                if not calls or value is _MISSING or value is None:
                    node.edges.append((self.of_code(file, code), False))
        if opens_database(value):
            node.effects.append((Effect(Level.ESCAPES, SQL_ESCAPE), use.runs))
        if len(imports) < max(len(bindings), 1):
            if value is not _MISSING and type(value) not in _PLAIN:
                node.edges.append((self.of_value(value), use.runs))
            self._link_methods(node, file, rest, use)
        self._resolving.discard(key)

    def _expand_code(self, node: Node, file: File, code: ast.AST) -> None:
        mentions = Mentions(file, code, node.outer)
        node.variables = mentions.variables
        if mentions.unguardable:
            node.effects.append((Effect(Level.ESCAPES, mentions.unguardable), True))
        for use in mentions.found:
            self._link(node, file, use)
        for parts in mentions.annotations:
            for given, _ in self.of_name(file, parts).edges:
                if isinstance(given.code, ast.ClassDef):
                    node.methods += self._expanded(given).methods
        for name in mentions.modules:
            parts = (self.project.split(name.split("."))[0] or "").split(".")
            for module in (".".join(parts[: count + 1]) for count in range(len(parts))):
                if module and module not in sys.modules and (late := self.project.file(module)):
                    node.edges.append((self.of_code(late, late.tree), True))
        if isinstance(code, ast.ClassDef):
            self._expand_class(node, file, code)

    def _expand_class(self, node: Node, file: File, code: ast.ClassDef) -> None:
        """Special methods come with the class, as do those that a library's base class calls."""
        live = file.scope.get(code.name)
        bases = live.__mro__[1:-1] if isinstance(live, type) else ()
        foreign = [base for base in bases if self.project.path_of(base.__module__) is None]
        is_thread = any(base.__name__ == "Thread" for base in foreign)
        for child in own_nodes(code):
            if not isinstance(child, FUNCTIONS):
                continue
            name, method = child.name, self.of_code(file, child)
            node.methods.append((name, method))
            if name == "__del__" or (is_thread and name == "run"):
                node.deferred.append((f"{code.name}.{name}", method))
            dispatched = foreign and name.startswith(("visit_", "do_", "on_"))
            if name.startswith("__") and name.endswith("__"):
                node.edges.append((method, name in _CONSTRUCTORS))
            elif dispatched or any(name in vars(base) for base in foreign):
                node.edges.append((method, False))
        if isinstance(live, type):
            defined = {name for name, _ in node.methods}
            for name, value in list(vars(live).items()):
                if name not in defined and type(value) not in _PLAIN:
                    node.methods.append((name, self.of_value(value)))
            derived: list[type] = type.__subclasses__(live)
            node.methods += [("__subclasses__", self.of_value(each)) for each in derived]
            added = [v for n, v in vars(live).items() if not isinstance(v, types.FunctionType)]
            members = [v for v in added if type(v) not in (*_PLAIN, property, staticmethod)]
            members = [v for v in members if type(v) is not classmethod]
            node.edges += [(self.of_value(v), False) for v in members if not callable(v)]

    def _expand_value(self, node: Node, value: Any) -> None:
        kind = type(value)
        if {"CDLL", "CFuncPtr", "PyCFuncPtr"} & {base.__name__ for base in kind.__mro__}:
            node.effects.append((Effect(Level.ESCAPES, "compiled code through ctypes"), True))
            return
        if is_open_for_change(value):
            node.effects.append(
                (Effect(Level.LOADS, "code that writes to a file opened at import"), True)
            )
            return
        if issubclass(kind, types.ModuleType):
            parts = public_name(value.__name__, ANY).split(".")
            self._link_import(node, self.project.target, parts, Mention(parts, None, False))
            return
        named = kind in (types.FunctionType, types.BuiltinFunctionType) or issubclass(kind, type)
        thing = value if named else kind
        module = str(thing.__module__ or "builtins")
        if kind is types.FunctionType:
            module = str(value.__globals__.get("__name__"))
        path, file = self.project.path_of(module), self.project.file(module)
        if file and kind is types.FunctionType:
            codes = file.by_line.get(value.__code__.co_firstlineno, [])
            node.edges += [(self.of_code(file, code), True) for code in codes]
        elif file:
            classes = file.classes.get(thing.__name__, [])
            node.edges += [(self.of_code(file, code), named) for code in classes]
        elif path:
            node.effects.append((self._unread(module, path), named))
        elif "<locals>" not in thing.__qualname__:
            parts = public_name(module, thing.__qualname__).split(".")
            self._link_library(node, None, parts, Mention(parts, None, named))
        if kind is types.MethodType:
            parts = ["", getattr(value, "__name__", "")]
            self._link(node, self.project.target, Mention(parts, None, True))
        if issubclass(kind, type):
            return
        opened = file or issubclass(kind, (dict, *COLLECTIONS)) or kind.__module__ == "builtins"
        for held in held_by(value):
            # A library's object matters for the functions that it wraps, not for its insides.
            wrapped = type(held) in (
                types.FunctionType,
                types.BuiltinFunctionType,
                types.MethodType,
            )
            if not opened and type(held) is types.MethodType and held.__self__ is value:
                continue
            if type(held) not in _PLAIN and (opened or wrapped or type(held) is tuple):
                node.edges.append((self.of_value(held), callable(value) and callable(held)))

    def _expanded(self, node: Node) -> Node:
        if not node.expanded:
            node.expanded = True
            try:
                if node.file and node.code:
                    self._expand_code(node, node.file, node.code)
                elif node.value is not _MISSING:
                    self._expand_value(node, node.value)
            except Exception:  # nested too deep, or an object that lies about itself
                self._resolving.clear()
                node.effects.append((Effect(Level.UNKNOWN, "code that cannot be read"), True))
        return node

    def reached(self, roots: Iterable[Node], surely: bool = False) -> list[Node]:
        """An attribute leads to the methods of that name in the classes met on the way.

        With `surely`, only calls are followed, and not what is stored or handed on.
        """
        found = list(roots)
        seen, wanted = set(found), set()
        waiting: dict[str, list[Node]] = {}
        for node in found:
            self._expanded(node)
            following = [other for other, runs in node.edges if runs or not surely]
            for name, method in node.methods:
                if name in wanted or ANY in wanted:
                    following.append(method)
                else:
                    waiting.setdefault(name, []).append(method)
            for name in [name for name, runs in node.attributes if runs or not surely]:
                wanted.add(name)
                for key in list(waiting) if name == ANY else [name]:
                    following += waiting.pop(key, [])
            for other in following:
                if other not in seen:
                    seen.add(other)
                    found.append(other)
        return found

    def furthest(
        self, roots: Iterable[Node], surely: bool = False, most: Level = Level.ESCAPES
    ) -> Effect:
        worst = Effect(Level.PURE)
        nodes = self.reached(roots, surely)
        for node in nodes:
            effects = [effect for effect, runs in node.effects if runs or not surely]
            for effect in effects + list(self._outliving(node, nodes)):
                if worst.level < effect.level <= most and not (
                    surely and effect.level == Level.LOADS
                ):
                    worst = effect
        return worst

    def _outliving(self, node: Node, around: list[Node]) -> Iterator[Effect]:
        # What an installed library puts off is its own housekeeping.
        library = node.file is not self.project.target and node.file
        if not node.deferred or node in self._judging or (library and is_installed(library.path)):
            return
        self._judging.add(node)
        classes = Node()
        classes.methods = [method for each in around for method in each.methods]
        effects = [
            (name, self.furthest([classes, work] if work else around))
            for name, work in node.deferred
        ]
        self._judging.discard(node)
        for name, effect in effects:
            if effect.level >= Level.CHANGES:
                yield Effect(Level.ESCAPES, f"{effect.what} after the test, through {name}")
