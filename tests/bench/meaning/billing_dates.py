"""Dates for subscriptions that renew monthly.

Arguments are `datetime.date` objects and whole numbers. A result that would fall outside
the years 1 to 9999 raises ValueError.
"""

import calendar
from datetime import date


def add_months(day, months):
    """Return the date `months` calendar months after `day` (before it, if negative).

    The day of the month is kept, unless the target month is too short for it, in which
    case that month's last day is used.
    """
    year, index = divmod(day.year * 12 + day.month - 1 + months, 12)
    if not 1 <= year <= 9999:
        raise ValueError("date out of range")
    last = calendar.monthrange(year, index + 1)[1]
    return date(year, index + 1, min(day.day, last))


def renewal_dates(start, count):
    """Return the first `count` renewal dates of a subscription that began on `start`.

    There is one in each month after the starting month. Each falls on the same day of the
    month as `start`, or on the last day of a month that has no such day.
    """
    if count < 0:
        raise ValueError("count must not be negative")
    dates = []
    due = start
    while len(dates) < count:
        due = add_months(start, len(dates) + 1)  # mistake: due = add_months(due, 1)
        dates.append(due)
    return dates


def days_left_in_month(day):
    """Return the number of days from `day` to the end of its month, counting `day` itself."""
    return calendar.monthrange(day.year, day.month)[1] - day.day + 1
