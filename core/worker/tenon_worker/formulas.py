"""What the formulas in data/operations/ may call besides mpmath.

Each keeps its relative accuracy where the obvious expression, or mpmath's own function, would lose
it or take too long.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any, Callable

from mpmath import mp

Number = Any
Vector = Sequence[Number]

gcd = math.gcd
prod = math.prod


def softplus(x: Number) -> Number:
    return max(x, 0) + mp.log1p(mp.exp(-abs(x)))


def log_softmax(x: Vector) -> Vector:
    *rest, top = sorted(x)
    excess = mp.log1p(sum(mp.exp(v - top) for v in rest))
    return [v - top - excess for v in x]


def logsumexp(x: Vector) -> Number:
    return max(x) - max(log_softmax(x))


def log_share(share: Number, rest: Number) -> Number:
    """log(share), given that the two add up to one."""
    return mp.log(share) if share < rest else mp.log1p(-rest)


def huber(error: Number, delta: Number) -> Number:
    return error**2 / 2 if abs(error) <= delta else delta * (abs(error) - mp.mpf(delta) / 2)


def erfcx(x: Number) -> Number:
    if x > 1000:
        return mp.hyp2f0(1, 0.5, -1 / x**2) / (x * mp.sqrt(mp.pi))
    return mp.exp(x * x) * (2 if x < -1000 else mp.erfc(x))


def erfc(x: Number) -> Number:
    if mp.im(x) or abs(x) <= 1000:
        return mp.erfc(x)
    x = mp.re(x)
    return erfcx(x) * mp.exp(-x * x) if x > 0 else 2 - erfc(-x)


def erfcinv(y: Number) -> Number:
    if y > 1:
        return -erfcinv(2 - y)
    if y > 0.1:
        return mp.erfinv(1 - y)
    x = step = mp.sqrt(-mp.log(y))
    while abs(step) > mp.sqrt(mp.eps) / 16:
        scaled = erfcx(x)
        step = (mp.log(scaled / y) - x * x) * scaled * mp.sqrt(mp.pi) / 2
        x += step
    return x


def ndtr(x: Number) -> Number:
    return erfc(-x / mp.sqrt(2)) / 2


def log_ndtr(x: Number) -> Number:
    return mp.log(ndtr(x)) if x < 0 else mp.log1p(-ndtr(-x))


def betaln(a: Number, b: Number) -> Number:
    with mp.extraprec(max(0, mp.mag(a + b))):
        return mp.loggamma(a) + mp.loggamma(b) - mp.loggamma(a + b)


def dilog(z: Number) -> Number:
    if z < -1:
        return -dilog(1 / z) - mp.pi**2 / 6 - mp.log(-z) ** 2 / 2
    if z < -0.5:
        return -dilog(z / (z - 1)) - mp.log1p(-z) ** 2 / 2
    if 0.5 < z < 1:
        return mp.pi**2 / 6 - mp.log(z) * mp.log1p(-z) - dilog(1 - z)
    return z * mp.hyper([1, 1, 1], [2, 2], z) if z < 1 else mp.polylog(2, z)


def _continued_fraction(first: Number, terms: Iterable[tuple[Number, Number]]) -> Number:
    """first + a1 / (b1 + a2 / (b2 + ...)), by Lentz's method."""
    value = upper = first
    lower = mp.zero
    for a, b in terms:
        lower = 1 / (b + a * lower)
        upper = b + a / upper
        value *= upper * lower
        if abs(upper * lower - 1) < 16 * mp.eps:
            break
    return value


def _gamma_tail(a: Number, x: Number) -> Number:
    """The smaller of P(a, x) and Q(a, x), roughly: P when x < a."""
    with mp.extraprec(40):
        front = mp.exp(a * mp.log(x) - x - mp.loggamma(a))
        if abs(x - a) < 2 * mp.sqrt(a):  # where both fractions are slow
            p = front / a * mp.hyp1f1(1, a + 1, x, force_series=True, maxterms=10**7)
            return p if x < a else 1 - p
        if x >= a:
            upper = ((n * (a - n), x - a + 2 * n + 1) for n in itertools.count(1))
            return front / _continued_fraction(x - a + 1, upper)
        lower = ((n * x, a - x + n) for n in itertools.count(1))
        return front / _continued_fraction(a - x, lower)


def gamma_p(a: Number, x: Number) -> Number:
    if max(a, x) < 200:
        return mp.gammainc(a, 0, x, regularized=True)
    return _gamma_tail(a, x) if x < a else 1 - _gamma_tail(a, x)


def gamma_q(a: Number, x: Number) -> Number:
    if max(a, x) < 200:
        return mp.gammainc(a, x, mp.inf, regularized=True)
    return 1 - _gamma_tail(a, x) if x < a else _gamma_tail(a, x)


def beta_i(a: Number, b: Number, x: Number) -> Number:
    """The regularised incomplete beta function."""
    if x in (0, 1):
        return x

    def tail(a: Number, b: Number, x: Number) -> Number:
        def term(n: int) -> tuple[Number, int]:
            m = n // 2
            top = -(a + m) * (a + b + m) if n % 2 else m * (b - m)
            return top * x / ((a + n - 1) * (a + n)), 1

        front = mp.exp(a * mp.log(x) + b * mp.log1p(-x) - betaln(a, b)) / a
        return front / _continued_fraction(mp.one, map(term, itertools.count(1)))

    with mp.extraprec(30):
        return tail(a, b, x) if x * (a + b + 2) < a + 1 else 1 - tail(b, a, 1 - x)


def student_cdf(t: Number, df: Number) -> Number:
    tail = beta_i(df / 2, mp.mpf(0.5), df / (df + t * t)) / 2
    return tail if t < 0 else 1 - tail


def hurwitz(s: Number, q: Number) -> Number:
    """The sum of (q + k)**-s, by Euler and Maclaurin."""
    s, q = mp.mpf(s), mp.mpf(q)
    count = int(max(0, mp.prec // 4 + s - q))
    total = mp.fsum((q + k) ** -s for k in range(count))
    q += count
    total += q**-s * (q / (s - 1) + 0.5)
    factor = s * q ** (-s - 1) / 2
    for k in range(2, 2 * mp.prec, 2):
        term = mp.bernoulli(k) * factor
        total += term
        if abs(term) < mp.eps * abs(total):
            break
        factor *= (s + k - 1) * (s + k) / ((k + 1) * (k + 2) * q * q)
    return total


def recur(n: Number, second: Number, step: Callable[[int, Number, Number], Number]) -> Number:
    """Term n of the sequence that starts 1, second and goes on with step(k, term k, term k - 1)."""
    older, newer = mp.one, second
    for k in range(1, int(n) + 1):
        older, newer = newer, step(k, newer, older)
    return older


def mean(x: Vector) -> Number:
    return mp.fsum(x) / len(x)


def moment(x: Vector, order: int) -> Number:
    centre = mean(x)
    return mean([(v - centre) ** order for v in x])


def variance(x: Vector, ddof: int) -> Number:
    return moment(x, 2) * len(x) / (len(x) - ddof)


def covariance(x: Vector, y: Vector) -> Number:
    x_centre, y_centre = mean(x), mean(y)
    return mp.fsum((u - x_centre) * (v - y_centre) for u, v in zip(x, y)) / (len(x) - 1)


def quantile(x: Vector, q: Number) -> Number:
    ordered = sorted(x)
    place = mp.mpf(q) * (len(x) - 1)
    low, high = ordered[int(mp.floor(place))], ordered[int(mp.ceil(place))]
    return low + mp.frac(place) * (high - low)


def scan(x: Vector, reduce: Callable[[Vector], Number]) -> Vector:
    return list(itertools.accumulate(x, lambda so_far, v: reduce([so_far, v])))


def length(x: Vector) -> Number:
    return mp.sqrt(mp.fsum(x, absolute=True, squared=True))


def dot(x: Vector, y: Vector) -> Number:
    return mp.fdot(x, y)


def matmul(a: Sequence[Vector], b: Sequence[Vector]) -> Sequence[Vector]:
    return [[dot(row, column) for column in zip(*b)] for row in a]


def singular_values(a: Sequence[Vector]) -> Vector:
    return sorted(mp.svd(mp.matrix(a), compute_uv=False), reverse=True)[: min(len(a), len(a[0]))]


def dft(x: Vector, sign: int = -1) -> Vector:
    n = len(x)
    roots = [mp.expjpi(mp.mpf(2 * sign * k) / n) for k in range(n)]
    return [dot(x, [roots[i * k % n] for i in range(n)]) for k in range(n)]


def idft(x: Vector) -> Vector:
    return [v / len(x) for v in dft(x, 1)]


def hermitian(half: Vector) -> Vector:
    """The spectrum of even length that has this first half."""
    return [*half, *(mp.conj(v) for v in half[-2:0:-1])]


def both_axes(transform: Callable[[Vector], Vector], rows: Sequence[Vector]) -> Sequence[Vector]:
    columns = [transform(column) for column in zip(*map(transform, rows))]
    return [list(row) for row in zip(*columns)]


def standardized(x: Vector, epsilon: Number) -> Vector:
    centre, spread = mean(x), mp.sqrt(moment(x, 2) + epsilon)
    return [(v - centre) / spread for v in x]
