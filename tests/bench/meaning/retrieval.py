"""Quality measures for a ranked list of search results.

`ranked` lists distinct document ids, best first. `relevant` is the set of ids that should
have been found; some of them may be absent from `ranked`.
"""


def _hit_ranks(ranked: list[int], relevant: set[int]) -> list[int]:
    if len(set(ranked)) != len(ranked):
        raise ValueError("ranked must not repeat a document")
    return [rank for rank, doc in enumerate(ranked, start=1) if doc in relevant]


def precision_at(ranked: list[int], relevant: set[int], k: int) -> float:
    """Return the share of the first `k` positions that hold a relevant document.

    Positions beyond the end of the list count as not relevant. `k` must be at least 1.
    """
    if k < 1:
        raise ValueError("k must be at least 1")
    return sum(rank <= k for rank in _hit_ranks(ranked, relevant)) / k


def reciprocal_rank(ranked: list[int], relevant: set[int]) -> float:
    """Return one over the position (from 1) of the first relevant result, or 0 if there is none."""
    hits = _hit_ranks(ranked, relevant)
    return 1 / hits[0] if hits else 0.0


def average_precision(ranked: list[int], relevant: set[int]) -> float:
    """Return the mean, over all relevant documents, of the precision at each one's position.

    A relevant document that was not retrieved has a precision of zero.
    The result is 0 when nothing is relevant.
    """
    hits = _hit_ranks(ranked, relevant)
    if not hits:
        return 0.0
    total = sum(found / rank for found, rank in enumerate(hits, start=1))
    return total / len(relevant)  # mistake: return total / len(hits)
