"""The examples of the docs, run as they stand."""

import doctest
import re

import pytest
import trilane as tl
import trimesh
from support import ROOT


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


@pytest.fixture
def files(tmp_path):
    """What the examples read."""
    trimesh.creation.torus(60, 20).export(tmp_path / "part.ply")
    scan = trimesh.creation.icosphere(2)
    scan.export(tmp_path / "scan.ply")
    (tmp_path / "models").mkdir()
    scan.export(tmp_path / "models/ball.glb")
    tl.Cameras.sphere(5, scan, size=(160, 120)).save(tmp_path / "transforms.json")


@pytest.mark.parametrize(
    "example",
    # The others of that page need a cluster.
    examples("docs/python.md") + examples("README.md") + examples("docs/datasets.md")[:1],
    ids=lambda _: "",
)
def test_an_example_runs(example, python, files):
    python(example)


def test_the_example_in_the_docstring():
    assert tuple(doctest.testmod(tl)) == (0, 4)
