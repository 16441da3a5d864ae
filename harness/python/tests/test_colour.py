"""Colours, textures and alpha."""

import pickle

import numpy as np
import pytest
import trilane as tl
import trimesh
from PIL import Image

# The top left corner of the picture comes first.
SQUARE = [[-1, -1, 1], [1, -1, 1], [1, 1, 1], [-1, 1, 1]], [[0, 1, 2], [0, 2, 3]]
UV = [[0, 1], [1, 1], [1, 0], [0, 0]]
CAMERA = tl.Cameras([[2, 0, 1.5], [0, 2, 1.5], [0, 0, 1]], (4, 4))
RED_OBJ = "v -1 -1 1 1 0 0\nv 9 -1 1 1 0 0\nv -1 9 1 1 0 0\nf 1 2 3\n"


def texels():
    image = np.random.default_rng(1).integers(0, 256, (4, 4, 4), np.uint8)
    image[..., 3] = 255
    return image


@pytest.mark.parametrize(
    "colors", [[[255, 51, 0]] * 4, [[1.0, 0.2, 0.0, 1.0]] * 4, np.full((2, 3, 3), [255, 51, 0])]
)
def test_colours_are_srgb(colors):
    albedo = tl.render(tl.Mesh(*SQUARE, colors=colors), CAMERA, "albedo").albedo
    np.testing.assert_array_equal(albedo, np.full((4, 4, 4), [255, 51, 0, 255]))


def test_a_texture_is_upright_and_its_alpha_cuts():
    image = texels()
    image[0, 1] = 0
    frames = tl.render(tl.Mesh(*SQUARE, uv=UV, texture=image), CAMERA, ("albedo", "mask"))
    np.testing.assert_array_equal(frames.albedo, image)
    np.testing.assert_array_equal(frames.mask, image[..., 3] > 0)


def test_ignored_materials_are_white_and_solid():
    mesh = tl.Mesh(*SQUARE, colors=np.zeros((4, 4)))
    assert not tl.render(mesh, CAMERA).depth.any()
    assert (tl.render(mesh, CAMERA, "albedo", materials="ignore").albedo == 255).all()


def test_a_pickle_keeps_the_appearance():
    mesh = tl.Mesh(*SQUARE, colors=texels()[0] // 2, uv=UV, texture=texels())
    ours, copied = (
        tl.render(it, CAMERA, "rgba") for it in (mesh, pickle.loads(pickle.dumps(mesh)))
    )
    np.testing.assert_array_equal(ours.rgba, copied.rgba)


@pytest.mark.parametrize(
    "keywords, words",
    [
        ({"colors": [[255.0, 0, 0]] * 4}, "colors must hold"),
        ({"colors": [[1, 0, 0]] * 3}, "colors must have shape"),
        ({"texture": texels()}, "texture needs uv"),
        ({"uv": UV, "texture": np.zeros((2, 2, 5))}, "texture must have shape"),
    ],
)
def test_wrong_arrays_are_named(keywords, words):
    with pytest.raises(ValueError, match=words):
        tl.Mesh(*SQUARE, **keywords)


def test_a_file_is_loaded_in_colour_unless_that_is_declined():
    for materials, expected in ("use", [255, 0, 0]), ("cutouts", [255] * 3), ("ignore", [255] * 3):
        scene = tl.load(RED_OBJ.encode(), "obj", materials=materials)
        assert tl.render(scene, CAMERA, "albedo").albedo[1, 1, :3].tolist() == expected


def test_bop_returns_colour(tmp_path):
    (tmp_path / "red.obj").write_text(RED_OBJ)
    renderer = tl.bop.Renderer(4, 4)
    renderer.add_object(1, tmp_path / "red.obj")
    rgb = renderer.render_object(1, np.eye(3), [0, 0, 0], 2, 2, 2, 2)["rgb"]
    np.testing.assert_array_equal(rgb, np.full((4, 4, 3), [255, 0, 0]))


def test_trimesh_brings_its_colours():
    shape = trimesh.Trimesh(*SQUARE, face_colors=[[0, 0, 200, 255]] * 2)
    assert tl.render(shape, CAMERA, "albedo").albedo[1, 2].tolist() == [0, 0, 200, 255]
    material = trimesh.visual.material.PBRMaterial(baseColorFactor=[255, 51, 0, 255])
    shape.visual = trimesh.visual.TextureVisuals(material=material)
    for source in shape, tl.load(shape.export(file_type="glb"), "glb"):
        albedo = tl.render(source, CAMERA, "albedo", cull="none").albedo
        assert albedo[1, 2].tolist() == [255, 124, 0, 255]


def test_a_pickle_holds_a_shared_texture_once():
    noise = np.random.default_rng(1).integers(0, 256, (128, 128, 3), np.uint8)
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=Image.fromarray(noise))
    visual = lambda: trimesh.visual.TextureVisuals(uv=UV, material=material)
    shapes = [trimesh.Trimesh(np.add(SQUARE[0], z), SQUARE[1], visual=visual()) for z in range(5)]
    scene = copied = tl.load(trimesh.Scene(shapes).export(file_type="glb"), "glb")
    for _ in range(2):
        pickled = pickle.dumps(copied)
        assert len(pickled) < 1.2 * 128 * 128 * 4
        copied = pickle.loads(pickled)
    ours, theirs = (tl.render(it, CAMERA, "rgba", cull="none").rgba for it in (scene, copied))
    assert ours.any() and (ours == theirs).all() and len(copied) == 5


def test_a_trimesh_can_be_loaded_without_its_colours():
    red = trimesh.creation.box(face_colors=[255, 0, 0, 255])
    camera = tl.Cameras.look_at([0, 0, 4], size=9)
    seen = [tl.render(tl.load(red, materials=it), camera, "albedo") for it in ("use", "ignore")]
    assert [frames.albedo[4, 4].tolist() for frames in seen] == [[255, 0, 0, 255], [255] * 4]


@pytest.mark.parametrize("mode", ["P", "CMYK", "YCbCr", "1", "L"])
def test_a_pil_texture_shows_its_colours(mode):
    image = Image.fromarray(texels()[..., :3]).convert(mode)
    albedo = tl.render(tl.Mesh(*SQUARE, uv=UV, texture=image), CAMERA, "albedo").albedo
    np.testing.assert_array_equal(albedo, np.array(image.convert("RGBA")))


def test_a_lost_cutout_is_a_warning_in_a_preview_and_fails_a_load(tmp_path):
    (tmp_path / "a.mtl").write_text("newmtl a\nmap_d gone.png\n")
    (tmp_path / "a.obj").write_text(f"mtllib a.mtl\nusemtl a\n{RED_OBJ}")
    with pytest.warns(UserWarning, match="gone.png"):
        assert tl.preview(tmp_path / "a.obj", size=16).any()
    with pytest.raises(ValueError, match="set `materials` to ignore"):
        tl.load(tmp_path / "a.obj")
