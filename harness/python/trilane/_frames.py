"""What `render` returns."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from ._fragments import Fragments

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Frames(Fragments, Mapping[str, "NDArray[Any]"]):
    """An array for each output that was asked for, as `frames.depth` or `frames["depth"]`.

    The arrays are the caller's own, to keep or to change: no later call writes to them unless it
    is given them as `out`.

    depth: Along the camera's axis, in the scene's units, and 0 where empty.
    luma: How brightly a white surface is lit, from 0 to 1.
    face_ids, object_ids: The model's own face, and the object; -1 where empty.
    normals: Unit normals, with x right, y down and z forward, and 0 where empty.
    mask: Where anything is seen.
    coverage: The share of each pixel's samples that see anything.
    triangle_ids: The row of `scene.triangles`, and -1 where empty.
    barycentrics: The weights of that triangle's three vertices, and 0 where empty.
    points: The point in the world, and 0 where empty.
    albedo, rgba: The unlit and the lit colour, in sRGB with straight alpha.
    """

    __module__ = "trilane"

    depth: "NDArray[np.float32]"
    luma: "NDArray[np.float32]"
    face_ids: "NDArray[np.int32]"
    object_ids: "NDArray[np.int32]"
    normals: "NDArray[np.float32]"
    mask: "NDArray[np.bool_]"
    coverage: "NDArray[np.float32]"
    triangle_ids: "NDArray[np.int32]"
    barycentrics: "NDArray[np.float32]"
    points: "NDArray[np.float32]"
    albedo: "NDArray[np.uint8]"
    rgba: "NDArray[np.uint8]"

    def __init__(self, arrays: Mapping[str, "NDArray[Any]"], scene: object = None) -> None:
        self._arrays = dict(arrays)
        # Only triangle ids need it, and it may be large.
        self._scene = scene if "triangle_ids" in arrays else None

    def __getitem__(self, name: str) -> "NDArray[Any]":
        return self._arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def __reduce__(self) -> tuple[type["Frames"], tuple[dict[str, "NDArray[Any]"]]]:
        return type(self), (self._arrays,)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._arrays]

    def __repr__(self) -> str:
        arrays = (f"{name} {array.dtype} {tuple(array.shape)}" for name, array in self.items())
        return f"<trilane.Frames: {', '.join(arrays)}>"

    # Hidden from type checkers, which would otherwise accept any name.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> "NDArray[Any]":
            if name in self._arrays:
                return self._arrays[name]
            drawn = ", ".join(self._arrays)
            raise AttributeError(f"{name} is not among the outputs that were drawn: {drawn}")
