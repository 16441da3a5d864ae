"""What the tests share that is no fixture."""

import subprocess
import sysconfig
from pathlib import Path

import numpy as np
import trilane as tl
import trimesh

ROOT = Path(__file__).parents[3]
COMMAND = Path(sysconfig.get_path("scripts"), "trilane")
OUTPUTS = tuple(tl.Frames.__annotations__)
K = np.array([[60.0, 0, 30.25], [0, 62, 25.5], [0, 0, 1]])
SIZE = (64, 48)


def pose(angle=0.0, translation=(0, 0, 4), axis=(1, 2, 3)):
    matrix = trimesh.transformations.rotation_matrix(angle, axis)
    matrix[:3, 3] = translation
    return matrix


def command(*arguments):
    call = [COMMAND, *map(str, arguments)]
    done = subprocess.run(call, check=False, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def commas(numbers):
    return ",".join(map(repr, np.ravel(numbers).tolist()))


def assert_same(frames, expected):
    """The same outputs with the same bytes, of which some show a surface."""
    assert list(frames) == list(expected)
    for name, array in frames.items():
        assert (array.dtype, array.shape) == (expected[name].dtype, expected[name].shape), name
        assert array.tobytes() == expected[name].tobytes(), name
        assert array.min() < array.max(), f"{name} is blank"


def assert_close(depth, expected):
    """Depths that differ by rounding, and so perhaps in a pixel or two at an edge."""
    assert expected.any()
    assert np.count_nonzero(~np.isclose(depth, expected, rtol=1e-3)) <= 2
