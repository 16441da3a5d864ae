"""Times a model's training views beside pyrender. docs/datasets.md has the method."""

import argparse
import shutil
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import llvmpipe
import numpy as np
import trilane as tl
import trimesh
from llvmpipe import pyrender

VIEWS = 150
SIZE = 512
ROUNDS = 2
LAYERS = ("rgba", "depth", "normals")
# pyrender reads the depth of one of its four samples, which is off the pixel's centre.
MOST_DIFFERENT = 0.1

NORMALS_VERTEX = """#version 330 core
layout(location = 0) in vec3 position;
layout(location = NORMAL_LOC) in vec3 normal;
uniform mat4 M, V, P;
out vec3 direction;
void main() {
    gl_Position = P * V * M * vec4(position, 1);
    direction = mat3(V * M) * normal * vec3(1, -1, -1);
}
"""
NORMALS_FRAGMENT = """#version 330 core
in vec3 direction;
out vec4 color;
void main() { color = vec4(normalize(direction) * 0.5 + 0.5, 1); }
"""


class Pyrender:
    """Keeps its context and shaders from model to model, as a script for a dataset would."""

    def __init__(self, scratch: Path) -> None:
        self.renderer = pyrender.OffscreenRenderer(SIZE, SIZE)
        (scratch / "flat.vert").write_text(NORMALS_VERTEX)
        (scratch / "flat.frag").write_text(NORMALS_FRAGMENT)
        self.lit = self.renderer._renderer._program_cache
        self.normals = pyrender.shader_program.ShaderProgramCache(scratch)
        self.seconds: Counter[str] = Counter()

    @contextmanager
    def timing(self, step: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[step] += time.perf_counter() - start

    def make(self, model: Path, cameras: tl.Cameras, folder: Path) -> None:
        self.seconds.clear()
        with self.timing("reading"):
            scene = normalized(model)
        lens = llvmpipe.camera(cameras.K[0] + [[0, 0, 0.5], [0, 0, 0.5], [0, 0, 0]], 0.1, 10)
        camera = scene.add(lens)
        scene.add(pyrender.DirectionalLight(intensity=3), parent_node=camera)
        for layer in LAYERS:
            (folder / layer).mkdir(parents=True)
        for view, pose in enumerate(cameras.camera_to_world):
            with self.timing("drawing"):
                scene.set_pose(camera, pose @ llvmpipe.FROM_OPENGL)
                self.renderer._renderer._program_cache = self.lit
                rgba, depth = self.renderer.render(scene, pyrender.RenderFlags.RGBA)
                self.renderer._renderer._program_cache = self.normals
                normals, _ = self.renderer.render(scene, pyrender.RenderFlags.FLAT)
            with self.timing("writing"):
                images = (
                    cv2.cvtColor(rgba, cv2.COLOR_RGBA2BGRA),
                    (depth * 1000 + 0.5).astype(np.uint16),
                    cv2.cvtColor(normals, cv2.COLOR_RGB2BGR),
                )
                for layer, image in zip(LAYERS, images, strict=True):
                    cv2.imwrite(folder / layer / f"{view:06}.png", image)


def normalized(model: Path) -> pyrender.Scene:
    """The model, without the maps that trilane does not draw."""
    shapes = trimesh.load_scene(model).dump()
    corners = np.concatenate([shape.bounds for shape in shapes])
    pose = np.eye(4)
    pose[:3, 3] = -(corners.min(axis=0) + corners.max(axis=0)) / 2
    pose[:3] /= np.ptp(corners, axis=0).max()
    scene = pyrender.Scene(bg_color=[0.0] * 4, ambient_light=[0.2] * 3)
    for shape in shapes:
        for unused in "normalTexture", "occlusionTexture", "metallicRoughnessTexture":
            setattr(shape.visual.material, unused, None)
        scene.add(pyrender.Mesh.from_trimesh(shape), pose=pose)
    return scene


def check(ours: Path, theirs: Path) -> None:
    """Both must have drawn the same thing."""
    for layer, tolerance in ("depth", 10), ("normals", 32):
        a, b = (
            cv2.imread(folder / layer / "000040.png", cv2.IMREAD_UNCHANGED).reshape(SIZE**2, -1)
            for folder in (ours, theirs)
        )
        different = (abs(a.astype(int) - b).max(axis=1) > tolerance).sum() / a.any(axis=1).sum()
        if different > MOST_DIFFERENT:
            sys.exit(f"pyrender's {layer} differs in {different:.0%} of the model's pixels")


def megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*.png")) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a textured glTF model")
    model = parser.parse_args().model
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        peer, cameras = Pyrender(scratch), tl.Cameras.sphere(VIEWS, size=SIZE)
        peer.make(model, cameras[:1], scratch / "warm")

        def ours(folder: Path, supersample: int) -> None:
            look = {"shading": "smooth", "supersample": supersample}
            tl.make_dataset({"a": model}, folder, views=VIEWS, size=SIZE, threads=1, **look)

        makers = {
            "pyrender": lambda folder: peer.make(model, cameras, folder),
            "trilane": lambda folder: ours(folder, 1),
            "trilane, 4 samples": lambda folder: ours(folder, 2),
        }
        best = dict.fromkeys(makers, np.inf)
        for _ in range(ROUNDS):
            for who, make in makers.items():
                shutil.rmtree(scratch / who, ignore_errors=True)
                start = time.perf_counter()
                make(scratch / who)
                best[who] = min(best[who], time.perf_counter() - start)
        check(scratch / "trilane/a", scratch / "pyrender")

        print(f"{model.name}, {VIEWS} views at {SIZE}x{SIZE}:")
        for who, seconds in best.items():
            ratio, size = best["pyrender"] / seconds, megabytes(scratch / who)
            print(f"  {who}: {seconds:.3f} s, {ratio:.1f} times, {size:.0f} MB")
        print("  pyrender's last round:", *(f"{it} {s:.2f} s" for it, s in peer.seconds.items()))


if __name__ == "__main__":
    main()
