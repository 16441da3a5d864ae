"""Writes the models of gallery.sh into a folder, as OBJ files with vertex colours."""

import sys
from collections.abc import Callable, Iterable, Iterator
from colorsys import hsv_to_rgb
from math import cos, pi, sin, tau
from pathlib import Path

Triple = tuple[float, float, float]
Vertex = tuple[float, ...]  # x, y, z, red, green, blue
Quad = list[Vertex]


def surface(vertex: Callable[[float, float], Vertex], across: int, down: int) -> Iterator[Quad]:
    """A function of the unit square, as quads."""
    corners = (0, 0), (1, 0), (1, 1), (0, 1)
    for i in range(across):
        for j in range(down):
            yield [vertex((i + a) / across, (j + b) / down) for a, b in corners]


def lathe(
    at: Triple, profile: list[tuple[float, float]], sides: int, colour: Triple
) -> Iterator[Quad]:
    """Pairs of radius and height, turned about an upright axis."""

    def vertex(u: float, v: float) -> Vertex:
        radius, height = profile[round(v * (len(profile) - 1))]
        return at[0] + radius * cos(tau * u), at[1] + height, at[2] + radius * sin(tau * u), *colour

    return surface(vertex, sides, len(profile) - 1)


def ball(at: Triple, radius: float, rings: int, colour: Triple) -> Iterator[Quad]:
    angles = [pi * ring / rings for ring in range(rings + 1)]
    return lathe(at, [(radius * sin(a), radius * cos(a)) for a in angles], 2 * rings, colour)


def grove() -> Iterator[Quad]:
    yield from lathe((0, 0, 0), [(0, 0), (4.6, 0), (4.6, -0.25)], 14, (0.55, 0.85, 0.4))
    yield from lathe((0, 0, 0), [(4.5, -0.25), (3.6, -1.3), (0, -2.4)], 14, (0.8, 0.55, 0.4))
    yield from lathe((1.3, 0.02, 2), [(0, 0), (1.5, 0)], 11, (0.3, 0.7, 1))
    for storey in range(5):
        wall = [(0.75 - 0.06 * (storey + top), 0.55 * (storey + top)) for top in (0, 1)]
        yield from lathe((-0.3, 0, -0.4), wall, 10, (1, 1, 0.95) if storey % 2 else (1, 0.25, 0.2))
    yield from lathe((-0.3, 2.75, -0.4), [(0, 0), (0.7, 0), (0, 0.7)], 10, (0.25, 0.4, 0.9))
    for tree in range(9):
        angle, size = 1.9 + 0.56 * tree, 0.8 + 0.25 * sin(5 * tree)
        x, z = (3.3 + 0.5 * cos(3 * tree)) * cos(angle), 3.4 * sin(angle)
        yield from lathe((x, 0, z), [(0.13, 0), (0.1, 0.8)], 6, (0.55, 0.35, 0.2))
        if tree % 2:
            crown = [(0, 0), (0.75 * size, 0), (0.3 * size, 0.8), (0.55 * size, 0.8), (0, 2 * size)]
            yield from lathe((x, 0.45, z), crown, 7, (0.1, 0.65, 0.45))
        else:
            yield from ball(
                (x, 1.3, z), 0.75 * size, 4, hsv_to_rgb((0.92 + 0.028 * tree) % 1, 0.75, 1)
            )


def knot() -> Iterator[Quad]:
    def vertex(u: float, v: float) -> Vertex:
        radius = 2 + 0.85 * cos(3 * tau * u) + 0.45 * cos(tau * v)
        depth = 0.85 * sin(3 * tau * u) + 0.45 * sin(tau * v)
        return radius * cos(2 * tau * u), radius * sin(2 * tau * u), depth, *hsv_to_rgb(u, 0.7, 1)

    return surface(vertex, 240, 24)


def wheel() -> Iterator[Quad]:
    yield from lathe(
        (0, 0, 0),
        [(0, -1), (1.1, 0), (1.1, 0.2), (0.15, 0.5), (0.15, 1.5), (0, 1.5)],
        48,
        (1, 0.95, 0.85),
    )
    for place in range(8):
        at = 2 * cos(tau * place / 8), 0, 2 * sin(tau * place / 8)
        yield from ball(at, 0.42, 16, hsv_to_rgb(place / 8, 0.75, 1))


def save(path: Path, quads: Iterable[Quad]) -> None:
    with path.open("w") as file:
        for quad in quads:
            for vertex in quad:
                # Rounding joins the seams, so that normals are smooth across them.
                print("v", *(f"{value:.4f}" for value in vertex), file=file)
            print("f -4 -3 -2 -1", file=file)


for model in grove, knot, wheel:
    save(Path(sys.argv[1], f"{model.__name__}.obj"), model())
