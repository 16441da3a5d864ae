"""Writes the models of gallery.sh into a folder, as PLY files with vertex colours."""

import struct
import sys
from collections.abc import Callable, Iterable, Iterator
from colorsys import hsv_to_rgb
from math import cos, dist, exp, hypot, pi, sin, tau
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
    at: Triple, profile: list[tuple[float, float]], sides: int, color: Triple
) -> Iterator[Quad]:
    """Pairs of radius and height, turned about an upright axis."""

    def vertex(u: float, v: float) -> Vertex:
        radius, height = profile[round(v * (len(profile) - 1))]
        return at[0] + radius * cos(tau * u), at[1] + height, at[2] + radius * sin(tau * u), *color

    return surface(vertex, sides, len(profile) - 1)


def ball(at: Triple, radius: float, rings: int, color: Triple) -> Iterator[Quad]:
    angles = [pi * ring / rings for ring in range(rings + 1)]
    return lathe(at, [(radius * sin(a), radius * cos(a)) for a in angles], 2 * rings, color)


def mix(a: Triple, b: Triple, share: float) -> Triple:
    share = min(max(share, 0), 1)
    return a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share, a[2] + (b[2] - a[2]) * share


def height(x: float, z: float) -> float:
    """Of the island's ground, above the sea."""
    hills = (-0.3, -0.9, 1.5, 1.9), (-2.2, 0.7, 0.95, 1.3), (1.9, -0.3, 0.9, 1.3), (0, 1, 0.55, 1.2)
    rise = sum(top * exp(-((hypot(x - a, z - b) / width) ** 2.6)) for a, b, top, width in hills)
    return 0.8 * rise - 0.3 + 0.04 * sin(3 * x + 1) * cos(2.5 * z)


def ground(u: float, v: float) -> Vertex:
    x, z = 5 * v * cos(tau * u), 5 * v * sin(tau * u)
    y = height(x, z)
    sand = 1, 0.92, 0.65
    if y < 0:
        water = mix((0.5, 0.95, 0.95), (0.15, 0.55, 1), (-y - 0.08) / 0.22)
        return x, 0, z, *mix(sand, water, -y / 0.12)
    grass = mix((0.62, 0.92, 0.35), (0.35, 0.78, 0.35), y / 1.3)
    return x, y, z, *mix(sand, grass, (y - 0.05) / 0.3)


def on_ground(x: float, z: float) -> Triple:
    return x, height(x, z) - 0.05, z


def lighthouse(at: Triple) -> Iterator[Quad]:
    for storey in range(5):
        wall = [(0.6 - 0.045 * (storey + top), 0.45 * (storey + top) - 0.1) for top in (0, 1)]
        yield from lathe(at, wall, 24, (1, 1, 0.97) if storey % 2 else (1, 0.25, 0.22))
    yield from lathe(at, [(0.37, 2.1), (0.58, 2.2), (0.58, 2.3), (0, 2.3)], 24, (0.3, 0.36, 0.5))
    yield from lathe(at, [(0.3, 2.3), (0.3, 2.7)], 6, (1, 0.9, 0.3))
    yield from lathe(at, [(0, 2.7), (0.48, 2.7), (0.04, 3.1), (0, 3.35)], 24, (1, 0.25, 0.22))


def cottage(at: Triple, roof: Triple) -> Iterator[Quad]:
    yield from lathe(at, [(0.45, -0.3), (0.45, 0.45)], 4, (1, 0.96, 0.86))
    yield from lathe(at, [(0, 0.45), (0.6, 0.45), (0, 0.9)], 4, roof)


def tree(at: Triple, size: float, crown: Triple | None) -> Iterator[Quad]:
    """A fir, unless its crown has a colour."""
    yield from lathe(at, [(0.08, 0), (0.06, 0.6 * size)], 8, (0.6, 0.4, 0.25))
    if crown:
        yield from ball((at[0], at[1] + 0.85 * size, at[2]), 0.42 * size, 7, crown)
        return
    for tier in range(3):
        radius, base = (0.48 - 0.11 * tier) * size, (0.3 + 0.32 * tier) * size
        cone = [(0, base), (radius, base), (0, base + 0.6 * size)]
        yield from lathe(at, cone, 12, (0.1, 0.6 + 0.07 * tier, 0.42))


def boat(x: float, z: float, color: Triple) -> Iterator[Quad]:
    def hull(u: float, v: float) -> Vertex:
        width, y = ((0.7, 0), (1, 0.2), (0, 0.17))[round(2 * v)]
        return x + 0.6 * width * cos(tau * u), y, z + 0.22 * width * sin(tau * u), *color

    yield from surface(hull, 16, 2)
    for reach, top in (-0.55, 1.25), (0.45, 1.05):

        def sail(u: float, v: float, reach: float = reach, top: float = top) -> Vertex:
            belly = 0.1 * sin(pi * u) * (1 - v)
            return x + reach * (0.05 + u * (1 - v)), 0.28 + (top - 0.28) * v, z + belly, 1, 1, 1

        yield from surface(sail, 4, 4)


def island() -> Iterator[Quad]:
    yield from surface(ground, 88, 56)
    yield from lathe((0, 0, 0), [(5, 0), (5, -0.35)], 88, (0.15, 0.55, 1))
    yield from lathe((0, 0, 0), [(5, -0.35), (5, -0.6), (0, -0.6)], 88, (0.95, 0.78, 0.55))
    yield from lighthouse(on_ground(-0.2, -0.7))
    yield from cottage(on_ground(0.4, 1.1), (0.95, 0.45, 0.25))
    yield from cottage(on_ground(1.7, 0.3), (0.3, 0.5, 1))
    for x, z, size in (-2.6, 0.3, 1.1), (-1.7, -0.6, 1.25), (1.3, -1.5, 1.2), (2.4, -0.8, 1):
        yield from tree(on_ground(x, z), size, None)
    for x, z, hue in (-2.2, 1.3, 0.93), (-1.2, 0.9, 0.12), (2.6, 0, 0.06):
        yield from tree(on_ground(x, z), 0.9, hsv_to_rgb(hue, 0.62, 1))
    yield from boat(0.3, 3.7, (1, 0.3, 0.25))
    yield from boat(3.3, 2.2, (1, 0.8, 0.2))


def knot() -> Iterator[Quad]:
    def path(u: float) -> Triple:
        radius = 2 + 0.85 * cos(3 * tau * u)
        return radius * cos(2 * tau * u), radius * sin(2 * tau * u), 0.85 * sin(3 * tau * u)

    def vertex(u: float, v: float) -> Vertex:
        # The path winds about a torus, whose normal is at right angles to it.
        a, b = 2 * tau * u, 3 * tau * u
        out = cos(b) * cos(a), cos(b) * sin(a), sin(b)
        here, ahead = path(u), path(u + 1e-6)
        along = [(q - p) / dist(here, ahead) for p, q in zip(here, ahead, strict=True)]
        side = [along[k - 2] * out[k - 1] - along[k - 1] * out[k - 2] for k in range(3)]
        ring = [here[k] + 0.5 * (cos(tau * v) * out[k] + sin(tau * v) * side[k]) for k in range(3)]
        return *ring, *hsv_to_rgb(u % 1, 0.7, 1)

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
    numbers: dict[bytes, int] = {}

    def number(vertex: Vertex) -> int:
        # Rounding joins the seams, so that normals are smooth across them.
        position = (round(value, 4) + 0.0 for value in vertex[:3])
        record = struct.pack("<3f3B", *position, *(round(255 * value) for value in vertex[3:]))
        return numbers.setdefault(record, len(numbers))

    faces = [struct.pack("<B4H", 4, *map(number, quad)) for quad in quads]
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"element vertex {len(numbers)}",
        *(f"property float {axis}" for axis in "xyz"),
        *(f"property uchar {channel}" for channel in ("red", "green", "blue")),
        f"element face {len(faces)}",
        "property list uchar ushort vertex_indices",
        "end_header\n",
    ]
    path.write_bytes(b"".join(["\n".join(header).encode(), *numbers, *faces]))


for model in island, knot, wheel:
    save(Path(sys.argv[1], f"{model.__name__}.ply"), model())
