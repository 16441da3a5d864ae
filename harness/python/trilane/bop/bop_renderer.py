"""Stands in for the C++ module that the toolkit's `cpp` renderer imports by this name."""

from collections.abc import Hashable
from typing import Any

from numpy.typing import ArrayLike, NDArray

import trilane.bop


class Renderer:
    """Keeps each object's last images until they are asked for."""

    def init(self, width: int, height: int) -> None:
        """Sets the images' size. It must be called first."""
        self._renderer = trilane.bop.Renderer(width, height)
        self._images: dict[Hashable, dict[str, NDArray[Any]]] = {}

    def set_light(
        self,
        position: ArrayLike,
        color: ArrayLike,
        ambient: float,
        diffuse: float,
        specular: float,
        shininess: float,
    ) -> None:
        """Takes the light's position and the ambient weight. Light is always white and matte."""
        self._renderer.set_light_cam_pos(position)
        self._renderer.set_light_ambient_weight(ambient)

    def add_object(self, obj_id: Hashable, model_path: str) -> None:
        """Reads a model."""
        self._renderer.add_object(obj_id, model_path)

    def remove_object(self, obj_id: Hashable) -> None:
        """Forgets a model and its images."""
        self._renderer.remove_object(obj_id)
        self._images.pop(obj_id, None)

    def render_object(
        self,
        obj_id: Hashable,
        R: ArrayLike,
        t: ArrayLike,
        fx: float,
        fy: float,
        cx: float,
        cy: float,
    ) -> None:
        """Draws an object."""
        self._images[obj_id] = self._renderer.render_object(obj_id, R, t, fx, fy, cx, cy)

    def get_color_image(self, obj_id: Hashable) -> NDArray[Any]:
        """The last picture of an object."""
        return self._images[obj_id]["rgb"]

    def get_depth_image(self, obj_id: Hashable) -> NDArray[Any]:
        """The last depth of an object."""
        return self._images[obj_id]["depth"]
