"""The meshes and scenes of trimesh, known by their attributes so that it need not be imported."""

from typing import Any

from ._trilane import Mesh, Scene


def convert(source: Any) -> Mesh | Scene | None:
    """The counterpart of a `trimesh.Trimesh` or a `trimesh.Scene`, or None for anything else."""
    if has_faces(source):
        return Mesh(source.vertices, source.faces)
    if not (hasattr(source, "graph") and hasattr(source, "geometry")):
        return None
    meshes = {
        name: Mesh(shape.vertices, shape.faces)
        for name, shape in source.geometry.items()
        if has_faces(shape)
    }
    nodes = [source.graph[node] for node in source.graph.nodes_geometry]
    placed = [(meshes[name], pose) for pose, name in nodes if name in meshes]
    return Scene([mesh for mesh, _ in placed], [pose for _, pose in placed] or None)


def has_faces(shape: object) -> bool:
    """Whether it is a mesh, and not points or lines."""
    return hasattr(shape, "vertices") and hasattr(shape, "faces")
