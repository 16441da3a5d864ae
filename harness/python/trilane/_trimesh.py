"""The meshes and scenes of trimesh, known by their attributes so that it need not be imported."""

from collections.abc import Iterable
from typing import Any

from ._trilane import Mesh, Scene


def convert(source: Any, has_colors: bool = True) -> Mesh | Scene | None:
    """The counterpart of a `trimesh.Trimesh` or a `trimesh.Scene`, or None for anything foreign."""
    if isinstance(source, Mesh | Scene):
        return source
    mesh_of = colored if has_colors else white
    if has_faces(source):
        return mesh_of(source)
    if not (hasattr(source, "graph") and hasattr(source, "geometry")):
        return None
    meshes = {name: mesh_of(shape) for name, shape in source.geometry.items() if has_faces(shape)}
    nodes = [source.graph[node] for node in source.graph.nodes_geometry]
    placed = [(meshes[name], pose) for pose, name in nodes if name in meshes]
    return Scene([mesh for mesh, _ in placed], [pose for _, pose in placed] or None)


def white(shape: Any) -> Mesh:
    """Without its colours."""
    return Mesh(shape.vertices, shape.faces)


def colored(shape: Any) -> Mesh:
    """With the colours of its vertices or faces, or its base colour and texture, as opaque."""
    visual: Any = getattr(shape, "visual", None)
    kind = getattr(visual, "kind", None)
    if kind == "vertex":
        return Mesh(shape.vertices, shape.faces, colors=visual.vertex_colors[:, :3])
    if kind == "face":
        corners = visual.face_colors[:, None, :3].repeat(3, axis=1)
        return Mesh(shape.vertices, shape.faces, colors=corners)
    material = getattr(visual, "material", None)
    image = getattr(material, "baseColorTexture", None) or getattr(material, "image", None)
    factor = getattr(material, "baseColorFactor", None)
    colors = None if factor is None else [srgb_of(factor[:3] / 255)] * len(shape.vertices)
    if image is None or visual.uv is None or len(visual.uv) != len(shape.vertices):
        return Mesh(shape.vertices, shape.faces, colors=colors)
    texture = image.convert("RGB")
    return Mesh(shape.vertices, shape.faces, colors=colors, uv=visual.uv, texture=texture)


def srgb_of(linear: Iterable[float]) -> list[float]:
    """A glTF factor as `Mesh` takes colours."""
    return [12.92 * it if it <= 0.0031308 else 1.055 * it ** (1 / 2.4) - 0.055 for it in linear]


def has_faces(shape: object) -> bool:
    """Whether it is a mesh, and not points or lines."""
    return hasattr(shape, "vertices") and hasattr(shape, "faces")
