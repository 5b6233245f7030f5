"""Fixed-rate loans repaid by equal payments at the end of each month.

Annual rates are nominal fractions from 0 to 1 (0.06 is 6% a year, or 0.5% a month).
Principals run from 0 to 1e12 and terms from 1 to 600 months. Nothing is rounded to cents.
"""

import math


def _check(principal: float, annual_rate: float, months: int) -> None:
    if not 0 <= principal <= 1e12:
        raise ValueError("principal must be between 0 and 1e12")
    if not 0 <= annual_rate <= 1:
        raise ValueError("annual_rate must be between 0 and 1")
    if not 1 <= months <= 600:
        raise ValueError("months must be between 1 and 600")


def _annuity(rate: float, count: int) -> float:
    return math.fsum((1 + rate) ** -k for k in range(1, count + 1))


def monthly_payment(principal: float, annual_rate: float, months: int) -> float:
    """Return the level payment that clears the loan in exactly `months` payments."""
    _check(principal, annual_rate, months)
    return principal / _annuity(annual_rate / 12, months)


def remaining_balance(principal: float, annual_rate: float, months: int, paid: int) -> float:
    """Return what is still owed just after `paid` of the payments have been made.

    This is the whole principal before the first payment and zero after the last.
    """
    payment = monthly_payment(principal, annual_rate, months)
    if not 0 <= paid <= months:
        raise ValueError("paid must be between 0 and months")
    return payment * _annuity(annual_rate / 12, months - paid)


def interest_portion(principal: float, annual_rate: float, months: int, number: int) -> float:
    """Return how much of payment `number` (the first is 1) is interest.

    That is one month's interest on what was owed during the month leading up to the payment.
    """
    if not 1 <= number <= months:
        raise ValueError("number must be between 1 and months")
    paid = number - 1  # mistake: paid = number
    return remaining_balance(principal, annual_rate, months, paid) * annual_rate / 12
