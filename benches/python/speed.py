"""Times the Python package beside the Rust frame and its peers. docs/python.md has the method."""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import trilane as tl
from peers import Array, Open3D, Pyrender, Vispy

VIEWS = 8
ROUNDS = 3
# The share of the covered pixels in which a peer may disagree about the depth.
MOST_DIFFERENT = 0.02


def median_ms(call: Callable[[int], object], seconds: float = 0.4) -> float:
    """The mean over the views of each view's median, as `trilane bench` has it."""
    samples, end = [], time.perf_counter() + seconds
    while len(samples) < 3 * VIEWS or time.perf_counter() < end:
        for view in range(VIEWS):
            start = time.perf_counter()
            call(view)
            samples.append(time.perf_counter() - start)
    return 1000 * float(np.median(np.reshape(samples, (-1, VIEWS)), axis=0).mean())


def best_of(timers: dict[str, Callable[[], float]]) -> dict[str, float]:
    """Each one's least time, over rounds in which they take turns."""
    rounds = [[timer() for timer in timers.values()] for _ in range(ROUNDS)]
    return dict(zip(timers, np.min(rounds, axis=0), strict=True))


def cameras_for(scene: tl.Scene, size: tuple[int, int], count: int = VIEWS) -> tl.Cameras:
    return tl.Cameras.sphere(count, scene, size=size, fov=45)


def beside_rust(model: Path, size: tuple[int, int]) -> None:
    scene = tl.load(model)
    cameras = cameras_for(scene, size)
    apiece, K, poses = list(cameras), cameras.K[0], list(cameras.world_to_camera)

    def rust() -> float:
        with tempfile.TemporaryDirectory() as folder:
            cameras.save(f"{folder}/transforms.json")
            call = [sys.executable, "-m", "trilane", "bench", model, "--cameras", folder, "--json"]
            call += ["--threads", "1", "--engine", tl.engines()[-1]]
            return json.loads(subprocess.check_output(call))["ms_per_frame"]

    def python(camera: Callable[[int], tl.Cameras]) -> float:
        return median_ms(lambda view: tl.render(scene, camera(view), ("depth", "luma"), threads=1))

    times = best_of(
        {
            "Rust": rust,
            "a call": lambda: python(apiece.__getitem__),
            "with new Cameras": lambda: python(lambda view: tl.Cameras(K, size, poses[view])),
        }
    )
    frame = times.pop("Rust")
    print(f"Depth and luma at {size[0]}x{size[1]}: Rust {frame:.4f} ms")
    for name, ms in times.items():
        print(f"  {name}: {ms:.4f} ms, {ms / frame:.2f} times, {1000 * (ms - frame):+.1f} us")


def beside_peers(model: Path, size: tuple[int, int], deforms: bool) -> None:
    scene = tl.load(model)
    cameras, vertices = cameras_for(scene, size), scene.vertices.astype(np.float32)
    K, poses = cameras.K[0] + [[0, 0, 0.5], [0, 0, 0.5], [0, 0, 0]], cameras.world_to_camera
    extent = np.ptp(vertices, axis=0).max()
    waves = [np.sin(6 * vertices[:, [1, 2, 0]] / extent + view) for view in range(VIEWS)]
    shapes = [np.ascontiguousarray(vertices + 0.03 * extent * wave, np.float32) for wave in waves]
    mesh = tl.Mesh(vertices, scene.triangles)

    def ours(view: int) -> Array:
        if deforms:
            mesh.vertices = shapes[view]
        return tl.render(mesh, tl.Cameras(K, size, poses[view], pixel_center=0.5), threads=1).depth

    def timer(peer: Open3D | Pyrender | Vispy) -> Callable[[], float]:
        def theirs(view: int) -> Array:
            if deforms:
                peer.move(shapes[view])
            return peer.depth(poses[view].copy())

        # pyrender reads the depth of one of its four samples, which is off the pixel's centre.
        tolerance = 1e-2 if isinstance(peer, Pyrender) else 1e-3
        for view in range(VIEWS):
            different = np.count_nonzero(~np.isclose(theirs(view), ours(view), rtol=tolerance))
            if different > MOST_DIFFERENT * np.count_nonzero(ours(view)):
                sys.exit(f"{type(peer).__name__} differs in {different} pixels of view {view}")

        def time_theirs() -> float:
            # pyrender leaves no context current.
            if isinstance(peer, Vispy):
                peer.activate()
            return median_ms(theirs)

        return time_theirs

    peers = {
        kind.__name__: timer(kind(vertices, scene.triangles, K, size))
        for kind in (Open3D, Pyrender, Vispy)
    }
    times = best_of({"trilane": lambda: median_ms(ours)} | peers)
    own = times.pop("trilane")
    print(f"{'New vertices' if deforms else 'A pose'} at {size[0]}x{size[1]}: trilane {own:.3f} ms")
    for name, ms in times.items():
        print(f"  {name}: {ms:.2f} ms, {ms / own:.1f} times")


def second_thread(model: Path) -> None:
    scene = tl.load(model)
    cameras = cameras_for(scene, (64, 64), 256)

    def timer(threads: int) -> Callable[[], float]:
        return lambda: median_ms(lambda _: tl.render(scene, cameras, threads=threads))

    one, two = best_of({"one": timer(1), "two": timer(2)}).values()
    print(f"256 views at 64x64: {one:.1f} ms, and {two:.1f} on two threads, {one / two:.2f} times")


def importing() -> None:
    script = "import numpy, time; t = time.perf_counter(); import trilane; print(time.perf_counter() - t)"
    times = [float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(9)]
    print(f"import trilane after NumPy: {1000 * np.median(times):.1f} ms")


def memory(model: Path) -> None:
    scene = tl.load(model)
    cameras, vertices = cameras_for(scene, (64, 64)), scene.vertices
    K, poses = cameras.K[0], cameras.world_to_camera

    def resident_after(calls: int) -> int:
        for call in range(calls):
            camera = tl.Cameras(K, 64, poses[call % VIEWS])
            tl.render(
                scene, camera, ("depth", "mask"), vertices=vertices, poses=np.eye(4), threads=1
            )
        return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()

    warm = resident_after(1000)
    print(f"Resident memory over 100,000 calls: {(resident_after(100_000) - warm) / 1024:+.0f} KiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="an object, such as one of a BOP dataset")
    model = parser.parse_args().model
    print(f"{tl.load(model)} on {tl.engines()[-1]}")
    for size in [(640, 480), (1920, 1080)]:
        beside_rust(model, size)
    # A call's own cost would be lost in the noise of a larger model's frame.
    with tempfile.TemporaryDirectory() as folder:
        tetrahedron = Path(folder, "tetrahedron.obj")
        tetrahedron.write_text(
            "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
        )
        beside_rust(tetrahedron, (64, 64))
        memory(tetrahedron)
    beside_peers(model, (640, 480), deforms=False)
    beside_peers(model, (256, 256), deforms=True)
    second_thread(model)
    importing()


if __name__ == "__main__":
    main()
