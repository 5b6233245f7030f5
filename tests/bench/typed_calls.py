"""typed_calls.py PACKAGE SUITE OUT: has mypy judge a suite's calls of annotated callables.

A call counts if it is outside `pytest.raises` and mypy finds that it goes to an annotated function,
method or class of the package. It fails if mypy has an error for it or inside its arguments.
"""

import ast
import copy
import json
import sys
from pathlib import Path

from mypy import build, nodes, types
from mypy.main import process_options
from mypy.server.subexpr import get_subexpressions

CHECKED = Path("checked.py")
# These say nothing of what a call is given.
NOT_ABOUT_INPUT = {"func-returns-value", "var-annotated", "assignment", "no-untyped-call"}


class Substitute(ast.NodeTransformer):
    def __init__(self, values):
        self.values = values

    def visit_Name(self, node):
        known = isinstance(node.ctx, ast.Load) and node.id in self.values
        return copy.deepcopy(self.values[node.id]) if known else node


def rows_of(test):
    """A copy for each row of parameters, with its values put in: mypy takes a parameter as Any."""
    marks = [d for d in test.decorator_list if ast.unparse(d).startswith("pytest.mark.parametrize")]
    if not marks:
        yield test.name, test
        return
    names = ast.literal_eval(marks[0].args[0])
    names = [name.strip() for name in names.split(",")] if isinstance(names, str) else names
    for row in marks[0].args[1].elts:
        label = next(word.value.value for word in row.keywords if word.arg == "id")
        one = copy.deepcopy(test)
        one.decorator_list = []
        yield f"{test.name}[{label}]", Substitute(dict(zip(names, row.args))).visit(one)


def write_checked(suite):
    """Writes the file that mypy reads, and gives the test of each line outside `pytest.raises`."""
    body, names = [], {}
    for statement in ast.parse(suite.read_text()).body:
        is_test = isinstance(statement, ast.FunctionDef) and statement.name.startswith("test")
        for name, each in rows_of(statement) if is_test else [(None, statement)]:
            if is_test:
                each.name = f"test_{len(names)}"
                names[each.name] = name
            body.append(each)
    CHECKED.write_text(ast.unparse(ast.Module(body, [])))
    tests = {}
    for test in ast.parse(CHECKED.read_text()).body:
        if getattr(test, "name", None) in names:
            lines = set(range(test.lineno, test.end_lineno + 1))
            for node in ast.walk(test):
                if isinstance(node, ast.With) and "pytest.raises(" in ast.unparse(node.items):
                    lines -= set(range(node.lineno, node.end_lineno + 1))
            tests.update(dict.fromkeys(lines, names[test.name]))
    return tests


def definition(callee, type_of):
    """The function that a call goes to, where mypy can tell."""
    node = getattr(callee, "node", None)
    if isinstance(callee, nodes.MemberExpr) and node is None:
        owner = types.get_proper_type(type_of.get(callee.expr))
        if isinstance(owner, types.TupleType):
            owner = owner.partial_fallback
        if isinstance(owner, types.FunctionLike) and owner.is_type_obj():
            node = getattr(owner.type_object().get(callee.name), "node", None)
        elif isinstance(owner, types.Instance):
            node = getattr(owner.type.get(callee.name), "node", None)
    if isinstance(node, nodes.TypeInfo):
        made = [c.names[n].node for c in node.mro for n in ("__init__", "__new__") if n in c.names]
        node = made[0]
    return node.func if isinstance(node, nodes.Decorator) else node


def is_annotated(node, package):
    functions = (nodes.FuncDef, nodes.OverloadedFuncDef)
    return isinstance(node, functions) and node.type and node.fullname.startswith(package + ".")


def span(node):
    return (node.line, node.column), (node.end_line, node.end_column)


def main(package, suite, out):
    tests = write_checked(Path(suite))
    flags = ["--config-file=", "--check-untyped-defs", "--follow-untyped-imports"]
    flags += ["--allow-redefinition", "--no-incremental", "--cache-dir=/dev/null", "--output=json"]
    sources, options = process_options([*flags, str(CHECKED)])
    options.preserve_asts = options.export_types = True
    result = build.build(sources, options)
    calls = [
        e for e in get_subexpressions(result.files["checked"]) if isinstance(e, nodes.CallExpr)
    ]
    calls = [call for call in calls if call.line in tests]
    calls = {span(c): c for c in calls if is_annotated(definition(c.callee, result.types), package)}
    failures = {}
    for error in map(json.loads, result.errors):
        at = (error["line"], error["column"])
        around = [place for place in calls if place[0] <= at < place[1]]
        mine = error["file"] == str(CHECKED) and error["severity"] == "error"
        if mine and around and error["code"] not in NOT_ABOUT_INPUT:
            # An argument that is itself a call starts where the error about it does.
            outer = [p for p in around if p[0] != at or error["code"] != "arg-type"] or around
            failures[max(outer)] = {"test": tests[at[0]], "message": error["message"]}
    Path(out).write_text(json.dumps({"calls": len(calls), "failures": list(failures.values())}))


if __name__ == "__main__":
    main(*sys.argv[1:])
