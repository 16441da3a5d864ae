"""Stands in for the C++ module that the toolkit's `cpp` renderer imports by this name."""

from collections.abc import Callable, Hashable
from copy import copy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

import trilane.bop


class Renderer:
    """Keeps each object's last depth. Most scripts want no colour, so it is drawn when asked for."""

    def init(self, width: int, height: int) -> None:
        """Sets the images' size. It must be called first."""
        self._renderer = trilane.bop.Renderer(width, height)
        self._depths: dict[Hashable, NDArray[Any]] = {}
        self._colors: dict[Hashable, Callable[[], dict[str, NDArray[Any]]]] = {}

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
        self._depths.pop(obj_id, None)
        self._colors.pop(obj_id, None)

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
        # The copies keep the pose and the light as they are now.
        view = obj_id, np.array(R), np.array(t), fx, fy, cx, cy
        depth, color = copy(self._renderer), copy(self._renderer)
        depth.mode, color.mode = "depth", "rgb"
        self._depths[obj_id] = depth.render_object(*view)["depth"]
        self._colors[obj_id] = lambda: color.render_object(*view)

    def get_color_image(self, obj_id: Hashable) -> NDArray[Any]:
        """The last picture of an object."""
        return self._colors[obj_id]()["rgb"]

    def get_depth_image(self, obj_id: Hashable) -> NDArray[Any]:
        """The last depth of an object."""
        return self._depths[obj_id]
