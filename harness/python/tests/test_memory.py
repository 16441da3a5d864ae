"""Whose memory the arrays are."""

import numpy as np
import pytest
import trilane as tl
from support import OUTPUTS, assert_same


def address(array):
    return array.ctypes.data


def test_memory_that_is_let_go_of_is_used_again(mesh, camera):
    first = address(tl.render(mesh, camera).depth)
    distraction = np.empty(48 * 64 * 4 + 64, np.uint8)
    assert address(tl.render(mesh, camera).depth) == first
    assert not 0 <= first - address(distraction) < distraction.size


@pytest.mark.parametrize(
    "hold",
    [lambda a: a, lambda a: a[10:].T, memoryview, np.frombuffer, lambda a: np.from_dlpack(a)],
)
def test_memory_that_is_held_in_any_way_is_left_alone(mesh, camera, hold):
    held = hold(tl.render(mesh, camera).depth)
    before = held.tobytes()
    for _ in range(100):
        tl.render(tl.Scene([]), camera)
    assert held.tobytes() == before and any(before)


def test_a_frozen_array_does_not_spoil_the_next_call(mesh, camera):
    tl.render(mesh, camera).depth.base.flags.writeable = False
    assert tl.render(mesh, camera).depth.flags.writeable


def test_out_takes_an_array_a_dict_or_frames(mesh, camera, tmp_path):
    expected = tl.render(mesh, camera, OUTPUTS)
    mapped = np.lib.format.open_memmap(tmp_path / "depth.npy", "w+", np.float32, (2, 48, 64))
    row = mapped[1]
    assert tl.render(mesh, camera, out=row).depth is row
    np.testing.assert_array_equal(mapped[1], expected.depth)

    mask = np.ones((48, 64), bool)
    frames = tl.render(mesh, camera, OUTPUTS, out={"mask": mask})
    assert frames.mask is mask
    assert_same(frames, expected)

    blank = tl.render(tl.Scene([]), camera, OUTPUTS)
    tl.render(mesh, camera, out=blank)
    assert_same(blank, expected)


def test_out_must_not_overlap(mesh, camera, torus):
    array = np.zeros((48, 64), np.float32)
    with pytest.raises(ValueError, match="out: luma .* overlap"):
        tl.render(mesh, camera, out={"depth": array, "luma": array})
    with pytest.raises(ValueError, match="out: depth .* overlap"):
        tl.render(mesh, camera, vertices=array.ravel()[: torus[0].size].reshape(-1, 3), out=array)
    halves = np.zeros((2, 48, 64), np.float32)
    frames = tl.render(mesh, camera, out={"depth": halves[0], "luma": halves[1]})
    assert_same(frames, tl.render(mesh, camera, ("depth", "luma")))


def test_a_batch_that_no_memory_holds_is_a_memory_error(mesh):
    cameras = tl.Cameras.sphere(100_000, size=16384)
    with pytest.raises(MemoryError):
        tl.render(mesh, cameras, "normals")
