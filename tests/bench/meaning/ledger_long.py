"""Exact arithmetic for the ledger of a cash account.

Money is a whole number of cents. Days are whole numbers counted from any fixed origin.
Rates are whole basis points (100 basis points make one per cent) and are never negative.

An entry is a (day, amount) pair: a positive amount is money in, a negative one money out.
Lists of entries may come in any order of days; entries of the same day take effect in the
order listed. An account holds nothing before its first entry, and a day's closing balance
includes all the entries of that day.

A period runs from day `first` to day `last`, both included, and is 1 to 36600 days long.
Wherever a result is rounded, it goes to the nearest cent, with halves away from zero.
"""

from bisect import bisect_left

Entry = tuple[int, int]

BASIS = 10000
DAYS_PER_YEAR = 365
LONGEST_PERIOD = 36600


def _check_period(first: int, last: int) -> None:
    if not 1 <= last - first + 1 <= LONGEST_PERIOD:
        raise ValueError("a period must be 1 to 36600 days long")


def _check_rate(rate: int) -> None:
    if rate < 0:
        raise ValueError("a rate must not be negative")


def _chronological(entries: list[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: entry[0])


def divide_rounded(numerator: int, denominator: int) -> int:
    """Return the whole number nearest to numerator / denominator, with halves away from zero.

    The denominator must be positive.
    """
    if denominator <= 0:
        raise ValueError("denominator must be positive")
    size = (2 * abs(numerator) + denominator) // (2 * denominator)
    return size if numerator >= 0 else -size


def format_amount(amount: int) -> str:
    """Write an amount in whole units with two decimals and commas between the thousands.

    A negative amount is put in parentheses and has no minus sign.
    """
    units, cents = divmod(abs(amount), 100)
    text = f"{units:,}.{cents:02d}"
    return f"({text})" if amount < 0 else text


def apply_rate(amount: int, rate: int) -> int:
    """Return `rate` basis points of the amount, rounded."""
    _check_rate(rate)
    return divide_rounded(amount * rate, BASIS)


def split_gross(gross: int, rate: int) -> tuple[int, int]:
    """Split a price that includes tax at `rate` on its net value into (net, tax).

    The net value is rounded and the tax is what remains, so the two add up to `gross`.
    """
    _check_rate(rate)
    net = divide_rounded(gross * BASIS, BASIS + rate)
    return net, gross - net


def allocate(amount: int, weights: list[int]) -> list[int]:
    """Divide an amount in proportion to the weights, so that the parts add up to it exactly.

    Each part is first cut towards zero to whole cents. The cents left over go one each to
    the parts that lost most by that, the earlier part first when losses are equal.
    Weights must be non-negative and not all zero.
    """
    total = sum(weights)
    if total == 0 or any(weight < 0 for weight in weights):
        raise ValueError("weights must be non-negative and not all zero")
    size = abs(amount)
    parts = [size * weight // total for weight in weights]
    order = sorted(range(len(weights)), key=lambda i: -(size * weights[i] % total))
    for i in order[: size - sum(parts)]:
        parts[i] += 1
    return parts if amount >= 0 else [-part for part in parts]


def tiered_fee(amount: int, tiers: list[tuple[int, int]]) -> int:
    """Return the fee on a non-negative amount under a scale of (threshold, rate) tiers.

    Each rate applies only to the slice of the amount between its own threshold and the
    next one; the last has no upper limit. Thresholds start at zero and strictly increase.
    The fee is rounded once, after the slices have been added up.
    """
    if amount < 0:
        raise ValueError("amount must not be negative")
    floors = [threshold for threshold, _ in tiers]
    if not floors or floors[0] != 0 or floors != sorted(set(floors)):
        raise ValueError("thresholds must start at zero and strictly increase")
    total = 0
    for (floor, rate), ceiling in zip(tiers, floors[1:] + [amount]):
        _check_rate(rate)
        total += max(0, min(amount, ceiling) - floor) * rate
    return divide_rounded(total, BASIS)


def balance_on(entries: list[Entry], day: int) -> int:
    """Return the closing balance of the given day."""
    return sum(amount for posted, amount in entries if posted <= day)


def running_balances(entries: list[Entry]) -> list[tuple[int, int]]:
    """Return a (day, balance just after it) pair for each entry, in the order they take effect."""
    balance = 0
    rows = []
    for day, amount in _chronological(entries):
        balance += amount
        rows.append((day, balance))
    return rows


def net_by_day(entries: list[Entry]) -> dict[int, int]:
    """Return the net movement of each day that has entries, keyed by day, earliest first.

    A day whose entries cancel out is present, with a movement of zero.
    """
    totals: dict[int, int] = {}
    for day, amount in _chronological(entries):
        totals[day] = totals.get(day, 0) + amount
    return totals


def daily_balances(entries: list[Entry], first: int, last: int) -> list[int]:
    """Return the closing balance of every day of the period, in order."""
    _check_period(first, last)
    movements = net_by_day(entries)
    balance = balance_on(entries, first - 1)
    balances = []
    for day in range(first, last + 1):
        balance += movements.get(day, 0)
        balances.append(balance)
    return balances


def turnover(entries: list[Entry], first: int, last: int) -> tuple[int, int]:
    """Return (money in, money out) over the period, both as non-negative amounts.

    Entries are not netted against each other, even on the same day.
    """
    _check_period(first, last)
    amounts = [amount for day, amount in entries if first <= day <= last]
    money_in = sum(amount for amount in amounts if amount > 0)
    money_out = sum(-amount for amount in amounts if amount < 0)
    return money_in, money_out


def average_balance(entries: list[Entry], first: int, last: int) -> int:
    """Return the mean of the closing balances of the period's days, rounded."""
    balances = daily_balances(entries, first, last)
    return divide_rounded(sum(balances), len(balances))


def accrued_interest(
    entries: list[Entry], first: int, last: int, credit_rate: int, debit_rate: int
) -> int:
    """Return the simple interest for the period: positive if earned, negative if owed.

    Each day, a positive closing balance earns 1/365 of the yearly `credit_rate` and a
    negative one is charged 1/365 of the yearly `debit_rate`. Only the total is rounded.
    """
    _check_rate(credit_rate)
    _check_rate(debit_rate)
    total = 0
    for balance in daily_balances(entries, first, last):
        total += balance * (credit_rate if balance > 0 else debit_rate)
    return divide_rounded(total, BASIS * DAYS_PER_YEAR)


def overdrawn_spells(entries: list[Entry], first: int, last: int) -> list[tuple[int, int]]:
    """Return, in order, each unbroken run of the period's days that closed below zero.

    A run is given as (its first day, its last day) and is cut off at the period's ends.
    """
    spells: list[tuple[int, int]] = []
    for day, balance in enumerate(daily_balances(entries, first, last), start=first):
        if balance >= 0:
            continue
        if spells and spells[-1][1] == day - 1:
            spells[-1] = (spells[-1][0], day)
        else:
            spells.append((day, day))
    return spells


def reconcile(book: list[Entry], bank: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    """Match our entries with the bank's and return (only in the book, only at the bank).

    Two entries match when both day and amount agree. Matching is one to one: an entry
    recorded twice on one side and once on the other leaves one copy unmatched. The copies
    listed first are matched first, and both results keep the order of their inputs.
    """
    only_bank = list(bank)
    only_book = []
    for entry in book:
        if entry in only_bank:
            only_bank.remove(entry)
        else:
            only_book.append(entry)
    return only_book, only_bank


def settle_invoices(invoices: list[Entry], payment: int) -> tuple[list[Entry], int]:
    """Apply a payment to (due day, amount owed) invoices, the earliest due first.

    An invoice that cannot be paid in full takes whatever remains of the payment.
    Invoices due on the same day are paid in the order listed. Return the invoices that are
    still open, in paying order and with what is left to pay on each, together with the
    unused part of the payment. Amounts owed are positive and the payment is not negative.
    """
    if payment < 0 or any(owed <= 0 for _, owed in invoices):
        raise ValueError("invoices must be positive and the payment not negative")
    still_open = []
    left = payment
    for due, owed in _chronological(invoices):
        applied = min(owed, left)  # mistake: applied = owed if owed <= left else 0
        left -= applied
        if applied < owed:
            still_open.append((due, owed - applied))
    return still_open, left


def age_invoices(invoices: list[Entry], today: int) -> list[int]:
    """Total (due day, amount owed) invoices into five bands by how late they are today.

    The bands are: not late (due today or afterwards), 1 to 30 days late, 31 to 60 days,
    61 to 90 days, and more than 90 days.
    """
    limits = (0, 30, 60, 90)
    bands = [0] * (len(limits) + 1)
    for due, owed in invoices:
        bands[bisect_left(limits, today - due)] += owed
    return bands


class Account:
    """A cash account with an overdraft limit, whose entries are posted in order of day."""

    def __init__(self, overdraft_limit: int = 0) -> None:
        """Open an empty account whose balance may fall as far as minus `overdraft_limit`."""
        if overdraft_limit < 0:
            raise ValueError("overdraft_limit must not be negative")
        self._limit = overdraft_limit
        self._entries: list[Entry] = []
        self._balance = 0

    def balance(self) -> int:
        """Return the balance after everything posted so far."""
        return self._balance

    def available(self) -> int:
        """Return the most that could be taken out now without going past the overdraft limit."""
        return self._balance + self._limit

    def entries(self) -> list[Entry]:
        """Return a copy of the entries, in the order they were posted."""
        return list(self._entries)

    def post(self, day: int, amount: int) -> int:
        """Record an entry and return the new balance.

        Raise ValueError, and change nothing, if the day is before that of the latest entry
        or if the entry would take the balance past the overdraft limit.
        """
        if self._entries and day < self._entries[-1][0]:
            raise ValueError("entries must be posted in order of day")
        if -amount > self.available():
            raise ValueError("insufficient funds")
        self._entries.append((day, amount))
        self._balance += amount
        return self._balance

    def undo(self) -> Entry:
        """Remove and return the latest entry, leaving the account as if it had not been posted.

        Raise ValueError if there are no entries.
        """
        if not self._entries:
            raise ValueError("nothing to undo")
        day, amount = self._entries.pop()
        self._balance -= amount
        return day, amount

    def statement(self, first: int, last: int) -> dict[str, int]:
        """Summarise a period under the keys "opening", "in", "out" and "closing".

        The opening balance is the closing balance of the day before the period. Money in
        and money out are both non-negative, and opening + in - out equals closing.
        """
        money_in, money_out = turnover(self._entries, first, last)
        return {
            "opening": balance_on(self._entries, first - 1),
            "in": money_in,
            "out": money_out,
            "closing": balance_on(self._entries, last),
        }
