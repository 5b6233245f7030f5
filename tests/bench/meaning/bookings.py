"""Room bookings as half-open intervals of whole minutes.

A booking (start, end) needs start < end and occupies start up to, but not including, end.
Lists of bookings may come in any order and may overlap in any way.
"""


def _ordered(bookings: list[tuple[int, int]]) -> list[tuple[int, int]]:
    if any(start >= end for start, end in bookings):
        raise ValueError("a booking must start before it ends")
    return sorted((start, end) for start, end in bookings)


def rooms_needed(bookings: list[tuple[int, int]]) -> int:
    """Return the greatest number of bookings that are in progress during any one minute."""
    events = []
    for start, end in _ordered(bookings):
        events += [(start, 1), (end, -1)]
    busy = most = 0
    for _, change in sorted(events):
        busy += change
        most = max(most, busy)
    return most


def free_slots(bookings: list[tuple[int, int]], opens: int, closes: int) -> list[tuple[int, int]]:
    """Return, in order, the maximal stretches from `opens` to `closes` that no booking occupies."""
    if opens > closes:
        raise ValueError("opens must not be after closes")
    slots = []
    cursor = opens
    for start, end in _ordered(bookings):
        if end <= opens or start >= closes:
            continue
        if start > cursor:
            slots.append((cursor, start))
        cursor = max(cursor, end)  # mistake: cursor = end
    if cursor < closes:
        slots.append((cursor, closes))
    return slots


def conflicts(bookings: list[tuple[int, int]], start: int, end: int) -> list[tuple[int, int]]:
    """Return, sorted, the bookings that share at least one minute with the booking (start, end)."""
    if start >= end:
        raise ValueError("a booking must start before it ends")
    return [(low, high) for low, high in _ordered(bookings) if low < end and start < high]
