"""Opens what trilane writes with NumPy, Pillow and OpenCV, and runs the manual's examples.

Usage: python3 readers.py TRILANE MANUAL, in an empty folder.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

TRILANE, MANUAL = Path(sys.argv[1]), Path(sys.argv[2])


def shell(script):
    path = f"{TRILANE.parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["sh", "-ec", script], check=True, env={**os.environ, "PATH": path})


def write_quad(name, corners):
    vertices = "".join(f"v {x} {y} {z}\n" for x, y, z in corners)
    Path(name).write_text(vertices + "f 1 2 3 4\n")


def check_formats():
    """A floor that ends at x = 0, so that it shows at the bottom right alone."""
    write_quad("floor.obj", [(0, 1, 0), (99, 1, 0), (99, 1, 99), (0, 1, 99)])
    shell(
        "trilane render floor.obj --size 10x8 --intrinsics 8,8,3.5,3.5"
        " --light 0,-3,4 --ambient 0 -o p.png -o p.npy -o p.gif"
        " --depth d.npy --depth d.pfm --depth d.png --mask m.npy --mask m.png"
        " --face-ids f.npy --object-ids o.npy --normals n.npy"
    )
    depth = np.zeros((8, 10))
    depth[4:, 4:] = 8 / (np.arange(4)[:, None] + 0.5)
    mask = depth > 0
    arrays = {
        "d.npy": (np.float32, depth),
        "p.npy": (np.float32, 0.6 * mask),
        "m.npy": (np.bool_, mask),
        "f.npy": (np.int32, mask - 1),
        "o.npy": (np.int32, mask - 1),
        "n.npy": (np.float32, mask[..., None] * [0, -1, 0]),
    }
    for name, (dtype, expected) in arrays.items():
        found = np.load(name)
        assert (found.dtype, found.shape) == (dtype, expected.shape), name
        assert_allclose(found, expected, rtol=1e-5, err_msg=name)

    pictures = {
        "d.pfm": (np.float32, np.load("d.npy")),
        "d.png": (np.uint16, np.round(1000 * depth)),
        "m.png": (np.uint8, 255 * mask),
        "p.png": (np.uint8, 153 * mask),
    }
    for name, (dtype, expected) in pictures.items():
        opened = cv2.imread(name, cv2.IMREAD_UNCHANGED)
        assert opened.dtype == dtype, name
        assert_array_equal(opened, expected, err_msg=name)
        assert_array_equal(np.asarray(Image.open(name)), expected, err_msg=name)
    assert_array_equal(np.asarray(Image.open("p.gif").convert("L")), 153 * mask)


def check_manual():
    """Every example on a tilted plane, on which the points that they find must lie."""
    corners = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    write_quad("scan.obj", [(x, y, 0.25 * x + 0.5 * y) for x, y in corners])
    pose = [[0.8, 0, 0.6, 2], [0, 1, 0, 0.25], [-0.6, 0, 0.8, 3], [0, 0, 0, 1]]
    frames = [{"file_path": f"images/{n}.jpg", "transform_matrix": pose} for n in "ab"]
    lens = {"w": 320, "h": 240, "fl_x": 250, "fl_y": 260, "cx": 150, "cy": 125}
    lens |= {"k1": -0.2, "k2": 0.05, "p1": 0.01, "p2": -0.02}
    Path("transforms.json").write_text(json.dumps({**lens, "frames": frames}))
    Path("sparse/0").mkdir(parents=True)
    Path("sparse/0/cameras.txt").write_text("1 PINHOLE 64 48 50 50 32 24\n")
    Path("sparse/0/images.txt").write_text("1 1 0 0 0 0 0 3 1 a.jpg\n\n")

    checked = 0
    blocks = re.findall(r"```(sh|python)\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    for language, code in blocks:
        if language == "sh":
            shell(code)
            continue
        Path("example.py").write_text(code + 'np.save("points.npy", points)\n')
        subprocess.run([sys.executable, "example.py"], check=True)
        x, y, z = np.load("points.npy").T
        assert_allclose(z, 0.25 * x + 0.5 * y, atol=1e-4)
        assert_allclose([x.min(), x.max(), y.min(), y.max()], [-1, 1, -1, 1], atol=0.03)
        checked += 1
    assert checked == 2


check_formats()
check_manual()
