"""Cameras: their conventions, their files and their pickles."""

import json
import pickle

import cv2
import numpy as np
import pytest
import trilane as tl
from support import SIZE, K, assert_close, assert_same, pose

POSES = np.array([pose(angle) for angle in range(4)])
TO_OPENGL = np.diag([1.0, -1, -1, 1])
LENSES = [(), (-0.2, 0.05, 0.01, -0.02, 0.01), (-0.2, 0.05, 0.01, -0.02, 0.01, 0.1, 0.02, 0.03)]


def test_every_convention_gives_the_same_camera(mesh):
    expected, shifted = tl.Cameras(K, SIZE, POSES), K + [[0, 0, 0.5], [0, 0, 0.5], [0, 0, 0]]
    for cameras in [
        tl.Cameras(K, SIZE, POSES[:, :3]),
        tl.Cameras([K] * 4, SIZE, np.diag([3, 3, 3, 1]) @ POSES),
        tl.Cameras(shifted, SIZE, POSES, pixel_center=0.5),
        tl.Cameras(K, SIZE, TO_OPENGL @ POSES, axes="opengl"),
        tl.Cameras(K, SIZE, camera_to_world=expected.camera_to_world),
        tl.Cameras(K, SIZE, camera_to_world=np.linalg.inv(POSES) @ TO_OPENGL, axes="opengl"),
    ]:
        np.testing.assert_allclose(cameras.K, [K] * 4)
        np.testing.assert_allclose(cameras.world_to_camera, POSES, atol=1e-12)
        assert_close(tl.render(mesh, cameras).depth, tl.render(mesh, expected).depth)


def test_a_rotation_that_is_nearly_one_is_used_as_given():
    stretched = pose(1) @ np.diag([1.01, 1, 0.995, 1])
    np.testing.assert_array_equal(tl.Cameras(K, SIZE, stretched).world_to_camera, stretched)


@pytest.mark.parametrize("distortion", LENSES)
def test_a_point_lands_where_opencv_projects_it(distortion):
    centre, matrix = np.array([0.9, -0.7, 0.1]), K * [[10], [10], [1]]
    square = centre + 0.03 * np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
    cameras = tl.Cameras(matrix, (640, 480), pose(), distortion=np.array([distortion]))
    mesh = tl.Mesh(square, [[0, 1, 2], [0, 2, 3]])
    coverage = tl.render(mesh, cameras, "coverage", supersample=4).coverage
    lens = np.array(distortion, float)
    expected = cv2.projectPoints(centre[None], np.zeros(3), pose()[:3, 3].copy(), matrix, lens)[0]
    centroid = np.average(np.argwhere(coverage), axis=0, weights=coverage[coverage > 0])
    np.testing.assert_allclose(centroid[::-1], expected.ravel(), atol=0.15)


def test_a_skewed_fisheye_is_opencvs():
    centre, lens = np.array([2.0, -1.5, -1.0]), np.array([-0.04, 0.01, -0.003, 0.0005])
    matrix = np.array([[300, 15, 320.5], [0, 310, 237.5], [0, 0, 1]])
    square = centre + 0.05 * np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
    cameras = tl.Cameras(matrix, (640, 480), pose(), model="OPENCV_FISHEYE", distortion=lens)
    np.testing.assert_allclose(cameras.K, matrix)
    mesh = tl.Mesh(square, [[0, 1, 2], [0, 2, 3]])
    coverage = tl.render(mesh, cameras, "coverage", supersample=4).coverage
    seen = (centre + pose()[:3, 3])[None, None]
    expected = cv2.fisheye.distortPoints(seen[..., :2] / seen[..., 2], matrix, lens, alpha=0.05)
    centroid = np.average(np.argwhere(coverage), axis=0, weights=coverage[coverage > 0])
    np.testing.assert_allclose(centroid[::-1], expected.ravel(), atol=0.15)


@pytest.mark.parametrize(
    "matrix, model, distortion",
    [
        (K + [[0, 3, 0], [0, 0, 0], [0, 0, 0]], "FISHEYE624", np.linspace(0.01, -0.01, 12)),
        (K, "THIN_PRISM_FISHEYE", np.linspace(0.01, -0.01, 8)),
        (K, "FOV", [0.9]),
        (K, "DIVISION", [-0.2]),
        (K, "EUCM", [0.6, 1.1]),
        (K, "ORTHOPHOTO", None),
        (None, "EQUIRECTANGULAR", None),
    ],
)
def test_every_lens_survives_a_pickle(mesh, matrix, model, distortion):
    cameras = tl.Cameras(
        matrix, SIZE, pose(1), model=model, distortion=distortion, depth_kind="range"
    )
    frames = tl.render(mesh, cameras)
    assert frames.depth.any()
    assert_same(tl.render(mesh, pickle.loads(pickle.dumps(cameras))), frames)


def test_near_and_far_cut_the_depths(mesh):
    depth = tl.render(mesh, tl.Cameras(K, SIZE, pose(1), near=3.5, far=4)).depth
    assert 3.5 <= depth[depth > 0].min() < depth.max() <= 4


def test_indexing_is_that_of_an_array_or_by_name():
    cameras = tl.Cameras(K, SIZE, POSES)
    for index in [0, -1, np.int64(2), slice(1, None, 2), [3, 0], np.arange(4) > 1]:
        np.testing.assert_array_equal(cameras[index].world_to_camera, POSES[index])
    assert cameras["000002"].names == cameras[2].names == ["000002"]
    assert [len(cameras), len(cameras[0]), len(list(cameras))] == [4, 1, 4]
    assert repr(cameras) == "<trilane.Cameras: 4 views of 64x48>"
    for index in [4, -5, 10**30]:
        with pytest.raises(IndexError):
            cameras[index]
    with pytest.raises(KeyError):
        cameras["absent"]


def test_resizing_scales_each_axis_about_the_corner():
    for camera in [
        tl.Cameras(K, SIZE),
        tl.Cameras.look_at([0, 0, 4], size=SIZE),
        tl.Cameras.look_at([0, 0, 4], size=SIZE, ortho=3),
    ]:
        scale = [[2, 0, 0.5], [0, 3, 1], [0, 0, 1]]
        np.testing.assert_allclose(camera.resized((128, 144)).K, scale @ camera.K)
        assert camera.resized(7).size == (7, 7)


@pytest.mark.parametrize("size", [(96, 32), (32, 96)])
def test_a_sphere_is_even_and_sees_the_whole_scene(mesh, size):
    scene = tl.Scene(mesh, pose(1, (5, 6, 7)))
    cameras = tl.Cameras.sphere(150, scene, size=size)
    masks = tl.render(scene, cameras, "mask").mask
    assert masks.any(axis=(1, 2)).all()
    assert not masks[:, [0, -1]].any() and not masks[:, :, [0, -1]].any()
    forward = cameras.world_to_camera[:, 2, :3]
    nearest = np.arccos(np.sort(forward @ forward.T)[:, -2])
    assert nearest.min() > 0.8 * nearest.max()


@pytest.mark.parametrize("distortion", LENSES)
def test_saved_cameras_load_as_they_were(mesh, tmp_path, distortion):
    cameras = tl.Cameras([K, K * [[2], [1], [1]]], SIZE, POSES[:2], distortion=distortion)
    cameras.save(tmp_path / "transforms.json", images="rgb/{name}.jpg")
    loaded = tl.load_cameras(tmp_path)
    assert (loaded.names, loaded.paths[1]) == (cameras.names, "rgb/000001")
    assert_same(tl.render(mesh, loaded), tl.render(mesh, cameras))

    saved = json.loads((tmp_path / "transforms.json").read_text())
    assert (saved["fl_y"], saved["cy"], saved["frames"][1]["fl_x"]) == (62, 26, 120)
    expected = np.linalg.inv(POSES[1]) @ TO_OPENGL
    np.testing.assert_allclose(saved["frames"][1]["transform_matrix"], expected, atol=1e-12)

    straight = tl.render(mesh, tl.load_cameras(tmp_path, distortion=False))
    assert_same(straight, tl.render(mesh, tl.Cameras(cameras.K, SIZE, POSES[:2])))


def test_views_that_differ_or_have_no_pose_are_named(mesh, tmp_path):
    frames = [
        {"file_path": "a.png", "transform_matrix": pose().tolist()},
        {"file_path": "b.png", "transform_matrix": np.full((4, 4), -np.inf).tolist()},
        {"file_path": "c.png", "transform_matrix": pose().tolist(), "w": 32, "h": 24},
    ]
    (tmp_path / "transforms.json").write_text(
        json.dumps({"fl_x": 60, "w": 64, "h": 48, "frames": frames})
    )
    cameras = pickle.loads(pickle.dumps(tl.load_cameras(tmp_path)))
    with pytest.raises(ValueError, match="view b: .*not finite"):
        tl.render(mesh, cameras[:2])
    with pytest.raises(ValueError, match="64x48 and of 32x24"):
        tl.render(mesh, cameras[cameras.valid])
    assert tl.render(mesh, cameras[cameras.valid].resized(SIZE)).depth.any(axis=(1, 2)).all()


def test_pickles_draw_the_same_bytes(mesh):
    for cameras in [
        tl.Cameras(K, SIZE, POSES, distortion=LENSES[2], near=3, far=4.2),
        tl.Cameras.look_at([1, 2, 4], fov=33.3, size=SIZE).resized(50),
        tl.Cameras.look_at([1, 2, 4], ortho=3.3, size=SIZE).resized(50),
    ]:
        assert_same(tl.render(mesh, pickle.loads(pickle.dumps(cameras))), tl.render(mesh, cameras))


def test_a_gpus_matrix_is_a_camera(mesh):
    # At z = 4, looking along -z with 90 degrees: reversed z from a near plane of 0.5.
    matrix = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 0.5], [0, 0, -1, 4]])
    space = {"clip_space": "direct3d", "reversed_z": True}
    gpu = tl.Cameras.from_view_projection([matrix, matrix], 32, **space)
    own = tl.Cameras.look_at([0, 0, 4], [0, 0, 0], size=32, fov=90)
    assert_close(tl.render(mesh, gpu).depth[1], tl.render(mesh, own).depth)
    with pytest.raises(ValueError, match="matrix"):
        tl.Cameras.from_view_projection(matrix, 32)
