"""Measurements of simple polygons on an integer grid.

A polygon is a list of at least three (x, y) vertices in order round its boundary, either
clockwise or anticlockwise. The boundary must not touch or cross itself, and coordinates
must not exceed 10**9 in magnitude.
"""

import math

Point = tuple[int, int]


def _edges(vertices: list[Point]) -> list[tuple[Point, Point]]:
    if len(vertices) < 3:
        raise ValueError("a polygon needs at least three vertices")
    return [(vertices[i - 1], vertices[i]) for i in range(len(vertices))]


def _shoelace(vertices: list[Point]) -> int:
    return sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in _edges(vertices))


def area(vertices: list[Point]) -> float:
    """Return the area that the polygon encloses."""
    return abs(_shoelace(vertices)) / 2


def perimeter(vertices: list[Point]) -> float:
    """Return the length of the polygon's closed boundary."""
    return math.fsum(math.dist(a, b) for a, b in _edges(vertices))


def centroid(vertices: list[Point]) -> tuple[float, float]:
    """Return the centre of mass of the polygon, taken as a plate of uniform density."""
    scale = 3 * _shoelace(vertices)  # mistake: scale = 6 * area(vertices)
    if scale == 0:
        raise ValueError("the polygon has no area")
    sum_x = sum_y = 0
    for (x0, y0), (x1, y1) in _edges(vertices):
        cross = x0 * y1 - x1 * y0
        sum_x += (x0 + x1) * cross
        sum_y += (y0 + y1) * cross
    return sum_x / scale, sum_y / scale
