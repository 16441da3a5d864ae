"""`make_dataset`: which models there are, and what became of them."""

import json
import os
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ._scheduling import run_here, run_on_cluster
from ._trilane import Dataset, default_threads

if TYPE_CHECKING:
    from distributed import Client
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack

    from ._trilane import _Look, _Size

StrPath = str | os.PathLike[str]
Models = StrPath | Iterable[StrPath] | Mapping[str, StrPath]


@dataclass
class DatasetReport:
    """How a call of `make_dataset` went, or has gone so far.

    total: The number of models.
    made: How many of them got files from this call.
    skipped: How many had all their files already.
    failed: The reason for each other one, by its name.
    """

    __module__ = "trilane"

    total: int
    made: int = 0
    skipped: int = 0
    failed: dict[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        counts = f"{self.made} made, {self.skipped} skipped and {len(self.failed)} failed"
        return f"<trilane.DatasetReport: {counts} of {self.total}>"


def make_dataset(
    models: Models,
    folder: StrPath,
    outputs: str | Iterable[str] = ("rgba", "depth", "normals"),
    *,
    views: int = 150,
    size: "_Size" = 512,
    fov: float | None = None,
    up: "ArrayLike | None" = None,
    normalize: bool = True,
    mesh: bool = True,
    depth_scale: float | None = None,
    salvage: bool = False,
    client: "Client | None" = None,
    progress: Callable[[DatasetReport], object] | None = None,
    threads: int | None = None,
    engine: str | None = None,
    **look: "Unpack[_Look]",
) -> DatasetReport:
    """Writes the training views of many models, with the bytes of the command.

    Each model gets a folder in `folder`, with `transforms.json`, `mesh.ply`, and files such as
    `rgba/000000.png`. Only missing files are written, so a second call goes on where one stopped.
    A model that fails stops no other, and is listed in the report.

    models: Files, and folders that are searched to any depth; or a dict from names to files.
    outputs: Layers, as in `render`. Each is a PNG if that can hold it, unless it is given an
        extension, as in "depth.npy".
    views, size, fov, up: The cameras, as in `Cameras.sphere`.
    normalize: Centres each model, and scales its longest side to 1.
    mesh: Whether `mesh.ply` is written.
    depth_scale: What the depths in a PNG are multiplied by, by default 1000.
    client: A `dask.distributed` client, whose workers must see the same files as this process.
    progress: Is given the report after each model.
    threads: All that this machine uses; or on a cluster those of each model, by default 1.
    look: As in `render`.
    """
    # Workers may have another working folder.
    folder = Path(folder).absolute()
    outputs = outputs.split(",") if isinstance(outputs, str) else list(outputs)
    if threads is None:
        threads = default_threads() if client is None else 1
    settings = {"views": views, "size": size, "fov": fov, "up": up, "normalize": normalize, **look}
    settings |= {"depth_scale": depth_scale}
    options: dict[str, Any] = {"folder": folder, "outputs": outputs, "mesh": mesh, **settings}
    options |= {"salvage": salvage, "threads": threads, "engine": engine}
    images = Dataset(**options).images
    files = find_models(models, folder)
    if client is None:
        outcomes = run_here(files, options)
    else:
        outcomes = run_on_cluster(files, options, client)
    settings |= {"size": np.broadcast_to(size, 2), "images": images}
    keep_record(folder / "dataset.json", settings)

    report = DatasetReport(len(files))
    with closing(outcomes):
        for name, (is_made, notes, failure) in outcomes:
            if failure is None:
                report.made += is_made
                report.skipped += not is_made
            else:
                report.failed[name] = failure
            for note in notes:
                # Unlike `warn`, this keeps no list of what it has said.
                warnings.warn_explicit(note, UserWarning, "trilane.make_dataset", 0)
            if progress is not None:
                progress(report)
    report.failed = dict(sorted(report.failed.items()))
    if report.failed:
        count, first = len(report.failed), next(iter(report.failed.values()))
        warnings.warn(f"{count} of {report.total} models failed, such as {first}", stacklevel=2)
    return report


def find_models(models: Models, dataset: Path) -> dict[str, str]:
    """Each model's file, by the name of its folder."""
    if isinstance(models, Mapping):
        named = ((os.path.normpath(name), os.fspath(file)) for name, file in models.items())
    else:
        if isinstance(models, str | os.PathLike):
            # One of many may be missing, but the only one is a mistake in the call.
            os.stat(models)
            models = [models]
        named = (pair for path in models for pair in models_at(os.fspath(path), dataset))
    files: dict[str, str] = {}
    namesakes = [(name, file) for name, file in named if files.setdefault(name, file) != file]
    namesakes += [(name, files.pop(name)) for name in dict(namesakes)]
    for stem, file in namesakes:
        name = os.path.join(os.path.dirname(stem), os.path.basename(file))
        if isinstance(models, Mapping) or files.setdefault(name, file) != file:
            raise ValueError(
                f"models: {file} and another would both be named {stem}: "
                "give a dict with a name for each"
            )
    if not files:
        raise ValueError("models has no model file")
    return files


def models_at(path: str, dataset: Path) -> Iterator[tuple[str, str]]:
    """A file, or those in a folder. Hidden ones, linked folders and the dataset are left out."""
    if not os.path.isdir(path):
        yield Dataset.name_of(path), path
        return
    # A later call would take the saved meshes for models.
    own, pending = os.path.realpath(dataset), [""]
    if os.path.realpath(path) == own:
        raise ValueError(f"folder must not be {path}, which holds the models")
    while pending:
        below = pending.pop()
        try:
            entries = os.scandir(os.path.join(path, below))
        except OSError:
            if not below:
                raise
            # Taken for a model, it fails alone and is listed with the reason.
            yield below, os.path.join(path, below)
            continue
        with entries:
            for entry in (entry for entry in entries if not entry.name.startswith(".")):
                relative = os.path.join(below, entry.name)
                if not entry.is_dir():
                    if Dataset.is_model(relative):
                        yield Dataset.name_of(relative), entry.path
                elif not entry.is_symlink() and os.path.realpath(entry.path) != own:
                    pending.append(relative)


def keep_record(path: Path, settings: Mapping[str, Any]) -> None:
    """Writes down what decides the files' bytes, so that a later call cannot mix in others."""
    given = {key: np.asarray(it).tolist() for key, it in settings.items() if it is not None}
    try:
        earlier = json.loads(path.read_bytes())
    except FileNotFoundError:
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch = path.with_name(f".trilane-{uuid.uuid4().hex}")
        scratch.write_text(json.dumps(given, indent=2) + "\n")
        scratch.replace(path)
        return
    except ValueError:
        earlier = None
    if not (isinstance(earlier, dict) and "views" in earlier):
        raise ValueError(f"{path} is another program's: choose another folder")
    if given.get("images") != earlier.get("images"):
        raise ValueError(
            f"{path}: the first colour PNG of outputs, which the cameras name, was "
            f"{earlier.get('images')} and is now {given.get('images')}"
        )
    for key in sorted(given.keys() | earlier.keys()):
        if given.get(key) != earlier.get(key):
            raise ValueError(
                f"{path}: the dataset was made with {key}={earlier.get(key)!r}, and this call has "
                f"{given.get(key)!r}: choose another folder, or delete this one"
            )
