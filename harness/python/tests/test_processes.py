"""Threads, signals and worker processes."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import trilane as tl
from support import OUTPUTS, assert_same


def test_many_threads_share_a_scene(mesh):
    cameras = tl.Cameras.sphere(200, mesh, size=48)
    draw = lambda view: tl.render(mesh, cameras[view], OUTPUTS, threads=1 + view % 3)
    with ThreadPoolExecutor(8) as pool:
        for view, frames in enumerate(pool.map(draw, range(200))):
            assert_same(frames, draw(view))


def test_a_batch_keeps_its_mesh_and_lets_other_threads_run(mesh, torus):
    cameras = tl.Cameras.look_at([[1, 2, 4]] * 3000, size=32)
    expected, out = tl.render(mesh, cameras[0]).depth, np.full((3000, 32, 32), -1, np.float32)
    options = {"out": out, "engine": "scalar", "threads": 1}
    worker = threading.Thread(target=tl.render, args=(mesh, cameras), kwargs=options)
    worker.start()
    while out[0, 0, 0] < 0 and worker.is_alive():
        pass
    is_midway = out[-1, 0, 0] < 0
    mesh.vertices = torus[0] * 2
    worker.join()
    assert is_midway
    assert (out == expected).all()


@pytest.mark.parametrize(
    "call",
    ["tl.render(mesh, cameras, out=out, **slow)", "tl.export(mesh, cameras, 'a.gif', **slow)"],
)
def test_ctrl_c_stops_a_batch_and_spoils_nothing(python, model, tmp_path, call):
    script = f"""
        import signal, sys, threading
        import numpy as np, trilane as tl

        signal.signal(signal.SIGINT, signal.default_int_handler)
        mesh, cameras = tl.load(sys.argv[1]), tl.Cameras.sphere(20_000, size=32)
        out, slow = np.full((20_000, 32, 32), -1, np.float32), dict(engine="scalar", threads=2)
        threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
        try:
            {call}
        except KeyboardInterrupt:
            print((out[-1] == -1).all(), tl.render(mesh, cameras[0], out=out[0]).depth.max() > 0)
    """
    assert python(script, model) == "True True\n"
    assert not (tmp_path / "a.gif").exists()


@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
def test_workers_draw_the_same_on_one_thread_by_default(python, model, method):
    script = """
        import multiprocessing, sys
        import trilane as tl

        def work(scene, cameras, threads):
            return tl.default_threads(), tl.render(scene, cameras, threads=threads)

        if __name__ == "__main__":
            scene, cameras = tl.load(sys.argv[1]), tl.Cameras.sphere(6, distance=5, size=256)
            # The parent's threads are running when it forks.
            expected = tl.render(scene, cameras, threads=2).depth
            with multiprocessing.get_context(sys.argv[2]).Pool(2) as pool:
                results = pool.starmap(work, [(scene, cameras, n) for n in (None, 2, 2, None)])
            results.append(work(scene, cameras, 2))
            print([threads for threads, _ in results[:-1]])
            print(expected.any() and all((frames.depth == expected).all() for _, frames in results))
    """
    assert python(script, model, method) == "[1, 1, 1, 1]\nTrue\n"


def test_a_fork_amid_other_threads_draws(python, model):
    script = """
        import os, signal, sys, threading
        import trilane as tl

        scene, cameras = tl.load(sys.argv[1]), tl.Cameras.sphere(4, distance=5, size=64)
        draw = lambda: tl.render(scene, cameras, threads=2).depth.tobytes()
        expected = draw()

        def keep_drawing():
            while True:
                draw()

        threading.Thread(target=keep_drawing, daemon=True).start()
        for _ in range(20):
            if not os.fork():
                signal.alarm(60)
                os._exit(draw() != expected or tl.default_threads() != 1)
            assert os.wait()[1] == 0
    """
    python(script, model)


def test_importing_needs_nothing_else(python):
    script = """
        import sys, trilane
        print(*sorted({"numpy", "trimesh", "multiprocessing"} & set(sys.modules)))
    """
    assert python(script) == "\n"
