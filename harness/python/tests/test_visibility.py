"""Visibility queries, and values that go from vertices to pixels and back."""

import pickle

import numpy as np
import pytest
import trilane as tl
import trimesh
from test_docs import examples

PLACES = ("triangle_ids", "barycentrics")


@pytest.fixture
def scene(mesh):
    moved = np.eye(4)
    moved[:3, 3] = 0.5, 0.3, -0.9
    return tl.Scene([mesh, mesh], [np.eye(4), moved])


@pytest.fixture
def cameras(scene):
    return tl.Cameras.sphere(3, scene, size=(64, 48))


@pytest.fixture
def frames(scene, cameras):
    return tl.render(scene, cameras, (*PLACES, "points", "mask"))


def cast_rays(scene, eye):
    """Which vertices no triangle hides."""
    rays = scene.vertices - eye
    a, b, c = rays[scene.triangles].transpose(1, 0, 2)
    sides = np.stack([np.cross(a, b), np.cross(b, c), np.cross(c, a)]) @ rays.T
    share = (np.cross(a, b) * c).sum(1)[:, None] / sides.sum(0)
    within = (sides >= 0).all(0) | (sides <= 0).all(0)
    return ~(within & (share > 0) & (share < 1 - 1e-7)).any(0)


def test_vertices_are_visible_as_a_ray_caster_finds_them(scene, cameras):
    visible = tl.visible_points(scene, cameras)
    eyes = np.linalg.inv(cameras.world_to_camera)[:, :3, 3]
    assert visible.dtype == bool
    assert np.array_equal(visible, [cast_rays(scene, eye) for eye in eyes])
    assert 0.1 < visible.mean() < 0.6

    points = scene.vertices.astype(np.float32)
    assert np.array_equal(tl.visible_points(scene, cameras[1], points, engine="scalar"), visible[1])
    assert tl.visible_points(scene, cameras, tolerance=9, threads=3).all()
    assert tl.visible_points(scene, cameras, np.empty((0, 3))).shape == (3, 0)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("distance", [300, 1500])
def test_a_mesh_far_from_zero_hides_as_much_as_its_file(dtype, distance):
    ball = trimesh.creation.icosphere(2)
    # Two skins, closer together than the margin would be if it were measured from zero.
    skins = np.r_[ball.vertices, ball.vertices * (1 - distance * 2e-6)]
    vertices = (skins + distance).astype(dtype)
    triangles = np.r_[ball.faces, ball.faces + len(ball.vertices)]
    file = trimesh.Trimesh(vertices, triangles, process=False).export(file_type="ply")
    made, assigned = tl.Mesh(vertices, triangles), tl.Mesh(skins, triangles)
    assigned.vertices = vertices

    center = np.full(3, distance)
    camera = tl.Cameras.look_at(center + (1, 2, 4), center)
    expected = tl.visible_points(tl.load(file, "ply"), camera)
    outer, inner = expected.reshape(2, -1)
    assert outer.any() and not inner.any()
    for mesh in [made, assigned, pickle.loads(pickle.dumps(made))]:
        assert np.array_equal(mesh.vertices, vertices.astype(np.float32))
        assert np.array_equal(tl.visible_points(mesh, camera), expected)
        depth = tl.render(mesh, camera).depth
        assert np.array_equal(tl.render(mesh, camera, vertices=mesh.vertices).depth, depth)


def test_boxes_behind_a_wall_are_hidden():
    wall = tl.Mesh([[-9, -9, 2], [9, -9, 2], [0, 9, 2]], [[0, 1, 2]])
    camera = tl.Cameras([[50, 0, 31.5], [0, 50, 23.5], [0, 0, 1]], size=(64, 48))
    boxes = np.array([[[-0.1, -0.1, z], [0.1, 0.1, z + 0.2]] for z in (1, 1.9, 3, -3, np.nan)])
    assert tl.visible_boxes(wall, camera, boxes).tolist() == [True, True, False, False, True]
    sides = [
        tl.visible_boxes(wall, camera, boxes.reshape(-1, 6), cull=it) for it in ("back", "front")
    ]
    assert [side[2] for side in sides] == [True, False]


def test_interpolated_vertices_are_the_pixels_points(scene, frames):
    points = frames.interpolate(scene.vertices)
    assert (points.dtype, points.shape) == (np.float64, (3, 48, 64, 3))
    assert np.allclose(points, frames.points, atol=1e-3)

    heights = frames.interpolate(scene.vertices[:, 1].astype(">f4"), fill=np.nan)
    assert heights.dtype == np.float32
    assert np.array_equal(np.isnan(heights), ~frames.mask)
    assert np.allclose(heights[frames.mask], points[frames.mask, 1], atol=1e-5)


@pytest.mark.parametrize("dtype", ["?", "u1", "i2", ">i4", "i8", "f2", "U3"])
@pytest.mark.parametrize("each", [(), (3,), (2, 5)])
def test_labels_come_from_the_nearest_corner(scene, frames, dtype, each):
    labels = np.random.default_rng(0).integers(0, 99, (len(scene.vertices), *each)).astype(dtype)
    corners = scene.triangles[frames.triangle_ids]
    nearest = np.take_along_axis(corners, frames.barycentrics.argmax(-1)[..., None], -1)[..., 0]
    expected = labels[nearest]
    expected[~frames.mask] = 1
    found = frames.interpolate(labels, mode="nearest", fill=1)
    assert found.dtype == labels.dtype
    assert np.array_equal(found, expected)


@pytest.mark.parametrize("dtype", ["?", "u1", "i8", "f4", "f8"])
def test_pixels_are_summed_on_to_vertices_and_triangles(scene, frames, dtype):
    random, mask = np.random.default_rng(0), frames.mask
    values = random.integers(0, 3, (*mask.shape, 9)).astype(dtype)
    shares = random.integers(0, 4, mask.shape[1:])
    own, ids = np.broadcast_to(shares, mask.shape)[mask], frames.triangle_ids[mask]

    sums, weights = frames.accumulate(values, weights=shares)
    expected = np.zeros((len(scene.vertices), 10))
    rows = np.c_[values[mask], np.ones(len(ids))] * own[:, None]
    corners = frames.barycentrics[mask].clip(0)
    corners /= corners.sum(1, keepdims=True)
    np.add.at(expected, scene.triangles[ids], corners[..., None] * rows[:, None])
    assert np.allclose(np.c_[sums, weights], expected)

    sums, weights = frames.accumulate(values[..., 0], onto="triangles")
    assert np.array_equal(sums, np.bincount(ids, values[mask, 0], len(scene.triangles)))
    assert np.array_equal(weights, np.bincount(ids, minlength=len(scene.triangles)))


def test_threads_change_no_byte_of_sums_or_pixels(scene):
    # A thread is worth starting for 16,384 pixels, and in a sum for 4 channels.
    frames = tl.render(scene, tl.Cameras.sphere(3, scene, size=(160, 120)), PLACES)
    values = np.random.default_rng(0).random((3, 120, 160, 9))

    def results(threads):
        sums, weights = frames.accumulate(values, threads=threads)
        return [it.tobytes() for it in (sums, weights, frames.interpolate(sums, threads=threads))]

    assert results(1) == results(2) == results(3)


def test_frames_from_elsewhere_are_given_their_scene(scene, frames):
    copy = pickle.loads(pickle.dumps(frames))
    with pytest.raises(ValueError, match=r"Frames\(frames, scene\)"):
        copy.interpolate(scene.vertices)
    expected = frames.interpolate(scene.vertices)
    assert np.array_equal(tl.Frames(copy, scene).interpolate(scene.vertices), expected)


def test_layers_that_would_be_misread_are_refused(scene, frames):
    def interpolate(**layers):
        return tl.Frames({**frames, **layers}, scene).interpolate(scene.vertices)

    ids = frames.triangle_ids.astype(np.int64)
    for sound in [ids, ids.astype(np.uint32)]:
        assert np.array_equal(interpolate(triangle_ids=sound), interpolate())
    for wrapping in [ids + 2**32, ids - 2**32, (ids + 2**32).astype(np.uint64)]:
        with pytest.raises(ValueError, match="every triangle id must be"):
            interpolate(triangle_ids=wrapping)
    with pytest.raises(ValueError, match=r"barycentrics must have shape \(3, 48, 64, 3\)"):
        interpolate(barycentrics=np.moveaxis(frames.barycentrics, -1, 1))


def test_wrong_arguments_are_named(mesh, scene, cameras, frames):
    vertices, pixels = scene.vertices, frames.points
    for words, call in {
        "points must have shape": lambda: tl.visible_points(scene, cameras, [1, 2]),
        "tolerance": lambda: tl.visible_points(scene, cameras, tolerance=-1),
        "boxes must have shape": lambda: tl.visible_boxes(scene, cameras, vertices),
        "per_vertex has 5 rows": lambda: frames.interpolate(vertices[:5]),
        "per_vertex cannot hold": lambda: frames.interpolate(vertices.astype(object), "nearest"),
        "mode": lambda: frames.interpolate(vertices, "cubic"),
        "fill": lambda: frames.interpolate(vertices, fill=[1, 2]),
        "per_pixel must have shape": lambda: frames.accumulate(pixels[0]),
        "weights": lambda: frames.accumulate(pixels, weights=[1, 2]),
        "onto": lambda: frames.accumulate(pixels, onto="faces"),
        "needs the outputs": lambda: tl.render(scene, cameras).interpolate(vertices),
        "triangle id": lambda: tl.Frames(frames, mesh).accumulate(pixels),
    }.items():
        with pytest.raises(ValueError, match=words):
            call()


@pytest.mark.parametrize("dtype", ["i8", "u1"])
def test_the_recipe_takes_labels_to_fisheye_photographs_and_back(tmp_path, monkeypatch, dtype):
    monkeypatch.chdir(tmp_path)
    room = trimesh.creation.icosphere(3, radius=3)
    room.export("scan.ply")
    labels = (room.vertices > 0.1) @ [1, 2, 4]
    np.save("labels.npy", labels.astype(dtype))
    poses = np.array([np.eye(4), np.diag([-1.0, 1, -1, 1])])[[0, 0, 1]]
    K = [[70, 0, 99.5], [0, 70, 74.5], [0, 0, 1]]
    lens = {"model": "OPENCV_FISHEYE", "distortion": (-0.03, 0.01, 0, 0)}
    tl.Cameras(K, (200, 150), world_to_camera=poses, **lens).save("transforms.json")

    (recipe,), names = examples("docs/visibility.md"), {}
    exec(recipe, names)  # noqa: S102
    seen = names["voted"] >= 0
    assert np.array_equal(names["voted"][seen], labels[seen])
    assert 0.7 < seen.mean() < 1
    assert (seen == (names["views"] > 0)).mean() > 0.9
