"""The installed command, and that the package gives its bytes."""

import signal
import subprocess
import sys

import numpy as np
import pytest
import trilane as tl
from PIL import Image
from support import COMMAND, ROOT, SIZE, K, assert_same, command, commas, pose

DATA = ("depth", "face_ids", "object_ids", "normals", "mask")
CALIBRATED = ("--size", "64x48", "--intrinsics", commas(K), "--extrinsics", commas(pose(1)))


def data_files(folder, *arguments):
    files = [
        word for name in DATA for word in (f"--{name.replace('_', '-')}", folder / f"{name}.npy")
    ]
    command("render", *arguments, *files)
    return {name: np.load(folder / f"{name}.npy") for name in DATA}


@pytest.mark.parametrize("look", [{}, {"shading": "smooth", "cull": "front"}])
@pytest.mark.parametrize("centre", [0, 0.5])
def test_arrays_equal_the_npy_files(model, tmp_path, look, centre):
    options = [f"--{key}={value}" for key, value in look.items()]
    expected = data_files(tmp_path, model, *CALIBRATED, f"--pixel-center={centre}", *options)
    cameras = tl.Cameras(K, SIZE, pose(1), pixel_center=centre)
    assert_same(tl.render(tl.load(model), cameras, DATA, **look), expected)


def test_posed_models_through_a_camera_file_equal_the_npy_files(model, tmp_path):
    path, placed = tmp_path / "transforms.json", pose(1, (1, 0, 0))
    tl.Cameras(K, SIZE, [pose(1), pose(2)], distortion=[-0.1, 0.02, 0.01, 0]).save(path)
    expected = data_files(
        tmp_path, model, model, "--pose", commas(placed), "--cameras", path, "--downscale=2"
    )
    scene = tl.Scene([tl.load(model)] * 2, [np.eye(4), placed])
    assert_same(tl.render(scene, tl.load_cameras(path, downscale=2), DATA), expected)


def test_luma_is_the_picture(model, tmp_path):
    command(
        "render", model, *CALIBRATED, "--supersample=2", "--shadows=pixel", "-o", tmp_path / "a.png"
    )
    frames = tl.render(
        tl.load(model), tl.Cameras(K, SIZE, pose(1)), "luma", supersample=2, shadows="pixel"
    )
    with Image.open(tmp_path / "a.png") as picture:
        np.testing.assert_allclose(frames.luma * 255, picture, atol=0.501)


def test_a_preview_is_the_default_picture(model, mesh, tmp_path):
    for options, flags in [
        ({}, []),
        ({"size": 50, "up": (0, 0, 1)}, ["--size=50", "--up=0,0,1"]),
        ({"view": "top", "background": "#336699"}, ["--view=top", "--background=#336699"]),
    ]:
        command("render", model, *flags, "-o", tmp_path / "a.png")
        with Image.open(tmp_path / "a.png") as picture:
            for source in [model, mesh]:
                np.testing.assert_array_equal(tl.preview(source, **options), picture)


def test_look_at_has_the_defaults_of_the_command(model, mesh, tmp_path):
    expected = data_files(tmp_path, model, "--eye=1,2,4", "--target=0,0,0")
    assert_same(tl.render(mesh, tl.Cameras.look_at([1, 2, 4]), DATA), expected)


@pytest.mark.parametrize("extension", ["png", "svg", "html"])
def test_a_backend_writes_the_same_file(model, mesh, tmp_path, extension):
    theirs, ours = tmp_path / f"theirs.{extension}", tmp_path / f"ours.{extension}"
    command("render", model, *CALIBRATED, "-o", theirs)
    camera = tl.Cameras(K, SIZE, pose(1))
    assert tl.export(mesh, camera, ours, title="torus") is None
    assert tl.export(mesh, camera, format=extension, title="torus") == theirs.read_bytes()
    assert ours.read_bytes() == theirs.read_bytes()


def test_a_sequence_with_settings(mesh, tmp_path):
    cameras = tl.Cameras.sphere(3, mesh, size=32)
    tl.export(mesh, cameras, tmp_path / "a.gif", fps=5, settings={"image.background": "white"})
    with Image.open(tmp_path / "a.gif") as gif:
        assert (gif.n_frames, gif.info["duration"], gif.convert("L").getpixel((0, 0))) == (
            3,
            200,
            255,
        )
    with pytest.raises(ValueError, match="no option"):
        tl.export(mesh, cameras, format="gif", settings={"image.absent": 1})


def test_a_loaded_backend(model, mesh, tmp_path):
    library, plugins = tmp_path / "libraster.so", ROOT / "plugins"
    source = plugins / "examples/c/raster.c"
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-I", plugins / "api/include", source, "-o", library, "-lm"],
        check=True,
    )
    expected = command("render", model, *CALIBRATED, "--backend", library, "-o", "-")
    assert tl.export(mesh, tl.Cameras(K, SIZE, pose(1)), backend=library) == expected != b""


def test_the_command_starts_itself_again_to_check_a_backend(model):
    arguments = ["check", str(model), "--size=32", "--backend=svg"]
    printed = command(*arguments)
    assert b"svg" in printed
    assert subprocess.check_output([sys.executable, "-m", "trilane", *arguments]) == printed


def test_the_command_has_its_version_and_its_exit_codes():
    assert command("--version").decode() == f"trilane {tl.__version__}\n"
    for arguments, code in [(["render", "--absent"], 2), (["info", "absent.ply"], 1)]:
        assert (
            subprocess.run([COMMAND, *arguments], check=False, capture_output=True).returncode
            == code
        )


def test_ctrl_c_ends_the_command():
    call = [COMMAND, "render", "--demo=torus", "--duration=3000", "--backend=tui", "-o", "-"]
    # A child inherits a signal that is ignored, as in a background job, but not a handler.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(call, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        assert child.stdout.read(1)
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=60)[1] == b""
        assert child.returncode == -signal.SIGINT
