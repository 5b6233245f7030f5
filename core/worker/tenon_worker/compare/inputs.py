"""Notes what a case passes in, and can pass slightly other numbers, or wider ones."""

from __future__ import annotations

import contextlib
import math
import random
import sys
from typing import Any

from .. import Message

CONTAINERS = (list, tuple, set, frozenset, dict)
EPSILON = {"float64": 2.0**-52, "float32": 2.0**-23, "float16": 2.0**-10, "bfloat16": 2.0**-7}
NARROW = ("int8", "uint8", "int16", "int32")
MOST_ITEMS = 64


def dtype_of(value: Any) -> str:
    """Of an array of any library; "" for anything else."""
    if not hasattr(type(value), "shape") or not hasattr(type(value), "dtype"):
        return ""
    return str(getattr(value.dtype, "name", value.dtype)).rpartition(".")[2]


def is_tensor(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def is_network(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch.nn"), "Module", ()))


def _peculiarities(array: Any) -> list[str]:
    if not is_tensor(array):
        return ["masked"] * hasattr(array, "mask")
    sparse = "sparse" in str(array.layout)
    return ["sparse"] * sparse + ["meta"] * array.is_meta + ["nested"] * array.is_nested


def _map(value: Any, change: Any) -> Any:
    if type(value) is dict:
        return {key: _map(item, change) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_map(item, change) for item in value)
    with contextlib.suppress(Exception):
        return change(value)
    return value


def _widened(value: Any) -> Any:
    dtype = dtype_of(value)
    wide = "float64" if dtype in EPSILON else "int64" if dtype in NARROW else ""
    if is_tensor(value) and wide:
        wider = value.detach().to(getattr(sys.modules["torch"], wide))
        return wider.requires_grad_(value.requires_grad)
    return value.double() if is_network(value) else value.astype(wide) if wide else value


class Inputs:
    def __init__(self, nudge: int, widen: bool) -> None:
        self.chance = random.Random(nudge) if nudge else None
        self.widen = widen
        self.kinds: set[tuple[str, str, str]] = set()
        self.dtypes: set[str] = set()
        self.numbers: dict[Any, type] = {}
        self.shapes: list[str] = []
        self.scale = 0.0
        self.finite, self.empty, self.mixed = True, False, False

    def passed(self, key: str, value: Any) -> Any:
        """Stands around an argument that is a variable."""
        kind = type(value).__name__
        with contextlib.suppress(Exception):
            kind = self.note(value, 0)
        self.kinds.add((key, kind, kind.partition("[")[0]))
        return value

    def take(self, key: str, value: Any) -> Any:
        """Stands around each input where it is made, and gives what is to be used."""
        self.passed(key, value)
        if dtype_of(value):
            with contextlib.suppress(Exception):
                self.shapes.append(str(tuple(value.shape)))
        if self.chance:
            return _map(value, self.nudged)
        return _map(value, _widened) if self.widen else value

    def note(self, value: Any, depth: int) -> str:
        kind, dtype = type(value), dtype_of(value)
        if kind in (bool, int, float):
            self.mixed |= self.numbers.setdefault(value, kind) is not kind
            self.note_size(abs(value))
        elif kind in CONTAINERS and depth < 4:
            self.empty |= not value
            items = list(value.values() if kind is dict else value)[:MOST_ITEMS]
            return f"{kind.__name__}{sorted({self.note(item, depth + 1) for item in items})}"
        elif dtype:
            self.dtypes.update([dtype, *_peculiarities(value)])
            self.empty |= math.prod(value.shape) <= 1 and len(value.shape) > 0
            if dtype in EPSILON and math.prod(value.shape):
                self.note_size(float(abs(value.detach() if is_tensor(value) else value).max()))
            tracked = getattr(value, "requires_grad", False)
            return f"{kind.__name__} {len(value.shape)} {dtype} {tracked}"
        return kind.__name__

    def note_size(self, size: float) -> None:
        self.finite &= math.isfinite(size)
        self.scale = max(self.scale, size) if math.isfinite(size) else self.scale

    def nudged(self, value: Any) -> Any:
        """Each number moves by a rounding error, up or down."""
        assert self.chance
        if type(value) is float:
            return value * (1 + self.chance.choice((-2, -1, 1, 2)) * EPSILON["float64"])
        epsilon, seed = EPSILON[dtype_of(value)], self.chance.getrandbits(31)
        if not is_tensor(value):
            steps = sys.modules["numpy"].random.RandomState(seed).choice([-1, 1], value.shape)
            return (value * (1 + epsilon * steps)).astype(value.dtype)
        torch = sys.modules["torch"]
        source = torch.Generator().manual_seed(seed)
        steps = torch.randint(0, 2, value.shape, generator=source, device="cpu") * 2 - 1
        steps = steps.to(value.device, value.dtype)
        moved = value.detach() * (1 + epsilon * steps)
        if value.requires_grad:  # a kink is mostly at zero
            moved = torch.where(moved == 0, steps * epsilon**2, moved)
        return moved.requires_grad_(value.requires_grad)

    def report(self) -> Message:
        """`kinds` spells the types of the inputs; `outline` leaves out what containers hold."""
        ordered = sorted(self.kinds)
        return {
            "kinds": " ".join(f"{key}={kind}" for key, kind, _ in ordered),
            "outline": " ".join(f"{key}={outline}" for key, _, outline in ordered),
            "types": [f"{key}={outline}" for key, _, outline in ordered if ":" in key],
            "shapes": "".join(self.shapes),
            "dtypes": sorted(self.dtypes),
            "scale": float(self.scale),
            "finite": self.finite,
            "empty": self.empty,
            "mixed": self.mixed,
        }
