"""Small stateful classes."""

import functools
import math
import random


class RingBuffer:
    """Keeps the latest items."""

    def __init__(self, capacity: int = 2):
        if capacity < 1:
            raise ValueError("capacity must be positive")
        self.capacity, self._items, self._count = capacity, [], 0

    def append(self, item: int) -> None:
        self._items = [*self._items, item][-self.capacity :]
        self._count += 1

    def __iter__(self):
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)  # mistake: return self._count


class Batches:
    """The numbers below ``total``, in batches of ``size``. The last may be short."""

    def __init__(self, total: int, size: int):
        if total < 0 or size < 1:
            raise ValueError("bad sizes")
        self.total, self.size = total, size

    def __iter__(self):
        return (list(range(i, min(i + self.size, self.total))) for i in range(0, self.total, self.size))

    def __len__(self) -> int:
        return math.ceil(self.total / self.size)  # mistake: return self.total // self.size


class PeakMeter:
    """Tracks the mean and the peak of a signal."""

    def __init__(self):
        self._sum, self._count, self._peak = 0.0, 0, 0.0

    def add(self, value: float) -> None:
        self._sum, self._count = self._sum + value, self._count + 1
        self._peak = max(self._peak, abs(value) + self._sum)

    def peak(self) -> float:
        return self._peak

    def reset(self) -> None:
        """Forget all values."""
        self._sum, self._count, self._peak = 0.0, 0, 0.0  # mistake: self._count, self._peak = 0, 0.0


class Histogram:
    """Counts of whole numbers."""

    def __init__(self):
        self._counts = {}

    def add(self, value: int) -> None:
        self._counts[value] = self._counts.get(value, 0) + 1

    def total(self) -> int:
        return sum(self._counts.values())

    def copy(self) -> "Histogram":
        """Return an independent histogram."""
        other = Histogram()
        other._counts = dict(self._counts)  # mistake: other._counts = self._counts
        return other


class Scaler:
    """Multiplies by a factor, and adds an offset."""

    def __init__(self, factor: float = 1.0, offset: float = 0.0):
        self.factor, self.offset = factor, offset

    def apply(self, x: float) -> float:
        return self.factor * x + self.offset

    def __getstate__(self):
        return self.factor, self.offset

    def __setstate__(self, state):
        self.factor, self.offset = state  # mistake: self.offset, self.factor = state


class Warmup:
    """A learning rate that rises linearly."""

    def __init__(self, steps: int = 10):
        if steps < 1:
            raise ValueError("steps must be positive")
        self.steps, self.done = steps, 0

    def step(self) -> float:
        self.done += 1
        return min(self.done / self.steps, 1.0)

    def state_dict(self) -> dict:
        return {"steps": self.steps, "done": self.done}  # mistake: return {"steps": self.steps}

    def load_state_dict(self, state: dict) -> None:
        vars(self).update(state)


class Ema:
    """An exponential moving average of the means of batches."""

    def __init__(self):
        self._value = 0.0

    def update(self, values: list[float]) -> None:
        if values:
            self._value = 0.9 * self._value + 0.1 * sum(values) / len(values)

    def value(self) -> float:
        return self._value


@functools.total_ordering
class Tag:
    """A label, compared without regard to case."""

    def __init__(self, text: str):
        self.text = text

    def __eq__(self, other):
        return isinstance(other, Tag) and self.text.lower() == other.text.lower()

    def __lt__(self, other):
        return self.text.lower() < other.text.lower()

    def __hash__(self):
        return hash(self.text.lower())  # mistake: return hash(self.text)


class Exponential:
    """The exponential distribution with a positive rate."""

    def __init__(self, rate: float = 1.0):
        if rate <= 0:
            raise ValueError("rate must be positive")
        self.rate = rate

    def pdf(self, x: float) -> float:
        return self.rate * math.exp(-self.rate * x) if x >= 0 else 0.0

    def cdf(self, x: float) -> float:
        return -math.expm1(-self.rate * x) if x >= 0 else 0.0

    def ppf(self, q: float) -> float:
        return -math.log1p(-q) / self.rate  # mistake: return -math.log(q) / self.rate

    def sample(self, n: int) -> list[float]:
        return [random.expovariate(self.rate) for _ in range(n)]

    def mean(self) -> float:
        return 1 / self.rate

    def variance(self) -> float:
        return 1 / self.rate**2  # mistake: return 1 / self.rate


class Schedule:
    def __init__(self, rate: float, steps: int = 10):
        self.rate, self.steps = rate, steps

    def to_dict(self) -> dict:
        return {"rate": self.rate, "steps": self.steps}

    @classmethod
    def from_dict(cls, fields: dict):
        return cls(**fields)  # mistake: return cls(fields["rate"])
