"""Meshes and scenes: from arrays, files and trimesh, and through pickles."""

import copy
import pickle

import numpy as np
import pytest
import trilane as tl
import trimesh
from support import OUTPUTS, assert_close, assert_same, pose

QUAD = b"v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvn 1 0 1\nvn 0 1 1\nf 1//1 2//2 3//1 4//2\n"


def assembly(torus):
    scene = trimesh.Scene()
    scene.add_geometry(trimesh.Trimesh(*torus), "left", "torus", transform=pose(1, (-1, 0, 0)))
    scene.graph.update("right", matrix=pose(2, (1, 0, 0)), geometry="torus")
    scene.add_geometry(trimesh.PointCloud(torus[0]))
    return scene


def test_a_mesh_copies_its_arrays(torus):
    vertices, triangles = (array.copy() for array in torus)
    mesh = tl.Mesh(vertices, triangles)
    vertices[:], triangles[:] = 0, 0
    np.testing.assert_array_equal(mesh.vertices, torus[0])
    np.testing.assert_array_equal(mesh.triangles, torus[1])
    assert repr(mesh) == "<trilane.Mesh: 288 vertices, 576 triangles>"
    with pytest.raises(ValueError, match="read-only"):
        mesh.vertices[0] = 0


def test_new_vertices_reach_the_scenes_that_hold_the_mesh(mesh, torus, camera):
    scene, moved = tl.Scene([tl.Scene([mesh])]), torus[0][::-1] * (1, 0.5, 2)
    mesh.vertices = moved
    expected = tl.render(tl.Mesh(moved, torus[1]), camera, OUTPUTS)
    assert_same(tl.render(scene, camera, OUTPUTS), expected)


def test_surveyed_vertices_keep_their_precision(mesh, torus, camera):
    far = np.array([500_000.3, 5_000_000.7, 80.1])
    surveyed = tl.Mesh(torus[0] + far, torus[1])
    np.testing.assert_allclose(surveyed.vertices - far, torus[0], atol=1e-6)
    there, expected = (
        tl.Cameras.look_at(far + (1, 2, 4), far, size=(64, 48)),
        tl.render(mesh, camera),
    )
    assert_close(tl.render(surveyed, there).depth, expected.depth)
    assert_close(tl.render(surveyed, there, vertices=torus[0] + far).depth, expected.depth)
    assert_close(tl.render(pickle.loads(pickle.dumps(surveyed)), there).depth, expected.depth)


def test_given_normals_shade_the_mesh(camera):
    corners, normal = [[-1, -1, 0], [1, -1, 0], [0, 1, 0]], np.array([0.6, 0, 0.8])
    for normals in [[normal] * 3, [[normal] * 3]]:
        frames = tl.render(
            tl.Mesh(corners, [[0, 1, 2]], normals), camera, "normals", shading="smooth"
        )
        expected = camera.world_to_camera[:3, :3] @ normal
        np.testing.assert_allclose(frames.normals[24, 32], expected, atol=1e-5)


def test_a_scene_lists_every_instance_in_the_world(mesh, torus):
    vertices, triangles = torus
    poses = np.array([pose(1), pose(2)])
    scene = tl.Scene([mesh, mesh], poses)
    expected = [trimesh.transform_points(vertices, matrix) for matrix in poses]
    np.testing.assert_allclose(scene.vertices, np.concatenate(expected), atol=1e-12)
    np.testing.assert_array_equal(scene.triangles, np.r_[triangles, triangles + len(vertices)])
    np.testing.assert_array_equal(scene.poses, poses)
    assert repr(scene) == "<trilane.Scene: 2 objects, 576 vertices, 1152 triangles>"


def test_object_ids_count_through_the_parts(mesh, model):
    pair = tl.Scene([mesh, tl.load(model)], [pose(0, (-3, 0, 0)), np.eye(4)])
    scene = tl.Scene([pair, mesh], [np.eye(4), pose(0, (3, 0, 0))])
    ids = tl.render(scene, tl.Cameras.look_at([0, 0, 15]), "object_ids").object_ids[240]
    assert list(dict.fromkeys(ids[ids >= 0])) == [0, 1, 2]
    assert (len(scene), scene.names) == (3, ["", "torus", ""])


def test_a_path_its_bytes_and_its_arrays_draw_alike(model, mesh, camera):
    expected, data = tl.render(mesh, camera, OUTPUTS), model.read_bytes()
    for scene in [
        tl.load(model),
        tl.load(str(model)),
        tl.load(data, format="ply"),
        tl.load(memoryview(data), ".PLY"),
        trimesh.load(model, process=False),
    ]:
        assert_same(tl.render(scene, camera, OUTPUTS), expected)


def test_a_trimesh_scene_keeps_its_instances(torus, camera):
    scene = assembly(torus)
    loaded = tl.load(scene.export(file_type="glb"), "glb")
    assert len(tl.load(scene)) == 2
    assert_close(tl.render(scene, camera).depth, tl.render(loaded, camera, cull="none").depth)


def test_salvage_is_asked_for_and_says_how_much():
    with pytest.raises(ValueError, match="salvage"):
        tl.load(QUAD + b"f 1 2", "obj")
    with pytest.warns(UserWarning, match="2 triangles were read"):
        assert len(tl.load(QUAD + b"f 1 2", "obj", salvage=True).triangles) == 2


@pytest.mark.parametrize("duplicate", [lambda it: pickle.loads(pickle.dumps(it)), copy.deepcopy])
def test_pickles_draw_the_same_bytes(duplicate, mesh, torus, camera):
    glb = tl.load(assembly(torus).export(file_type="glb"), "glb")
    shaded = tl.Mesh(*torus, normals=torus[0])
    scene = tl.Scene([tl.load(QUAD, "obj"), glb, shaded], [pose(a, (0, 0, -a)) for a in range(3)])
    for original in [mesh, scene]:
        frames = tl.render(original, camera, OUTPUTS, shading="smooth")
        assert_same(tl.render(duplicate(original), camera, OUTPUTS, shading="smooth"), frames)
        assert_same(duplicate(frames), frames)
    assert duplicate(scene).names == scene.names


def test_a_pickle_holds_a_shared_mesh_once(mesh):
    assert len(pickle.dumps(tl.Scene([mesh] * 10))) < 2 * len(pickle.dumps(mesh))
    mesh, scene = pickle.loads(pickle.dumps((mesh, tl.Scene([mesh]))))
    mesh.vertices = mesh.vertices * 2
    np.testing.assert_array_equal(scene.vertices, mesh.vertices)
