"""Training views of many models, here and on a cluster."""

import logging
import os
import signal
import threading
import time

import dask
import numpy as np
import pytest
import trilane as tl
import trimesh
from distributed import Client, LocalCluster, WorkerPlugin
from PIL import Image
from support import command

SMALL = {"views": 4, "size": 32}


def make_models(folder, count):
    for number in range(count):
        path = folder / f"shelf{number % 2}" / f"box{number}.{('ply', 'stl', 'glb')[number % 3]}"
        path.parent.mkdir(parents=True, exist_ok=True)
        trimesh.creation.box([1, 2, 1 + number]).export(path)
    return folder


@pytest.fixture
def models(tmp_path):
    return make_models(tmp_path / "models", 3)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def counts(report):
    return report.made, report.skipped, list(report.failed)


def test_the_files_are_those_of_the_command(models, tmp_path):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    outputs = ("rgba", "depth", "normals", "depth.npy", "triangle_ids")
    report = tl.make_dataset(models, ours, outputs, fov=50, supersample=2, **SMALL)
    assert counts(report) == (3, 0, [])

    call = ["render", "--each", "--recursive", models, "--normalize", "--views", 4, "--size", 32]
    call += ["--fov", 50, "--supersample", 2, "--save-mesh", f"{theirs}/{{path}}/mesh.ply"]
    call += ["--save-cameras", f"{theirs}/{{path}}/transforms.json"]
    for output in ("rgba.png", "depth.png", "normals.png", "depth.npy", "triangle_ids.npy"):
        layer, extension = output.split(".")
        call += [f"--{layer.replace('_', '-')}", f"{theirs}/{{path}}/{layer}/{{}}.{extension}"]
    command(*call)
    (ours / "dataset.json").unlink()
    assert contents(ours) == contents(theirs) and len(contents(ours)) == 3 * (5 * 4 + 2)


def test_the_saved_mesh_and_cameras_give_the_pictures(model, tmp_path):
    tl.make_dataset({"torus": model}, tmp_path / "views", depth_scale=10_000, **SMALL)
    folder = tmp_path / "views/torus"
    frames = tl.render(tl.load(folder / "mesh.ply"), tl.load_cameras(folder), "depth,normals,mask")
    rgba, depth, normals = (
        np.array([Image.open(path) for path in sorted(folder.glob(f"{name}/*.png"))])
        for name in ("rgba", "depth", "normals")
    )
    assert frames.mask.any() and (rgba[..., 3] == 255 * frames.mask).all()
    np.testing.assert_allclose(depth, frames.depth * 10_000, atol=0.51)
    np.testing.assert_allclose(
        normals[frames.mask], (frames.normals[frames.mask] + 1) * 127.5, atol=0.51
    )
    assert not normals[~frames.mask].any()


def test_a_second_run_does_only_what_is_missing(models):
    # Within the models' folder, where the saved meshes must not pass for models.
    folder = models / "views"
    tl.make_dataset(models, folder, **SMALL)
    whole, lost = contents(folder), ["shelf0/box0/depth/000002.png", "shelf1/box1/mesh.ply"]
    for name in whole:
        (folder / name).unlink() if name in lost else os.utime(folder / name, (0, 0))
    (models / "shelf0/box2.glb").write_text("not read again")

    assert counts(tl.make_dataset(models, folder, **SMALL)) == (2, 1, [])
    assert contents(folder) == whole
    assert sorted(name for name in whole if (folder / name).stat().st_mtime) == lost


def test_a_second_run_may_add_outputs_but_not_change_settings(models, tmp_path):
    folder = tmp_path / "views"
    tl.make_dataset(models, folder, "rgba", **SMALL)
    assert tl.make_dataset(models, folder, "rgba,mask", views=4, size=(32, 32)).made == 3
    for change in ({"size": 64}, {"views": 5}, {"shading": "smooth"}):
        with pytest.raises(ValueError, match=f"made with {next(iter(change))}="):
            tl.make_dataset(models, folder, **SMALL | change)


def test_namesakes_keep_their_extensions(models, tmp_path):
    trimesh.creation.icosphere(1).export(models / "shelf0/box0.obj")
    assert tl.make_dataset(models, tmp_path / "views", **SMALL).made == 4
    assert sorted(os.listdir(tmp_path / "views/shelf0")) == ["box0.obj", "box0.ply", "box2"]


def test_a_bad_model_fails_alone(models, tmp_path):
    (models / "cut.glb").write_bytes((models / "shelf0/box2.glb").read_bytes()[:-40])
    good = models / "shelf0/box0.ply"
    files = {"cut": models / "cut.glb", "gone": "gone.obj", "../out": good, "{}": good, "a": good}
    with pytest.warns(UserWarning, match="4 of 5 models failed"):
        report = tl.make_dataset(files, tmp_path / "views", **SMALL)
    assert counts(report) == (1, 0, ["../out", "cut", "gone", "{}"])
    assert "cut.glb" in report.failed["cut"]
    assert sorted(os.listdir(tmp_path / "views")) == ["a", "dataset.json"]
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"views": 0}, "views"),
        ({"size": 10**6}, "size"),
        ({"outputs": "colour"}, "outputs"),
        ({"outputs": "face_ids.png"}, "only as .npy"),
        ({"outputs": "depth,depth.png"}, "twice"),
        ({"outputs": "rgba", "depth_scale": 10}, "depth_scale"),
        ({"supersample": 1000}, "supersampl"),
        ({"threads": 0}, "threads"),
        ({"models": ["a.obj", "../a.obj"]}, "both be named a"),
        ({"models": []}, "no model"),
    ],
)
def test_a_wrong_call_writes_nothing(models, tmp_path, options, message):
    with pytest.raises(ValueError, match=message):
        tl.make_dataset(**{"models": models, "folder": tmp_path / "views"} | options)
    assert not (tmp_path / "views").exists()


def test_ctrl_c_stops_within_a_model(python, model, tmp_path):
    script = """
        import os, signal, sys, threading, time
        import trilane as tl

        def interrupt():
            while not os.path.exists("views/a/rgba"):
                time.sleep(0.01)
            os.kill(os.getpid(), signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=interrupt).start()
        try:
            tl.make_dataset({"a": sys.argv[1]}, "views", "rgba", views=5000, size=256)
        except KeyboardInterrupt:
            print(len(os.listdir("views/a/rgba")) < 5000)
    """
    assert python(script, model) == "True\n"


# Dask leaves sockets and files to the garbage collector.
on_a_cluster = pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with (
        # One death is forgiven. By default three are, and each takes a second or more.
        dask.config.set({"distributed.scheduler.allowed-failures": 1}),
        LocalCluster(
            n_workers=3,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            local_directory=tmp_path_factory.mktemp("dask"),
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


@on_a_cluster
def test_a_worker_that_is_killed_costs_nothing(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_models(tmp_path / "models", 9)
    (tmp_path / "models/bad.obj").write_text("f 1 2 3\n")
    options, folder = {"views": 100, "size": 64}, tmp_path / "cluster"
    workers, cut_short = client.run(os.getpid), []

    def is_under_way(model):
        return 0 < len(list(model.glob("rgba/*"))) < 100

    def kill_a_busy_worker():
        """Pauses it to see that its model is half made, which then stays so."""
        pid, deadline = next(iter(workers.values())), time.monotonic() + 30
        while not cut_short and time.monotonic() < deadline:
            time.sleep(0.005)
            if any(map(is_under_way, folder.glob("*/*"))):
                os.kill(pid, signal.SIGSTOP)
                time.sleep(0.3)
                cut_short.extend(filter(is_under_way, folder.glob("*/*")))
                os.kill(pid, signal.SIGKILL if cut_short else signal.SIGCONT)

    killer = threading.Thread(target=kill_a_busy_worker)
    killer.start()
    with pytest.warns(UserWarning, match="1 of 10 models failed"):
        report = tl.make_dataset("models", "cluster", client=client, **options)
    killer.join()
    with pytest.warns(UserWarning, match="1 of 10 models failed"):
        tl.make_dataset("models", "here", **options)
    assert cut_short and not set(workers.values()) <= set(client.run(os.getpid).values())
    assert (report.made + report.skipped, list(report.failed)) == (9, ["bad"])
    assert contents(folder) == contents(tmp_path / "here")


@on_a_cluster
def test_the_driver_holds_only_a_few_tasks(client, model, tmp_path):
    held = []
    files = {str(number): model for number in range(200)}
    options = {"views": 1, "size": 8, "progress": lambda _: held.append(len(client.futures))}
    assert tl.make_dataset(files, tmp_path / "views", client=client, **options).made == 200
    assert len(held) == 200 and max(held) < 100


@on_a_cluster
def test_a_model_that_kills_its_workers_fails_alone(client, model, tmp_path):
    class OutOfMemory(WorkerPlugin):
        def setup(self, worker):
            from trilane import _scheduling

            attempt = _scheduling.attempt
            _scheduling.attempt = lambda dataset, name, file: (
                os._exit(1) if name == "huge" else attempt(dataset, name, file)
            )

    client.register_plugin(OutOfMemory())
    files = {name: model for name in ["huge", *"abcdefgh"]}
    with pytest.warns(UserWarning, match="each worker that took it died"):
        report = tl.make_dataset(files, tmp_path / "views", client=client, **SMALL)
    assert (report.made + report.skipped, list(report.failed)) == (8, ["huge"])


def test_a_second_call_may_salvage_what_failed(tmp_path):
    (tmp_path / "cut.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 1 2")
    call = {"models": {"cut": tmp_path / "cut.obj"}, "folder": tmp_path / "views", **SMALL}
    with pytest.warns(UserWarning, match="1 of 1 models failed"):
        tl.make_dataset(**call)
    with pytest.warns(UserWarning, match="1 triangle was read"):
        assert counts(tl.make_dataset(**call, salvage=True)) == (1, 0, [])
