"""Times each feature, reader and writer through each interface. docs/performance.md has the method."""

import argparse
import base64
import io
import json
import re
import shutil
import struct
import subprocess
import sys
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
import writer_peers as peers

PLUGINS = Path(__file__).parents[2] / "plugins"
# The outputs that a plugin can ask for.
WANTS = {it: f"TRILANE_WANT_{it.upper()}" for it in ("depth", "normals", "rgba")}
# The share of pixels that may be covered on one side alone. pyrender's edges are smoothed.
MOST_DIFFERENT = 0.02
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
# An option, an extension, the layer that is drawn for it, and how a peer saves that.
WRITTEN: list[tuple[str, str, str, peers.Save | None]] = [
    ("--depth", "npy", "depth", np.save),
    ("--depth", "png", "depth", peers.save_millimetres),
    ("--normals", "png", "normals", peers.save_png),
    ("--rgba", "png", "rgba", peers.save_with_alpha),
    ("-o", "png", "rgba", peers.save_png),
    ("-o", "jpg", "rgba", peers.save_jpeg),
    ("-o", "gif", "rgba", peers.save_gif),
    ("-o", "svg", "rgba", None),
    ("-o", "html", "rgba", None),
]
READ = [
    "models/suzanne.obj",
    "models/armadillo.obj",
    "models/3DBenchy.stl",
    "models/sponza.ply",
    "more/colour/DamagedHelmet.glb",
    "more/3mf/cube_gears.3mf",
    "more/3mf/prusa-seam.3mf",
]


def least_ms(
    call: Callable[[], object], rounds: int = 3, prepare: Callable[[], object] = lambda: None
) -> float:
    times = []
    for _ in range(rounds):
        prepare()
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


def row(*cells: object) -> None:
    print("|", " | ".join(f"{it:.3g}" if isinstance(it, float) else str(it) for it in cells), "|")
    sys.stdout.flush()


def idle_plugin(wants: str, folder: Path) -> Path:
    """A backend that asks for a buffer, and does nothing with it."""
    macros = ["-DFAULT=IDLE", '-DNAME="idle"', f"-DIDLE_WANTS={wants}"]
    sources = ["-I", PLUGINS / "api/include", PLUGINS / "fixtures/c/faulty.c", "-lm"]
    subprocess.check_call(
        ["cc", "-O2", "-shared", "-fPIC", *macros, *sources, "-o", folder / "idle.so"]
    )
    return folder / "idle.so"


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

    def __init__(
        self, command: Path, model: Path, cameras: tl.Cameras, laps: int, scratch: Path
    ) -> None:
        """The command goes through the cameras `laps` times, for a time that stands out."""
        self.command, self.model, self.scratch = command, model, scratch
        self.views, self.further = list(cameras), laps * len(cameras)
        self.cameras = cameras[np.arange(len(cameras) + self.further) % len(cameras)]
        self.out = scratch / "out"
        self.drawn: dict[tuple[type, str], tuple[float, list[peers.Array]]] = {}

    def clear(self) -> None:
        """To replace a file would also time the disk, since ext4 then writes the new one out."""
        shutil.rmtree(self.out, ignore_errors=True)
        self.out.mkdir()

    def run(self, verb: str, model: Path, *words: object) -> bytes:
        cameras = ["--cameras", self.scratch / "transforms.json", "--threads", "1"]
        return subprocess.check_output([self.command, verb, model, *cameras, *map(str, words)])

    def each_further_view(self, verb: str, model: Path, *words: object) -> float:
        """What the command takes for a view, apart from starting and reading."""

        def ms(count: int) -> float:
            frames = ["--frames", f"0..{count}"]
            return least_ms(lambda: self.run(verb, model, *words, *frames), prepare=self.clear)

        return (ms(len(self.cameras)) - ms(len(self.views))) / self.further

    def bench(self, model: Path, *words: object) -> float:
        call = ["--json", "--engine", tl.engines()[-1], "--frames", f"0..{len(self.views)}"]
        return json.loads(self.run("bench", model, *call, *words))["ms_per_frame"]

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
        rust, plugin = self.bench(model, "--outputs", outputs, *flags(look)), "-"
        if outputs in WANTS:
            idle = idle_plugin(WANTS[outputs], self.scratch)
            plugin = f"{self.bench(model, '--backend', idle, *flags(look)):.3g}"
        scene, views = tl.load(model), list(cameras[: len(self.views)])

        def draw() -> None:
            for view in views:
                tl.render(scene, view, outputs, threads=1, **look)

        python = least_ms(draw)
        names = outputs.replace("_", "-").split(",")
        layers = {it: str(self.out / f"{it}.npy") for it in names}
        command = self.each_further_view("render", model, *flags(layers | look))
        return f"{rust:.3g} / {python / len(views):.3g} / {plugin} / {command:.3g}"

    def points(self) -> str:
        scene, cameras = tl.load(self.model), self.through(None)
        python = least_ms(lambda: tl.visible_points(scene, cameras, threads=1)) / len(cameras)
        command = self.each_further_view("visible", self.model, "-o", self.out / "seen.npy")
        return f"- / {python:.3g} / - / {command:.3g}"

    def drawn_by(
        self, peer: type[peers.OpenGL | peers.Pyrender], layer: str
    ) -> tuple[float, list[peers.Array]]:
        """What a peer takes to draw a view and read it back, and its pictures."""
        if (peer, layer) not in self.drawn:
            (mesh,), first = trimesh.load_scene(self.model).dump(), self.cameras[:1]
            K = first.K[0] + [[0, 0, 0.5], [0, 0, 0.5], [0, 0, 0]]
            renderer = peer(mesh, K, first.size, layer)
            poses = self.cameras.world_to_camera[: len(self.views)]
            pictures = [renderer.draw(pose) for pose in poses]
            ms = least_ms(lambda: all(renderer.draw(pose).size for pose in poses), 2)
            renderer.close()
            covered = np.atleast_3d(pictures[0])[..., -1] > 0
            ours = tl.render(tl.load(self.model), first, "mask").mask[0]
            if (different := np.mean(covered != ours)) > MOST_DIFFERENT:
                sys.exit(f"{peer.__name__}'s {layer} differs in {different:.0%} of the pixels")
            self.drawn[peer, layer] = ms / len(poses), pictures
        return self.drawn[peer, layer]

    def saving(self, save: peers.Save, pictures: list[peers.Array], extension: str) -> float:
        def save_all() -> None:
            for number, picture in enumerate(pictures):
                save(self.out / f"{number}.{extension}", picture)

        return least_ms(save_all, prepare=self.clear) / len(pictures)

    def writer(self, option: str, extension: str, layer: str, save: peers.Save | None) -> str:
        """Ours, and then each peer with its ratio to ours. With no peer, ours to the frame's."""
        self.through(None)
        file, look = self.out / f"{{}}.{extension}", list(flags(SMOOTH))
        ours = self.each_further_view("render", self.model, option, file, *look)
        if not save:
            frame = self.bench(self.model, "--outputs", layer, *look)
            return f"{ours:.3g}, or {ours / frame:.1f} frames"
        cells = [f"{ours:.3g}"]
        for peer in (it for it in (peers.OpenGL, peers.Pyrender) if layer in it.LAYERS):
            drawing, pictures = self.drawn_by(peer, layer)
            ms = drawing + self.saving(save, pictures, extension)
            cells.append(f"{ms:.4g} ({ms / ours:.1f})")
        return " / ".join(cells)


def read_with_lib3mf(file: Path) -> None:
    lib3mf.get_wrapper().CreateModel().QueryReader("3mf").ReadFromFile(str(file))


def reader(file: Path) -> None:
    """Ours also prepares the meshes for drawing. No side decodes textures."""
    ours = least_ms(lambda: tl.load(file, materials="ignore", threads=1), 5)
    others = {
        "trimesh": lambda: trimesh.load_scene(
            io.BytesIO(file.read_bytes()), file.suffix[1:], process=False
        )
    }
    if file.suffix == ".3mf":
        others["lib3mf"] = lambda: read_with_lib3mf(file)
    else:
        others["Open3D"] = lambda: o3d.io.read_triangle_mesh(str(file))
    times = {name: least_ms(read) for name, read in others.items()}
    row(file.name, ours, *(f"{name} {ms:.3g} ({ms / ours:.1f})" for name, ms in times.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of models, as TRILANE_TEST_DATA")
    parser.add_argument("--command", type=Path, default=Path("target/release/trilane"))
    parser.add_argument("--only", default="", help="a pattern for the names of the rows to time")
    options = parser.parse_args()
    is_wanted = re.compile(options.only).search
    cv2.setNumThreads(1)
    duck, atrium = (options.data / "more/colour" / it for it in ("Duck.glb", "atrium.glb"))
    around = tl.Cameras.sphere(8, tl.load(duck), size=256)
    eyes = [[0.5 * side, 3.0 * step - 10, 1.7] for step in range(4) for side in (-1, 1)]
    ahead = np.add(eyes, [0.3, 1, 0.1])
    along = tl.Cameras.look_at(eyes, ahead, [0, 0, 1], size=(1920, 1080), fov=60)
    titles = "Duck, 256x256", "Atrium, 1920x1080"
    with tempfile.TemporaryDirectory() as name:
        subjects = [
            Subject(options.command, duck, around, 25, Path(name)),
            Subject(options.command, atrium, along, 1, Path(name)),
        ]
        row("Rust / Python / a plugin / the command", *titles)
        for feature, *settings in FEATURES:
            if is_wanted(feature):
                row(feature, *(subject.feature(*settings) for subject in subjects))
        if is_wanted(title := "Visible vertices"):
            row(title, *(subject.points() for subject in subjects))
        row("The command / bare OpenGL / pyrender", *titles)
        for option, extension, *job in WRITTEN:
            if is_wanted(title := f"`{option} {{}}.{extension}`"):
                row(title, *(subject.writer(option, extension, *job) for subject in subjects))
    for file in filter(is_wanted, READ):
        reader(options.data / file)


if __name__ == "__main__":
    main()
