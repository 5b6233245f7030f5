"""Turns decisions of a traced path round, with Z3. It runs in tenon's own environment."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import Any

import z3

from .. import Emit, Message

EFFORT = 600_000  # of Z3's own steps for one check, which the clock does not change
MOST_CHECKS = 40
MOST_TURNED = 5
CONDITION_LINES = 3
LIMITS = {
    "int": (-(10**12), 10**12), "float": (-(10**12), 10**12), "length": (0, 80),
    "char": (32, 126), "byte": (0, 255), "rank": (0, 6), "size": (0, 64),
}  # fmt: skip
KEPT, MODEST, INCIDENTAL, DECIDED = range(4)  # what is given up first


def _turned(decisions: list[Message], line: int) -> list[int]:
    """The last decisions that were made for the condition there, or else in front of it."""
    real = [index for index, decision in enumerate(decisions) if not decision["incidental"]]
    for reach in (1, CONDITION_LINES):
        near = [i for i in real if any(0 <= n - line < reach for n in decisions[i]["lines"])]
        if near:
            return near[::-1][:MOST_TURNED]
    return [i for i in real if min(decisions[i]["lines"]) < line][::-1][:MOST_TURNED]


def _names_in(term: Any) -> set[str]:
    names, seen, left = set(), set(), [term]
    while left:
        if (each := left.pop()).get_id() not in seen:
            seen.add(each.get_id())
            left += each.children()
            if z3.is_const(each) and each.decl().kind() == z3.Z3_OP_UNINTERPRETED:
                names.add(str(each))
    return names


def _quoted(codes: list[int]) -> str:
    shown = (chr(c) if 32 <= c < 127 and chr(c) not in '"\\' else f"\\x{c:02x}" for c in codes)
    return 'b"' + "".join(shown) + '"'


class Path:
    def __init__(self, traced: Message) -> None:
        self.variables, self.decisions = traced["variables"], traced["decisions"]
        self.texts = traced["texts"]
        self.constants = {
            name: (z3.Real if about["role"] == "float" else z3.Int)(name)
            for name, about in self.variables.items()
        }
        asserted = (f"(assert {decision['held']})" for decision in self.decisions)
        text = "".join([*traced["terms"], *asserted])
        self.held = list(z3.parse_smt2_string(text, decls=self.constants))
        self.names = [_names_in(each) for each in self.held]

    def related(self, index: int) -> tuple[list[int], set[str]]:
        """The earlier decisions that share a variable with this one, at any remove."""
        chosen: list[int] = []
        names = set(self.names[index])
        while more := [i for i in range(index) if i not in chosen and self.names[i] & names]:
            chosen += more
            names.update(*(self.names[i] for i in more))
        return sorted(chosen), names

    def wishes(self, name: str) -> Iterator[tuple[int, Any]]:
        about, constant = self.variables[name], self.constants[name]
        yield KEPT, constant == about["value"]
        if about["role"] in ("char", "byte"):
            alphanumeric = [z3.And(a <= constant, constant <= b) for a, b in ((48, 57), (97, 122))]
            yield MODEST, z3.Or(alphanumeric)
            return
        yield MODEST, constant > 0 if about["value"] >= 0 else constant < 0
        for bound in (16, 1000):
            yield MODEST, z3.And(-bound <= constant, constant <= bound)
        if about["role"] == "float":
            yield MODEST, z3.IsInt(constant * 4)

    def turn(self, index: int, deadline: float) -> list[Message] | None:
        """The fewest and smallest changes after which the decision goes the other way."""
        earlier, names = self.related(index)
        solver = z3.SimpleSolver()
        solver.set("rlimit", EFFORT)
        solver.add(z3.Not(self.held[index]))
        wishes = [(DECIDED - self.decisions[i]["incidental"], self.held[i]) for i in earlier]
        for name in sorted(names):
            low, high = LIMITS[self.variables[name]["role"]]
            solver.add(low <= self.constants[name], self.constants[name] <= high)
            wishes += self.wishes(name)
        ranks = {}
        for number, (rank, wish) in enumerate(wishes):
            solver.add(z3.Implies(z3.Bool(f"wish{number}"), wish))
            ranks[f"wish{number}"] = rank, -number
        for checks in range(MOST_CHECKS):
            outcome = solver.check(*map(z3.Bool, ranks))
            if outcome == z3.sat:
                return list(self.changes(solver.model(), names))
            core = [str(wish) for wish in solver.unsat_core()] if outcome == z3.unsat else []
            if not core or time.monotonic() > deadline:
                break
            least = min(core, key=ranks.__getitem__)
            hurried = checks > MOST_CHECKS // 4 and ranks[least][0] == KEPT
            for wish in [w for w in core if ranks[w][0] == KEPT] if hurried else [least]:
                del ranks[wish]
        return None

    def changes(self, model: Any, names: set[str]) -> Iterator[Message]:
        texts: dict[int, list[int]] = {}
        # Lengths and ranks first, since the characters and sizes lie within them.
        for name in sorted(names, key=lambda n: (not n.startswith(("length", "rank")), n)):
            about, found = self.variables[name], model.eval(self.constants[name], True)
            if z3.is_algebraic_value(found):
                found = found.approx(17)
            value = found.as_long() if z3.is_int(found) else float(found.as_fraction())
            if text := self.texts.get(str(about["leaf"])):
                codes = texts.setdefault(about["leaf"], list(text["codes"]))
                if about["role"] == "length":
                    codes[:] = (codes + (codes[-1:] or [ord("1")]) * int(value))[: int(value)]
                elif about["index"] < len(codes):
                    codes[about["index"]] = int(value)
            elif value != about["value"]:
                yield {**about, "value": value}
        for leaf, codes in texts.items():
            is_bytes = self.texts[str(leaf)]["bytes"]
            yield {
                "leaf": leaf,
                "literal": _quoted(codes) if is_bytes else "".join(map(chr, codes)),
            }


def solve(request: Message, emit: Emit) -> Message:
    """For each of `paths`, lists of changes that may take it past the condition on its `line`."""
    deadline = time.monotonic() + (request["seconds"] or float("inf"))
    for number, traced in enumerate(request["paths"]):
        try:
            path = Path(traced["path"])
            for index in _turned(path.decisions, traced["line"]):
                if time.monotonic() < deadline and (changes := path.turn(index, deadline)):
                    emit({"path": number, "changes": changes})
        except z3.Z3Exception:  # the code under test can put any text into a term
            continue
    return {}
