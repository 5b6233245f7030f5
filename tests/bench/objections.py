"""What a reviewer could hold against a test without running it."""

import ast
import re

MAX_NAME = 60
LOOSEST = {"rel": 1e-4, "rtol": 1e-4}
ONLY_FORM = re.compile(r"isinstance\(|callable\(|type\(|len\(|\.shape\b|\.dtype\b|\.ndim\b")
DRAWS = re.compile(r"\b(randn?|randint|randperm|random|default_rng|RandomState|Random)\(")


def tests_of(text):
    tree = ast.parse(text)
    return [n for n in tree.body if isinstance(n, ast.FunctionDef) and n.name.startswith("test")]


def is_assertion(node):
    call = node.value if isinstance(node, ast.Expr) else None
    named = isinstance(call, ast.Call) and "assert" in ast.unparse(call.func)
    return isinstance(node, ast.Assert) or named


def names_in(node, context=ast.Load):
    found = (n for n in ast.walk(node) if isinstance(n, ast.Name))
    return {n.id for n in found if isinstance(n.ctx, context)}


def has_dead_statement(test):
    """One whose value nothing reads, and which shares no variable with what is checked."""
    variables = names_in(test, ast.Store) | {fixture.arg for fixture in test.args.args}
    for index, statement in enumerate(test.body):
        later = set().union(*map(names_in, test.body[index + 1 :]))
        if isinstance(statement, ast.Assign):
            bound = [t for t in statement.targets if isinstance(t, ast.Name)]
            if bound and bound[0].id not in later:
                return True
        elif isinstance(statement, ast.Expr) and not is_assertion(statement):
            prints = "capsys" in later
            if not prints and not names_in(statement) & variables & later and later:
                return True
    return False


def is_loose(test):
    words = (n for n in ast.walk(test) if isinstance(n, ast.keyword) and n.arg in LOOSEST)
    narrow = re.search(r"float16|half\(|float32", ast.unparse(test))
    given = ((getattr(word.value, "value", None), LOOSEST[word.arg]) for word in words)
    return not narrow and any(isinstance(value, float) and value > most for value, most in given)


def is_private(name):
    return name.startswith("_") and name != "_" and not name.endswith("__")


def objections(text, ill_typed=()):
    """For each test's name, the set of objections. `ill_typed` names those that mypy refuses."""
    found, bodies, errors = {}, set(), set()
    for test in tests_of(text):
        nodes = list(ast.walk(test))
        checks = [ast.unparse(n) for n in nodes if is_assertion(n)]
        values = [check for check in checks if not ONLY_FORM.search(check.split(" == ")[0])]
        body = "\n".join(map(ast.unparse, test.body))
        raises = re.search(r"pytest\.raises\(.*\):\n\s*(?:.*?\.)?(\w*)", body)
        specified = "example" in test.name or raises
        marks = "".join(map(ast.unparse, test.decorator_list))
        error = raises and "match='" in raises[0] and raises[0]
        reasons = {
            "wrong type": test.name in ill_typed,
            "dead statement": has_dead_statement(test),
            "name": re.search(r"_\d+$|_(second|third|\w+th)_case$", test.name)
            or len(test.name) > MAX_NAME,
            "only type or shape": not values and not raises and "pytest.warns" not in body,
            "loose tolerance": is_loose(test),
            "random draw": values and DRAWS.search(body) and not specified,
            "repr": not specified and re.search(r"repr\(.*\) == |repr\(.*\n.*result == ", body),
            "private": any(is_private(getattr(n, "attr", getattr(n, "id", ""))) for n in nodes),
            "duplicate": marks + body in bodies or error in errors,
        }
        bodies.add(marks + body)
        errors |= {error} if error else set()
        found[test.name] = {reason for reason, holds in reasons.items() if holds}
    return found
