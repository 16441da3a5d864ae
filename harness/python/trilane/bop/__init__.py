"""A renderer for the BOP toolkit (thodan/bop_toolkit), with the toolkit's conventions.

To run its scripts unpatched, choose the renderer type `cpp`, and set `BOP_RENDERER_PATH` to
`RENDERER_PATH`, which `python -m trilane.bop` prints.
"""

import os
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np

from .._trilane import Cameras, Mesh, Scene, load, render

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

__all__ = ["RENDERER_PATH", "Renderer"]

RENDERER_PATH = os.path.dirname(__file__)
"""The folder of the module `bop_renderer`."""

_OUTPUTS = {
    "depth": ("depth",),
    "rgb": ("albedo", "luma"),
    "rgb+depth": ("depth", "albedo", "luma"),
}


class Renderer:
    """Draws one object at a time, with the methods of the toolkit's `Renderer`.

    `mode` says which images `render_object` returns: "rgb+depth", "rgb" or "depth".
    """

    def __init__(self, width: int, height: int, mode: str = "rgb+depth") -> None:
        if mode not in _OUTPUTS:
            raise ValueError(f"mode must be one of {', '.join(map(repr, _OUTPUTS))}, not {mode!r}")
        self.width, self.height, self.mode = width, height, mode
        self.light_cam_pos: ArrayLike = (0, 0, 0)
        self.light_ambient_weight = 0.5
        self._objects: dict[Hashable, Scene] = {}

    def __repr__(self) -> str:
        return f"<trilane.bop.Renderer: {self.width}x{self.height}, objects {list(self._objects)}>"

    def set_light_cam_pos(self, light_cam_pos: "ArrayLike") -> None:
        """Places the light, in the camera's coordinates. It shines towards the object's origin."""
        self.light_cam_pos = light_cam_pos

    def set_light_ambient_weight(self, light_ambient_weight: float) -> None:
        """Sets the brightness that is added to the light's own."""
        self.light_ambient_weight = light_ambient_weight

    def add_object(
        self,
        obj_id: Hashable,
        model_path: str | os.PathLike[str],
        *,
        surf_color: "ArrayLike | None" = None,
        **kwargs: object,
    ) -> None:
        """Reads a model. `surf_color`, RGB from 0 to 1, replaces its colours and alpha."""
        if surf_color is None:
            model = load(model_path, materials="cutouts" if self.mode == "depth" else "use")
        else:
            model = load(model_path, materials="ignore")
            vertices = model.vertices
            colors = np.broadcast_to(_reshaped("surf_color", surf_color, -1)[:3], vertices.shape)
            model = Scene(Mesh(vertices, model.triangles, colors=colors))
        self._objects[obj_id] = model

    def remove_object(self, obj_id: Hashable) -> None:
        """Forgets a model."""
        del self._objects[obj_id]

    def render_object(
        self,
        obj_id: Hashable,
        R: "ArrayLike",
        t: "ArrayLike",
        fx: float,
        fy: float,
        cx: float,
        cy: float,
    ) -> dict[str, "NDArray[Any]"]:
        """Draws an object, which `R` and `t` take to the camera just as they are given.

        "depth" is float32 (H, W) in the model's units, and 0 where empty. "rgb" is uint8
        (H, W, 3), in the model's colours on black. The first pixel's centre is at 0.5, and no face
        is culled.
        """
        if obj_id not in self._objects:
            raise KeyError(f"no object with the id {obj_id!r} was added")
        pose = np.empty((3, 4))
        pose[:, :3], pose[:, 3] = _reshaped("R", R, 3, 3), _reshaped("t", t, 3)
        K = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]], float)
        towards_light = _reshaped("light_cam_pos", self.light_cam_pos, 3) - pose[:, 3]
        frames = render(
            self._objects[obj_id],
            Cameras(K, (self.width, self.height), pixel_center=0.5),
            _OUTPUTS[self.mode],
            poses=pose,
            cull="none",
            light=towards_light if towards_light.any() else (0, 0, -1),
            ambient=0,
            shading="smooth",
        )
        images: dict[str, NDArray[Any]] = {"depth": frames.depth} if "depth" in frames else {}
        if "albedo" in frames:
            images["rgb"] = _lit(frames["albedo"], frames["luma"], self.light_ambient_weight)
        return images


def _reshaped(name: str, value: "ArrayLike", *shape: int) -> "NDArray[np.float64]":
    try:
        return np.asarray(value, float).reshape(shape)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


def _lit(
    rgba: "NDArray[np.uint8]", luma: "NDArray[np.float32]", ambient: float
) -> "NDArray[np.uint8]":
    """Lights albedo as the toolkit does. An object is small in its picture, so only its box is read."""
    rgb = np.zeros((*rgba.shape[:2], 3), np.uint8)
    seen = rgba.view(np.uint32)[..., 0]
    rows = np.flatnonzero(seen.max(axis=1))
    if rows.size:
        band = slice(rows[0], rows[-1] + 1)
        columns = np.flatnonzero(seen[band].max(axis=0))
        box = band, slice(columns[0], columns[-1] + 1)
        light = np.clip(luma[box] + ambient, 0, 1) * (rgba[(*box, 3)] / np.float32(255))
        for channel in range(3):
            rgb[(*box, channel)] = rgba[(*box, channel)] * light + 0.5
    return rgb
