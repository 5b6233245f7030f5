"""The measures in which core/write/require.c states a requirement's limits on a value."""

from __future__ import annotations

from typing import Any


def shape(value: Any) -> tuple[int, ...]:
    if isinstance(value, (list, tuple)):
        return (len(value), *(shape(value[0]) if value else ()))
    return () if isinstance(value, (int, float)) else tuple(value.shape)


def _numbers(value: Any) -> list[Any]:
    value = value.numpy() if hasattr(value, "numpy") and not hasattr(value, "tolist") else value
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, (list, tuple)):
        return [number for item in value for number in _numbers(item)]
    return [] if isinstance(value, bool) else [value + 0]


def has_dtype(value: Any, name: str) -> bool:
    return str(getattr(value.dtype, "name", value.dtype)).rpartition(".")[2] == name


def has_type(value: Any, name: str) -> bool:
    names = [base.__name__ for base in type(value).__mro__]
    return (name in names or name == "None" and value is None) and (name, names[0]) != (
        "int",
        "bool",
    )


MEASURES = {
    "shape": shape,
    "low": lambda value: min(_numbers(value)),
    "high": lambda value: max(_numbers(value)),
    "has_dtype": has_dtype,
    "has_type": has_type,
    "same": lambda value, choice: type(value) is type(choice) and value == choice,
}
