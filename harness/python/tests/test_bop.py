"""The BOP toolkit's conventions."""

import numpy as np
import pytest
import trilane as tl
from support import pose


@pytest.fixture
def renderer(tmp_path):
    # Two triangles that face opposite ways.
    (tmp_path / "square.obj").write_text(
        "v 0 0 0\nv 40 0 0\nv 40 40 0\nv 0 40 0\nf 1 2 3\nf 1 4 3\n"
    )
    renderer = tl.bop.Renderer(64, 48)
    renderer.add_object(5, str(tmp_path / "square.obj"), surf_color=(1, 0, 0))
    return renderer


def test_the_first_pixel_has_its_centre_at_a_half(renderer):
    images = renderer.render_object(
        5, np.eye(3), np.array([[0], [0], [400]]), 100, 100, 20.25, 10.75
    )
    expected = np.zeros((48, 64), np.float32)
    expected[11:21, 20:30] = 400
    np.testing.assert_allclose(images["depth"], expected, rtol=1e-6)
    assert (images["depth"].dtype, images["rgb"].dtype) == (np.float32, np.uint8)
    np.testing.assert_array_equal(images["rgb"], (expected > 0)[..., None] * [255, 0, 0])


def test_a_rotation_is_used_as_given(renderer):
    R = pose(0.4)[:3, :3] * 1.05
    depth = renderer.render_object(5, R, [0, 0, 200], 100, 100, 20, 10)["depth"]
    halved = renderer.render_object(5, R / 2, [0, 0, 100], 100, 100, 20, 10)["depth"]
    np.testing.assert_allclose(depth, 2 * halved, rtol=1e-6)
    assert depth.any()


def test_an_object_out_of_sight_or_removed(renderer):
    images = renderer.render_object(5, np.eye(3), [0, 0, -400], 100, 100, 20, 10)
    assert not images["depth"].any() and not images["rgb"].any()
    renderer.remove_object(5)
    with pytest.raises(KeyError, match="id 5"):
        renderer.render_object(5, np.eye(3), [0, 0, 400], 100, 100, 20, 10)


def test_the_stand_in_for_the_cpp_module(python, model):
    script = """
        import subprocess, sys
        sys.path.append(subprocess.check_output([sys.executable, "-m", "trilane.bop"], text=True).strip())
        import bop_renderer

        renderer = bop_renderer.Renderer()
        renderer.init(64, 48)
        renderer.set_light([0, 0, 0], [1, 1, 1], 0.5, 1.0, 0.0, 0.0)
        renderer.add_object(1, sys.argv[1])
        renderer.render_object(1, [1, 0, 0, 0, 1, 0, 0, 0, 1], [0, 0, 5], 60, 60, 32, 24)
        depth, rgb = renderer.get_depth_image(1), renderer.get_color_image(1)
        renderer.remove_object(1)
        print(rgb.shape, f"{depth[depth > 0].min():.1f}", ((rgb[..., 0] > 0) == (depth > 0)).all())
    """
    assert python(script, model) == "(48, 64, 3) 4.6 True\n"
