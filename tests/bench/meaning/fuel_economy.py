"""Conversions between the usual measures of a vehicle's fuel use.

Every quantity must lie between 1e-6 and 1e9; anything else raises ValueError.
"""

KM_PER_MILE = 1.609344
LITRES_PER_GALLON = {"us": 3.785411784, "imperial": 4.54609}


def _check(*quantities):
    if not all(1e-6 <= quantity <= 1e9 for quantity in quantities):
        raise ValueError("quantities must be between 1e-6 and 1e9")


def _litres(gallon):
    if gallon not in LITRES_PER_GALLON:
        raise ValueError("gallon must be 'us' or 'imperial'")
    return LITRES_PER_GALLON[gallon]


def litres_per_100km(mpg, gallon="us"):
    """Convert miles per gallon to litres per 100 km. `gallon` is "us" or "imperial"."""
    _check(mpg)
    return 100 * _litres(gallon) / (mpg * KM_PER_MILE)


def range_km(litres, mpg, gallon="us"):
    """Return how many kilometres a vehicle doing `mpg` covers on `litres` of fuel."""
    _check(litres, mpg)
    return litres / _litres(gallon) * mpg * KM_PER_MILE


def trip_mpg(legs):
    """Return the miles per gallon achieved over a whole trip.

    `legs` is a non-empty list of (miles, mpg) pairs. A vehicle that held the returned
    figure all the way would burn the same amount of fuel as the legs did together.
    """
    if not legs:
        raise ValueError("a trip needs at least one leg")
    for miles, mpg in legs:
        _check(miles, mpg)
    total = sum(miles for miles, _ in legs)
    return total / sum(d / mpg for d, mpg in legs)  # mistake: return sum(d * mpg for d, mpg in legs) / total
