"""What a call draws, and in what shapes."""

import numpy as np
import pytest
import trilane as tl
from support import OUTPUTS, SIZE, K, assert_close, assert_same, pose

POSES = np.array([pose(angle) for angle in np.linspace(0, 3, 5)])


def stacked(frames):
    return {name: np.stack([one[name] for one in frames]) for name in frames[0]}


def test_depth_is_that_of_the_plane_along_each_ray():
    corners = np.array([[-20, -20], [20, -20], [0, 40]])
    plane = tl.Mesh(np.c_[corners, 5 + corners @ [0.1, 0.05]], [[0, 1, 2]])
    frames = tl.render(plane, tl.Cameras(K, SIZE), ("depth", "normals"))
    y, x = np.mgrid[:48, :64]
    expected = 5 / (1 - 0.1 * (x - K[0, 2]) / K[0, 0] - 0.05 * (y - K[1, 2]) / K[1, 1])
    np.testing.assert_allclose(frames.depth, expected, rtol=1e-5)
    normal = np.array([0.1, 0.05, -1])
    np.testing.assert_allclose(frames.normals[7, 9], normal / np.linalg.norm(normal), atol=1e-5)


def test_frames_declare_every_layer_of_the_kernel(mesh, camera):
    with pytest.raises(ValueError, match="choose from") as refusal:
        tl.render(mesh, camera, "colour")
    assert set(str(refusal.value).split("choose from ")[1].split(",")) == set(OUTPUTS)
    for name, array in tl.render(mesh, camera, OUTPUTS).items():
        assert f"np.{array.dtype}" in tl.Frames.__annotations__[name]
        assert array.flags.c_contiguous and array.flags.writeable
        assert array.shape[:2] == (48, 64)


def test_frames_hold_what_was_asked_for(mesh, camera):
    frames = tl.render(mesh, camera)
    assert repr(frames) == "<trilane.Frames: depth float32 (48, 64)>"
    assert frames["depth"] is frames.depth
    with pytest.raises(AttributeError, match="mask is not among the outputs"):
        _ = frames.mask


@pytest.mark.parametrize("engine", tl.engines())
@pytest.mark.parametrize("threads", [1, 3])
def test_every_engine_equals_the_scalar_one(mesh, engine, threads):
    cameras, look = tl.Cameras(K, SIZE, POSES), {"shading": "smooth", "shadows": "pixel"}
    frames = tl.render(mesh, cameras, OUTPUTS, engine=engine, threads=threads, **look)
    assert_same(frames, tl.render(mesh, cameras, OUTPUTS, engine="scalar", **look))


def test_a_long_batch_equals_its_views(mesh):
    cameras = tl.Cameras.sphere(700, mesh, size=16)
    apiece = [tl.render(mesh, camera, OUTPUTS) for camera in cameras]
    assert_same(tl.render(mesh, cameras, OUTPUTS, threads=3), stacked(apiece))


def test_any_argument_gives_the_leading_axis(mesh, camera, torus):
    shape = lambda *arguments, **options: tl.render(mesh, *arguments, **options).depth.shape
    assert shape(camera, poses=np.eye(4)[None], vertices=torus[0]) == (48, 64)
    assert shape(camera, poses=np.eye(4)[None, None]) == (1, 48, 64)
    assert shape(camera, vertices=[torus[0]] * 3) == (3, 48, 64)
    assert shape(camera[:], vertices=[torus[0]] * 3) == (3, 48, 64)
    assert shape(tl.Cameras([K, K], SIZE)) == (2, 48, 64)
    assert shape(camera, poses=np.empty((0, 1, 4, 4))) == (0, 48, 64)


def test_poses_replace_those_of_the_scene(mesh):
    pairs = np.stack([POSES, POSES[::-1] @ pose(1, (1, 0, 0))], axis=1)
    camera = tl.Cameras(K, SIZE)
    apiece = [tl.render(tl.Scene([mesh, mesh], pair), camera, OUTPUTS) for pair in pairs]
    scene = tl.Scene([mesh, mesh], [pose(2), pose(1)])
    assert_same(tl.render(scene, camera, OUTPUTS, poses=pairs), stacked(apiece))


def test_poses_are_by_part_or_by_object(mesh):
    inner = [pose(0, (-1, 0, 0)), pose(1, (1, 0, 0))]
    scene, camera = tl.Scene([tl.Scene([mesh, mesh], inner)]), tl.Cameras(K, SIZE)
    whole = tl.render(scene, camera, OUTPUTS, poses=[POSES[1]])
    assert_same(whole, tl.render(tl.Scene([mesh, mesh], POSES[1] @ inner), camera, OUTPUTS))
    apart = tl.render(scene, camera, OUTPUTS, poses=POSES[:2])
    assert_same(apart, tl.render(tl.Scene([mesh, mesh], POSES[:2] @ inner), camera, OUTPUTS))


def test_vertices_equal_new_meshes_and_leave_the_old_one(mesh, torus):
    vertices, triangles = torus
    moved, cameras = [vertices * (1, 1, n) for n in range(1, 6)], tl.Cameras(K, SIZE, POSES)
    apiece = [
        tl.render(tl.Mesh(own, triangles), camera, OUTPUTS, shading="smooth")
        for own, camera in zip(moved, cameras, strict=True)
    ]
    assert_same(
        tl.render(mesh, cameras, OUTPUTS, vertices=moved, shading="smooth"), stacked(apiece)
    )
    np.testing.assert_array_equal(mesh.vertices, vertices)


def test_one_set_of_vertices_serves_every_view(mesh, torus):
    cameras, moved = tl.Cameras(K, SIZE, POSES), torus[0] / 2
    assert_same(
        tl.render(mesh, cameras, vertices=moved), tl.render(tl.Mesh(moved, torus[1]), cameras)
    )


def test_vertices_of_a_placed_part_are_where_the_part_has_them(mesh, camera):
    placed = tl.Scene([mesh, mesh], [pose(1, (1, 0, 0)), np.diag([-0.5, 1, 1, 1])])
    moved = placed.vertices + (0, 0.3, 0)
    frames = tl.render(tl.Scene([placed]), camera, vertices=[moved, placed.vertices])
    assert_close(frames.depth[0], tl.render(tl.Mesh(moved, placed.triangles), camera).depth)
    assert_close(frames.depth[1], tl.render(placed, camera).depth)


def test_an_empty_scene_is_blank(camera):
    for scene in [tl.Scene([]), tl.Mesh(np.empty((0, 3)), np.empty((0, 3), int))]:
        frames = tl.render(scene, camera, ("depth", "object_ids"))
        assert not frames.depth.any() and (frames.object_ids == -1).all()
        assert scene.bounds is None
