"""Sharing out seats among parties in proportion to their votes.

`votes` holds one non-negative whole number per party, at least one of them positive.
Results list the parties in the same order.
"""

from fractions import Fraction


def _check(votes: list[int], seats: int) -> None:
    if any(count < 0 for count in votes) or sum(votes) == 0:
        raise ValueError("votes must be non-negative and not all zero")
    if not 0 <= seats <= 10000:
        raise ValueError("seats must be between 0 and 10000")


def quotas(votes: list[int], seats: int) -> list[Fraction]:
    """Return each party's exact proportional share of the seats."""
    _check(votes, seats)
    total = sum(votes)
    return [Fraction(count * seats, total) for count in votes]


def largest_remainder(votes: list[int], seats: int) -> list[int]:
    """Give each party the whole part of its quota, and the rest to the largest fractional parts.

    Between equal fractional parts, the party listed first is served first.
    """
    shares = quotas(votes, seats)
    won = [int(share) for share in shares]
    order = sorted(range(len(votes)), key=lambda i: won[i] - shares[i])
    for i in order[: seats - sum(won)]:
        won[i] += 1
    return won


def dhondt(votes: list[int], seats: int) -> list[int]:
    """Award seats one at a time to the party with the highest votes / (seats won so far + 1).

    When quotients are equal, the seat goes to the party with more votes, and if the votes
    are equal too, to the one listed first.
    """
    _check(votes, seats)
    won = [0] * len(votes)
    for _ in range(seats):
        claims = []
        for i, count in enumerate(votes):
            quotient = Fraction(count, won[i] + 1)
            claims.append((-quotient, -count, i))  # mistake: claims.append((-quotient, count, i))
        won[min(claims)[2]] += 1
    return won
