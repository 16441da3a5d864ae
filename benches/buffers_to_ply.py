"""Repacks Sponza or Castle from rawrunprotected/rasterizer as a PLY file, with no value changed.

Usage: python3 buffers_to_ply.py SoftwareRasterizer/Sponza > sponza.ply
"""

import sys
from pathlib import Path

HEADER = """\
ply
format binary_little_endian 1.0
element vertex {}
property float x
property float y
property float z
element face {}
property list uchar int vertex_indices
end_header
"""


def records(path: Path, size: int) -> list[bytes]:
    data = path.read_bytes()
    return [data[start : start + size] for start in range(0, len(data), size)]


folder = Path(sys.argv[1])
# A vertex is four floats, of which the last is padding. A triangle is three indices.
vertices = [vertex[:12] for vertex in records(folder / "VertexBuffer.bin", 16)]
faces = [b"\3" + triangle for triangle in records(folder / "IndexBuffer.bin", 12)]
header = HEADER.format(len(vertices), len(faces)).encode()
sys.stdout.buffer.write(b"".join([header, *vertices, *faces]))
