"""The two questions that tenon asks: what can the target reach, and what can a test file."""

from __future__ import annotations

import ast
import itertools
import os
import re
from collections.abc import Iterator

from .. import Emit, Message, subject
from .files import FUNCTIONS, File, own_nodes
from .fixed_paths import FixedPaths, quoted
from .graph import Effect, Graph, Node
from .rules import Level, Rules

GUARD_NAMES = ("OutsideGuard", "outside_guard", "confine_to_tmp_path")
_GUARD_FIXTURES = ("tmp_path", "monkeypatch")
_GUARD_STATEMENT = re.compile(
    r"outside_guard = OutsideGuard\(\)|import_folder = tempfile.TemporaryDirectory\(\)"
    r"|atexit.register\(import_folder.cleanup\)"
    r"|with pytest.MonkeyPatch.context\(\) as monkeypatch:(\n    monkeypatch\..*)*"
    r"\n    confined = outside_guard.confine\(import_folder.name, .*\)"
    r"\n    with confined:(\n        .*)+"
)
_HOME = re.compile(r"\.(expanduser|expandvars|home)\b")
_EARLY = re.compile(r"(setup|teardown)_?(module|class|function)?", re.IGNORECASE)


def _roots(graph: Graph, name: str) -> list[Node]:
    """Of "f", "Class" or "Class.method"; a method needs an instance."""
    parts = name.rstrip("=").split(".")
    return [graph.of_name(graph.project.target, parts)]


def _import_roots(graph: Graph) -> list[Node]:
    """The modules' own statements, and the methods that those can run with no call in sight."""
    files = graph.project.imported()
    roots = [graph.of_code(file, file.tree) for file in files]
    read = {getattr(each, "attr", None) for file in files for each in own_nodes(file.tree)}
    for file in files:
        for owner in itertools.chain(*file.classes.values()):
            is_meta = re.search(r"\b(type|\w*Meta)$", " ".join(map(ast.unparse, owner.bases)))
            for code in owner.body:
                if isinstance(code, FUNCTIONS) and (
                    code.name in ("__init_subclass__", "__set_name__")
                    or (is_meta and code.name in ("__new__", "__init__"))
                    or (
                        code.name in read
                        and "property" in ast.unparse(ast.List(code.decorator_list))
                    )
                ):
                    roots.append(graph.of_code(file, code))
    return roots


def _import_effect(graph: Graph, roots: list[Node]) -> Effect:
    """Naming compiled code at import is no call of it."""
    sure = graph.furthest(roots, surely=True)
    return sure if sure.level == Level.ESCAPES else graph.furthest(roots, most=Level.CHANGES)


def _unstoppable(effect: Effect) -> str:
    return f"can run {effect.what}, which no guard can stop"


def _one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def target(request: Message, emit: Emit) -> Message:
    graph = Graph(Rules(request["rules"]))
    imports = _import_roots(graph)
    at_import = _import_effect(graph, imports)
    refused, testable, reason = {}, [], None
    for name in request["callables"]:
        roots = _roots(graph, name)
        effect = graph.furthest(roots)
        if at_import.level == Level.ESCAPES:
            refused[name] = f"importing the module {_unstoppable(at_import)}"
        elif effect.level >= Level.LOADS:
            refused[name] = f"it {_unstoppable(effect)}"
        else:
            testable += roots
            if effect.level and (not reason or effect.level > reason[0]):
                reason = effect.level, f"{name.rstrip('=')} can run {effect.what}"
    import_reaches = Level.UNKNOWN <= at_import.level < Level.ESCAPES
    if not reason and not import_reaches:
        return {"refused": refused}
    nodes = graph.reached(testable)
    paths = FixedPaths(graph, nodes, request["root"])
    importing = graph.reached(imports)
    variables = {name for node in nodes + importing for name in node.variables}
    # A path that is made of these may be kept where FixedPaths cannot move it, as in a closure.
    import_reaches |= bool(reason and reason[0] >= Level.CHANGES) and any(
        node.variables or any(_HOME.search(effect.what) for effect, _ in node.effects)
        for node in importing
    )
    unset = [
        n for n in sorted(variables - os.environ.keys()) if not n.startswith(("XDG_", "PYTEST_"))
    ]
    return {
        "refused": refused,
        "reason": _one_line(reason[1] if reason else f"the import can run {at_import.what}"),
        "at_import": import_reaches,
        "unset": [f"monkeypatch.delenv({quoted(name)}, raising=False)" for name in unset],
        "import_needs_folder": subject.current().imported_in_scratch,
        "redirects": paths.statements(),
        "moved": paths.moved,
    }


def _functions(body: ast.AST, prefix: str = "") -> Iterator[tuple[str, ast.AST]]:
    for node in own_nodes(body):
        if isinstance(node, FUNCTIONS):
            yield prefix + node.name, node
        elif isinstance(node, ast.ClassDef):
            yield from _functions(node, f"{prefix}{node.name}::")


def _test_roots(graph: Graph, file: File, name: str, code: ast.AST) -> list[Node]:
    """The test, its class, and the fixtures that it asks for."""
    roots, asked = [graph.of_code(file, code)], [code]
    roots += [graph.of_name(file, [owner]) for owner in name.split("::")[:-1]]
    fixtures = {name.rpartition("::")[2]: node for name, node in _functions(file.tree)}
    asked += [node for name, node in fixtures.items() if re.match("(?i)setup|teardown", name)]
    for function in asked:
        for each in ast.walk(function):
            wanted = each.arg if isinstance(each, ast.arg) else getattr(each, "value", None)
            fixture = fixtures.get(wanted) if isinstance(wanted, str) else None
            if fixture and fixture not in asked:
                asked.append(fixture)
    return roots + [graph.of_code(file, function) for function in asked[1:]]


def _runs_early(name: str, code: ast.AST) -> bool:
    """Whether pytest may run it before the guard's own fixture, or after."""
    marks = " ".join(map(ast.unparse, getattr(code, "decorator_list", ())))
    wide = re.search(r"autouse=True|scope='(?!function)", marks) and "fixture" in marks
    hook = name.startswith("pytest_") or _EARLY.fullmatch(name.rpartition("::")[2])
    return bool(wide or hook)


def _is_guard(statement: ast.stmt) -> bool:
    if isinstance(statement, (ast.ClassDef, *FUNCTIONS)):
        return statement.name.startswith(GUARD_NAMES)
    return bool(_GUARD_STATEMENT.fullmatch(ast.unparse(statement)))


def _replaces_what_the_guard_needs(statement: ast.stmt) -> bool:
    """By a fixture or a parameter of the same name."""
    return any(
        getattr(each, "name", None) in _GUARD_FIXTURES
        or (isinstance(each, ast.keyword) and getattr(each.value, "value", 0) in _GUARD_FIXTURES)
        or (
            isinstance(each, ast.Call)
            and getattr(each.func, "attr", None) == "parametrize"
            and any(name in ast.unparse(arg) for arg in each.args[:1] for name in _GUARD_FIXTURES)
        )
        for each in ast.walk(statement)
    )


def _without_round_trips(text: str) -> str:
    """Loading what a function has just pickled runs only code that is judged where it stands."""

    def is_call(node: ast.AST, name: str) -> bool:
        return isinstance(node, ast.Call) and ast.unparse(node.func) == name

    lines = [line.encode() for line in re.split(r"\r\n?|\n", text)]
    for function in ast.parse(text).body if "pickle.loads" in text else ():
        nodes = list(ast.walk(function))
        stored = [
            n.id
            for n in nodes
            if isinstance(getattr(n, "ctx", None), ast.Store) and isinstance(n, ast.Name)
        ]
        pickled = {
            ast.unparse(node.targets[0])
            for node in nodes
            if isinstance(node, ast.Assign) and is_call(node.value, "pickle.dumps")
        }
        for node in nodes:
            if isinstance(node, ast.Call) and is_call(node, "pickle.loads") and len(node.args) == 1:
                name = ast.unparse(node.args[0])
                if is_call(node.args[0], "pickle.dumps") or (
                    name in pickled and stored.count(name) == 1
                ):
                    line, at = lines[node.lineno - 1], node.col_offset
                    lines[node.lineno - 1] = line[:at] + line[at:].replace(b"loads", b"dumps", 1)
    return b"\n".join(lines).decode()


def tests(request: Message, emit: Emit) -> Message:
    """Each of `problems` is a place in the file that no guard would cover."""
    graph = Graph(Rules(request["rules"]))
    try:
        text = _without_round_trips(request["text"].lstrip("\ufeff"))
        file = File("<tests>", request["test_file"], text, {})
    except (SyntaxError, ValueError):
        return {}
    header_end = re.search(r"(?im)^.*BLOCK: *HEADER +END", request["text"])
    last = request["text"].count("\n", 0, header_end.start()) if header_end else 0
    problems, reason = [], None

    def refuse(test: str, node: ast.AST, why: str) -> None:
        problems.append({"test": test, "line": getattr(node, "lineno", 0), "reason": why})

    body = [s for s in file.tree.body if not (s.lineno <= last and _is_guard(s))]
    for statement in body:
        named = {getattr(n, "id", getattr(n, "name", None)) for n in ast.walk(statement)}
        loads_target = "_spec" in named and statement.lineno <= last
        effect = _import_effect(graph, [Node(file, ast.Module([statement], []))])
        if named & set(GUARD_NAMES) or _replaces_what_the_guard_needs(statement):
            refuse("", statement, "it touches the guard that keeps the tests harmless")
        elif effect.level >= Level.UNKNOWN and not loads_target:
            refuse("", statement, f"it can run {effect.what} outside any test")
    for name, code in _functions(ast.Module(body, [])):
        is_test = name.rpartition("::")[2].startswith("test")
        if not is_test and not _runs_early(name, code):
            continue
        if is_test:
            effect = graph.furthest(_test_roots(graph, file, name, code))
        else:
            effect = graph.furthest([graph.of_code(file, code)], surely=True)
        if effect.level >= Level.LOADS:
            refuse(name if is_test else "", code, f"it {_unstoppable(effect)}")
        elif effect.level >= Level.UNKNOWN and not is_test:
            refuse("", code, f"it can run {effect.what} outside any test")
        elif effect.level and not reason:
            reason = _one_line(f"{name} can run {effect.what}")
    # pytest also collects what is assigned to a test's name.
    for name in (name for name in file.bindings if name.lower().startswith("test")):
        effect = graph.furthest([graph.of_name(file, [name])])
        if effect.level and not reason and not problems:
            reason = _one_line(f"{name} can run {effect.what}")
    return {"problems": problems, "reason": reason}
