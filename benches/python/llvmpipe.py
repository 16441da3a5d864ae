"""OpenGL and pyrender on llvmpipe, on one thread. Import it before anything that loads OpenGL."""

import os

import numpy as np
from numpy.typing import NDArray

# Mesa reads these once, as it is loaded. With no workers it draws on the calling thread.
os.environ.update(EGL_PLATFORM="surfaceless", GALLIUM_DRIVER="llvmpipe", LP_NUM_THREADS="0")
os.environ.update(PYOPENGL_PLATFORM="egl")
# pyrender 0.1.45 uses this name, which NumPy 2 dropped.
vars(np).setdefault("infty", np.inf)

import pyrender
from OpenGL import GL

__all__ = ["FROM_OPENGL", "GL", "camera", "projection", "pyrender"]

FROM_OPENGL = np.diag([1.0, -1, -1, 1])
"""From OpenGL's camera axes to OpenCV's."""


def camera(K: NDArray[np.floating], near: float, far: float) -> pyrender.Camera:
    """`K` has the first pixel's centre at 0.5."""
    return pyrender.IntrinsicsCamera(K[0, 0], K[1, 1], K[0, 2], K[1, 2], near, far)


def projection(
    K: NDArray[np.floating], size: tuple[int, int], near: float, far: float
) -> NDArray[np.floating]:
    """From OpenCV's camera axes to clip space, so that the top row is read back first."""
    matrix = np.zeros((4, 4))
    matrix[:2, :3] = 2 * K[:2] / np.reshape(size, (2, 1)) - [0, 0, 1]
    matrix[2:, 2:] = [[(far + near) / (far - near), 2 * far * near / (near - far)], [1, 0]]
    return matrix
