"""An exact and fast triangle rasterizer for the CPU: depth, masks, ids and normals as arrays.

>>> import trilane as tl
>>> mesh = tl.Mesh([[-9, -9, 2], [9, -9, 2], [0, 9, 2]], [[0, 1, 2]])
>>> cameras = tl.Cameras([[500, 0, 319.5], [0, 500, 239.5], [0, 0, 1]], size=(640, 480))
>>> float(tl.render(mesh, cameras).depth[240, 320])
2.0
"""

import importlib
from typing import TYPE_CHECKING

from ._frames import Frames
from ._trilane import (
    VERSION,
    Cameras,
    Mesh,
    Scene,
    default_threads,
    engines,
    export,
    load,
    load_cameras,
    preview,
    render,
    visible_boxes,
    visible_points,
)

__version__ = VERSION
__all__ = [
    "Cameras",
    "DatasetReport",
    "Frames",
    "Mesh",
    "Scene",
    "bop",
    "default_threads",
    "engines",
    "export",
    "load",
    "load_cameras",
    "make_dataset",
    "preview",
    "render",
    "visible_boxes",
    "visible_points",
]

if TYPE_CHECKING:
    from . import bop
    from ._dataset import DatasetReport, make_dataset
else:

    def __getattr__(name: str) -> object:
        # They import NumPy, which the command would wait for and never use.
        if name == "bop":
            return importlib.import_module(".bop", __name__)
        if name in ("DatasetReport", "make_dataset"):
            return getattr(importlib.import_module("._dataset", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
