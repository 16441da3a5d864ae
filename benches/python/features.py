"""Times each feature, reader and writer through each interface. docs/performance.md has the method."""

import argparse
import base64
import io
import json
import shutil
import struct
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import cv2
import lib3mf
import numpy as np
import open3d as o3d
import trilane as tl
import trimesh

VIEWS = 16
PHONE = ("OPENCV", [0.08, -0.1, 0.001, -0.001])
FISHEYE = ("OPENCV_FISHEYE", [-0.03, 0.004, 0, 0])
SMOOTH = {"shading": "smooth"}
# A name, the outputs, a lens, glTF's alpha mode, and the look.
Lens = tuple[str, list[float]] | None
FEATURES: list[tuple[str, str, Lens, str | None, dict[str, str]]] = [
    ("Depth", "depth", None, None, {}),
    ("Barycentrics", "triangle_ids,barycentrics", None, None, {}),
    ("A phone's lens", "depth", PHONE, None, {}),
    ("A fisheye", "depth", FISHEYE, None, {}),
    ("Smooth normals", "normals", None, None, SMOOTH),
    ("Colour", "rgba", None, None, SMOOTH),
    ("With shadows", "rgba", None, None, SMOOTH | {"shadows": "pixel"}),
    ("With cut-outs", "rgba", None, "MASK", SMOOTH),
    ("With blending", "rgba", None, "BLEND", SMOOTH),
]
WRITTEN = [("--depth", "npy"), ("--depth", "png"), ("--normals", "png"), ("--rgba", "png")]
WRITTEN += [("-o", extension) for extension in ("png", "jpg", "gif", "svg", "html")]
READ = [
    "models/suzanne.obj",
    "models/armadillo.obj",
    "models/3DBenchy.stl",
    "models/sponza.ply",
    "more/colour/DamagedHelmet.glb",
    "more/3mf/cube_gears.3mf",
    "more/3mf/prusa-seam.3mf",
]


def least_ms(call: Callable[[], object], rounds: int = 3) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


def row(*cells: object) -> None:
    print("|", " | ".join(f"{it:.3g}" if isinstance(it, float) else str(it) for it in cells), "|")


def flags(options: dict[str, str]) -> Iterable[str]:
    return (word for key, value in options.items() for word in (f"--{key}", value))


def with_holes(glb: bytes, mode: str) -> bytes:
    """Every texture becomes a chequer, of which a third is clear and a third half so."""
    length = struct.unpack_from("<I", glb, 12)[0]
    document = json.loads(glb[20 : 20 + length])
    texels = np.full((512, 512, 4), 200, np.uint8)
    texels[..., 3] = np.uint8([0, 140, 255])[(np.indices((512, 512)) // 32).sum(0) % 3]
    png = base64.b64encode(cv2.imencode(".png", texels)[1]).decode()
    document["images"] = [{"uri": f"data:image/png;base64,{png}"} for _ in document["images"]]
    for material in document["materials"]:
        material["alphaMode"] = mode
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I", len(text)) + b"JSON" + text + glb[20 + length :]
    return glb[:8] + struct.pack("<I", 12 + len(chunks)) + chunks


class Subject:
    """A model and its cameras, on one thread."""

    def __init__(self, command: Path, model: Path, cameras: tl.Cameras, scratch: Path) -> None:
        self.command, self.model, self.scratch = command, model, scratch
        self.cameras = cameras[np.arange(VIEWS) % len(cameras)]

    def run(self, verb: str, model: Path, *words: object) -> bytes:
        cameras = ["--cameras", self.scratch / "transforms.json", "--threads", "1"]
        return subprocess.check_output([self.command, verb, model, *cameras, *map(str, words)])

    def each_further_view(self, verb: str, model: Path, *words: object) -> float:
        """What the command takes for a view, apart from starting and reading."""

        def ms(count: int) -> float:
            return least_ms(lambda: self.run(verb, model, *words, "--frames", f"0..{count}"))

        return (ms(VIEWS) - ms(VIEWS // 2)) / (VIEWS // 2)

    def through(self, lens: Lens) -> tl.Cameras:
        cameras, (name, terms) = self.cameras, lens or ("PINHOLE", [])
        poses = cameras.world_to_camera
        cameras = tl.Cameras(cameras.K, cameras.size, poses, model=name, distortion=terms)
        cameras.save(self.scratch / "transforms.json")
        return cameras

    def feature(self, outputs: str, lens: Lens, alpha: str | None, look: dict[str, str]) -> str:
        model, cameras = self.model, self.through(lens)
        if alpha:
            model = self.scratch / "holes.glb"
            model.write_bytes(with_holes(self.model.read_bytes(), alpha))
        call = ["--outputs", outputs, "--json", "--engine", tl.engines()[-1], "--frames", "0..8"]
        rust = json.loads(self.run("bench", model, *call, *flags(look)))["ms_per_frame"]
        scene, views = tl.load(model), list(cameras[:8])

        def draw() -> None:
            for view in views:
                tl.render(scene, view, outputs, threads=1, **look)

        python = least_ms(draw)
        names = outputs.replace("_", "-").split(",")
        layers = {it: str(self.scratch / f"{it}.npy") for it in names}
        command = self.each_further_view("render", model, *flags(layers | look))
        return f"{rust:.3g} / {python / len(views):.3g} / {command:.3g}"

    def points(self) -> str:
        scene, cameras = tl.load(self.model), self.through(None)
        python = least_ms(lambda: tl.visible_points(scene, cameras, threads=1)) / VIEWS
        command = self.each_further_view("visible", self.model, "-o", self.scratch / "seen.npy")
        return f"- / {python:.3g} / {command:.3g}"

    def writer(self, option: str, name: str) -> float:
        self.through(None)
        shutil.rmtree(self.scratch / "out", ignore_errors=True)
        return self.each_further_view("render", self.model, option, self.scratch / "out" / name)


def read_with_lib3mf(file: Path) -> None:
    lib3mf.get_wrapper().CreateModel().QueryReader("3mf").ReadFromFile(str(file))


def reader(file: Path) -> None:
    """Ours also prepares the meshes for drawing. No side decodes textures."""
    ours = least_ms(lambda: tl.load(file, materials="ignore", threads=1), 5)
    peers = {
        "trimesh": lambda: trimesh.load_scene(
            io.BytesIO(file.read_bytes()), file.suffix[1:], process=False
        )
    }
    if file.suffix == ".3mf":
        peers["lib3mf"] = lambda: read_with_lib3mf(file)
    else:
        peers["Open3D"] = lambda: o3d.io.read_triangle_mesh(str(file))
    times = {name: least_ms(read) for name, read in peers.items()}
    row(file.name, ours, *(f"{name} {ms:.3g} ({ms / ours:.1f})" for name, ms in times.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of models, as TRILANE_TEST_DATA")
    parser.add_argument("--command", type=Path, default=Path("target/release/trilane"))
    options = parser.parse_args()
    duck, atrium = (options.data / "more/colour" / it for it in ("Duck.glb", "atrium.glb"))
    eyes = [[0.5 * side, 3.0 * step - 10, 1.7] for step in range(4) for side in (-1, 1)]
    ahead = np.add(eyes, [0.3, 1, 0.1])
    with tempfile.TemporaryDirectory() as name:
        subjects = [
            Subject(
                options.command, duck, tl.Cameras.sphere(8, tl.load(duck), size=256), Path(name)
            ),
            Subject(
                options.command,
                atrium,
                tl.Cameras.look_at(eyes, ahead, [0, 0, 1], size=(1920, 1080), fov=60),
                Path(name),
            ),
        ]
        row("Rust / Python / the command", "Duck, 256x256", "Atrium, 1920x1080")
        for feature, *settings in FEATURES:
            row(feature, *(subject.feature(*settings) for subject in subjects))
        row("Visible vertices", *(subject.points() for subject in subjects))
        for option, extension in WRITTEN:
            row(
                f"`{option} {{}}.{extension}`",
                *(it.writer(option, f"{{}}.{extension}") for it in subjects),
            )
    for file in READ:
        reader(options.data / file)


if __name__ == "__main__":
    main()
