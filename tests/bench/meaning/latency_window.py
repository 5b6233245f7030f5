"""Summary statistics over the most recent request latencies."""

from collections import deque


class LatencyWindow:
    """Holds the latest `size` latencies, each a whole number of milliseconds from 0 to 10**9."""

    def __init__(self, size: int) -> None:
        """Start an empty window with room for `size` samples (1 to 10**6)."""
        if not 1 <= size <= 10**6:
            raise ValueError("size must be between 1 and 10**6")
        self._size = size
        self._samples: deque[int] = deque()
        self._total = 0
        self._peak = 0

    def add(self, millis: int) -> None:
        """Record a latency, dropping the oldest one if the window is already full."""
        if not 0 <= millis <= 10**9:
            raise ValueError("millis must be between 0 and 10**9")
        self._samples.append(millis)
        self._total += millis
        self._peak = max(self._peak, millis)
        if len(self._samples) > self._size:
            oldest = self._samples.popleft()
            self._total -= oldest
            if oldest >= self._peak:  # mistake: if oldest > self._peak:
                self._peak = max(self._samples)

    def count(self) -> int:
        """Return how many samples the window holds now."""
        return len(self._samples)

    def mean(self) -> float:
        """Return the mean of the samples now in the window, or 0.0 if it is empty."""
        return self._total / len(self._samples) if self._samples else 0.0

    def peak(self) -> int:
        """Return the largest sample now in the window, or 0 if it is empty."""
        return self._peak
