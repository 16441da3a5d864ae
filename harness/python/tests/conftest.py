import subprocess
import sys
import textwrap

import numpy as np
import pytest
import trilane as tl
import trimesh
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def torus():
    """Vertices that float32 holds exactly, and their triangles."""
    shape = trimesh.creation.torus(1.0, 0.4, major_sections=24, minor_sections=12)
    return np.array(shape.vertices, np.float32), np.array(shape.faces)


@pytest.fixture
def mesh(torus):
    return tl.Mesh(*torus)


@pytest.fixture
def camera():
    return tl.Cameras.look_at([1, 2, 4], size=(64, 48))


@pytest.fixture
def model(torus, tmp_path):
    path = tmp_path / "torus.ply"
    trimesh.Trimesh(*torus, process=False).export(path)
    return path


@pytest.fixture
def python(tmp_path):
    """Runs a script in an interpreter of its own, and returns what it printed."""

    def run(source, *arguments):
        script = tmp_path / "script.py"
        script.write_text(textwrap.dedent(source))
        call = [sys.executable, script, *arguments]
        done = subprocess.run(
            call, check=False, capture_output=True, text=True, timeout=120, cwd=tmp_path
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
