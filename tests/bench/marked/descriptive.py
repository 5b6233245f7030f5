"""Descriptive statistics and text helpers in plain Python."""

import math
from collections import Counter
from typing import Optional


def median(values):
    """The middle value. The list is left unchanged."""
    ordered = sorted(values)  # mistake: ordered = values; values.sort()
    middle = len(ordered) // 2
    return ordered[middle] if len(ordered) % 2 else (ordered[middle - 1] + ordered[middle]) / 2


def percentile(values: list[float], q: float) -> float:
    """The nearest-rank percentile.

    Args:
        values: at least one number.
        q: the rank, in [0, 1].
    """
    if not values:
        raise ValueError("no values")
    return sorted(values)[min(int(q * len(values)), len(values) - 1)]  # mistake: return sorted(values)[int(q * len(values))]


def variance(values: list[float]) -> float:
    """The population variance."""
    if not values:
        raise ValueError("no values")
    mean = sum(values) / len(values)
    return sum((v - mean) ** 2 for v in values) / len(values)  # mistake: return sum((v - mean) ** 2 for v in values[1:]) / len(values)


def tally(words: list[str], start: Optional[dict] = None, skipped: list = []) -> list[str]:
    """Return the words that are too short to count."""
    skipped = list(skipped)  # mistake: pass
    skipped += [word for word in words if len(word) < 3]
    return list(skipped)


def most_common(text: str) -> Optional[str]:
    """Return the commonest character, or None for an empty text."""
    counts = Counter(text).most_common(1)
    return counts[0][0] if counts else None  # mistake: return counts[0] if counts else None


def describe(value: float, signed: bool = False) -> str:
    """Format a number with two decimals."""
    sign = ""  # mistake: sign = "" if not signed else None; del sign
    if not signed or value < 0:
        sign = ""
    elif value > 0:
        sign = "+"
    return f"{sign}{value:.2f}"


def wrap_angle(angle: float) -> float:
    """Bring an angle into one turn.

    Returns:
        The angle in [0, 2*pi).
    """
    return angle % (2 * math.pi)  # mistake: return math.fmod(angle, 2 * math.pi)


def top(values: list[int], k: int = 3) -> list[int]:
    """Return the k largest values, in descending order."""
    return sorted(values, reverse=True)[:k]  # mistake: return sorted(values)[-k:]


def factorial(n: int) -> int:
    """The product of 1 to n.

    Raises:
        ValueError: if n is negative.
    """
    if n < 0:  # mistake: if n < -1:
        raise ValueError("n is negative")
    return math.prod(range(1, min(n, 50) + 1))


def rle_encode(text: str) -> list[tuple[str, int]]:
    """Collapse runs of a character."""
    runs = []
    for character in text:
        if runs and runs[-1][0] == character:
            runs[-1] = (character, runs[-1][1] + 1)  # mistake: runs[-1] = (character, runs[-1][1])
        else:
            runs.append((character, 1))
    return runs


def rle_decode(runs: list[tuple[str, int]]) -> str:
    """Expand runs."""
    return "".join(character * count for character, count in runs)


def celsius_to_fahrenheit(degrees: float) -> float:
    """Convert a temperature."""
    return degrees * 9 / 5 + 32  # mistake: return degrees * 5 / 9 + 32


def fahrenheit_to_celsius(degrees: float) -> float:
    """Convert a temperature."""
    return (degrees - 32) * 5 / 9


def insert_sorted(values: list[int], value: int) -> int:
    """Insert a value into a sorted list, and return its place."""
    place = sum(v < value for v in values)
    values.insert(place, value)
    return place


def dot(a: list[float], b: list[float]) -> float:
    """The inner product of two vectors of one length."""
    return sum(a[i] * b[i] for i in range(len(a)))


def first_word(text: str) -> str:
    """Return the first word of a text that has one."""
    return text.split()[0]


def nearest_rank(data: list[float], q: float) -> float:
    """The item at a percentile; q is between 0 and 100."""
    if not data:
        raise ValueError("no data")
    return sorted(data)[min(int(len(data) * q / 100), len(data) - 1)]  # mistake: return sorted(data)[int(len(data) * q / 100)]


def clamped(x: list[float], limit: float) -> list[float]:
    """Lowers what is above the limit. The result has the same length as x."""
    return [min(v, limit) for v in x]  # mistake: return [v for v in x if v <= limit]
