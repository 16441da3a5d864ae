"""Any layout of the right numbers is taken, and anything else is refused by name."""

import numpy as np
import pytest
import trilane as tl
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from support import OUTPUTS, assert_same

# Small whole numbers, which every dtype holds.
GOOD = {
    "vertices": np.array([[0, 0, 4], [9, 0, 5], [0, 7, 6], [8, 9, 3]]),
    "triangles": np.array([[0, 1, 2], [2, 1, 3]]),
    "normals": np.array([[0, 0, 1], [1, 0, 1], [0, 1, 1], [1, 1, 1]]),
    "K": np.array([[8, 0, 2], [0, 7, 1], [0, 0, 1]]),
    "size": np.array([24, 16]),
    "world_to_camera": np.array([[0, 1, 0, 1], [1, 0, 0, 0], [0, 0, 1, 2], [0, 0, 0, 1]]),
    "distortion": np.zeros(5, int),
    "poses": np.array([[np.eye(4, dtype=int)], [np.diag([2, 1, 1, 1])]]),
    "moved": np.array([[[0, 1, 4], [9, 0, 5], [0, 7, 6], [8, 9, n]] for n in (3, 7)]),
    "light": np.array([1, 2, 0]),
}
REAL = arrays.integer_dtypes() | arrays.unsigned_integer_dtypes() | arrays.floating_dtypes()


def draw(**changes):
    it = GOOD | changes
    mesh = tl.Mesh(it["vertices"], it["triangles"], it["normals"])
    cameras = tl.Cameras(it["K"], it["size"], it["world_to_camera"], distortion=it["distortion"])
    options = {"poses": it["poses"], "vertices": it["moved"], "light": it["light"]}
    outputs = ("depth", "normals", "luma")
    return tl.render(mesh, cameras, outputs, shading="smooth", out=it.get("out"), **options)


class Tensor:
    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array


@st.composite
def layouts(draw, values):
    """The same numbers in any dtype, byte order, axis order, strides and alignment."""
    dtype, order = draw(REAL), draw(st.permutations(range(values.ndim)))
    steps = [draw(st.sampled_from([1, 1, -1, 2, -3])) for _ in order]
    shape = [values.shape[axis] * abs(steps[axis]) for axis in order]
    offset = draw(st.integers(0, 1))
    memory = np.ndarray(shape, dtype, bytearray(int(np.prod(shape)) * dtype.itemsize + 1), offset)
    array = memory.transpose(np.argsort(order))[tuple(slice(None, None, step) for step in steps)]
    array[...] = values
    array.flags.writeable = draw(st.booleans())
    return draw(st.sampled_from([array, array, array.tolist(), Tensor(array)]))


@given(st.fixed_dictionaries({name: layouts(values) for name, values in GOOD.items()}))
def test_any_layout_gives_the_same_bytes(arguments):
    assert_same(draw(**arguments), draw())


SHAPES = arrays.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=5)
JUNK = st.recursive(
    st.none() | st.text(max_size=2) | st.integers() | st.floats(), st.lists, max_leaves=5
)


@pytest.mark.filterwarnings("ignore:.*encountered in cast")
@pytest.mark.parametrize("name", [*(name for name in GOOD if name != "size"), "out"])
@given(data=st.data())
def test_anything_else_is_drawn_or_is_a_value_error(name, data):
    expected, shape = draw(), GOOD[name].shape if name in GOOD else (2, 16, 24)
    value = data.draw(arrays.arrays(REAL | arrays.scalar_dtypes(), SHAPES | st.just(shape)) | JUNK)
    try:
        draw(**{name: {"depth": value} if name == "out" else value})
    except ValueError as error:
        assert str(error)
    assert_same(draw(), expected)


@pytest.mark.parametrize("name", GOOD)
def test_a_wrong_shape_or_type_names_the_argument(name):
    for value in [np.ones((2, 7)), GOOD[name] * 1j, [[1], [2, 3]], "abc", object()]:
        with pytest.raises(ValueError, match="^" + name.replace("moved", "vertices")):
            draw(**{name: value})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"triangles": [[0, 1, 4]]}, "triangles: .*vertex 4"),
        ({"triangles": [[0, 1, -1]]}, "triangles .*row 0"),
        ({"triangles": [[0, 1, 1.5]]}, "triangles .*row 0"),
        ({"triangles": [[0, 1, 2**32]]}, "triangles .*row 0"),
        ({"K": GOOD["K"].T}, "K .*transposed"),
        ({"K": GOOD["K"] * np.nan}, "K must be finite"),
        ({"K": np.diag([0, 1, 1])}, "K .*not 0"),
        ({"K": [GOOD["K"]] * 3}, "poses has 2 views, but cameras has 3"),
        ({"size": (0, 4)}, "size: "),
        ({"size": (4.5, 4)}, "size must"),
        ({"size": 20_000}, "size: .*16384"),
        ({"world_to_camera": GOOD["world_to_camera"].T}, "world_to_camera .*transposed"),
        (
            {"world_to_camera": [np.eye(4), np.diag([1, 2, 1, 1])]},
            r"world_to_camera\[1\]: .*shears",
        ),
        ({"world_to_camera": np.zeros((3, 4))}, "world_to_camera: .*invertible"),
        ({"distortion": [0.1] * 3}, "distortion has 3"),
        ({"distortion": [0.1] * 14}, "distortion has 14"),
        ({"poses": np.full((1, 3, 4), np.inf)}, "poses must be finite"),
        ({"light": [0, 0, 0]}, "light must"),
        ({"out": np.zeros((2, 16, 24), np.float32)}, "out must be a dict"),
        ({"out": {"mask": None}}, "out has mask"),
        ({"out": {"depth": np.zeros((2, 16, 24))}}, "out: depth must be float32"),
        ({"out": {"depth": np.zeros((2, 16, 24), np.float32, order="F")}}, "out: .*C-contiguous"),
        (
            {"out": {"depth": np.frombuffer(bytes(3072), np.float32).reshape(2, 16, 24)}},
            "writeable",
        ),
    ],
)
def test_a_wrong_value_names_the_argument(changes, message):
    with pytest.raises(ValueError, match=message):
        draw(**changes)


@pytest.mark.parametrize(
    "options",
    [
        {"outputs": ()},
        {"outputs": ["depth", 3]},
        {"threads": 0},
        {"threads": -1},
        {"threads": 5000},
        {"engine": "gpu"},
        {"cull": True},
        {"shading": "phong"},
        {"shadow_map": 64},
        {"ambient": 2},
        {"supersample": 99},
    ],
)
def test_a_wrong_option_is_named(mesh, camera, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        tl.render(mesh, camera, **({"outputs": OUTPUTS} | options))


@pytest.mark.parametrize(
    "options",
    [{"axes": "blender"}, {"pixel_center": 1}, {"model": "?"}, {"near": -1}, {"far": np.nan}],
)
def test_a_wrong_camera_option_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        tl.Cameras(GOOD["K"], 8, **options)


def test_wrong_kinds_of_argument_are_type_errors(mesh, camera):
    with pytest.raises(TypeError, match="trilane.load reads files"):
        tl.render("model.ply", camera)
    with pytest.raises(TypeError, match="each of parts"):
        tl.Scene([mesh, 3])
    with pytest.raises(TypeError, match="shadow"):
        tl.render(mesh, camera, shadow="pixel")


def test_files_that_cannot_be_read_or_written(tmp_path, camera):
    for read in [tl.load, tl.load_cameras, tl.preview]:
        with pytest.raises(FileNotFoundError, match="absent.ply"):
            read(tmp_path / "absent.ply")
    with pytest.raises(ValueError, match="format"):
        tl.load(b"ply")
    with pytest.raises(ValueError):
        tl.load(b"ply", "ply")
    (tmp_path / "file").touch()
    with pytest.raises(OSError, match="cameras.json"):
        camera.save(tmp_path / "file" / "cameras.json")
    with pytest.raises(NotADirectoryError, match="a.png"):
        tl.export(tl.Scene([]), camera, tmp_path / "file" / "a.png")


def test_a_forbidden_file_is_a_permission_error(python, model, tmp_path):
    script = """
        import os, sys, warnings
        import numpy, trilane as tl

        scene, camera = tl.load(sys.argv[1]), tl.Cameras.look_at([1, 2, 4])
        camera.save("transforms.json")
        open("a.png", "w").close()
        for file in sys.argv[1], "transforms.json", "a.png":
            os.chmod(file, 0)
        if os.getuid() == 0:
            os.setuid(65534)
        for call in (
            lambda: tl.load(sys.argv[1]),
            lambda: tl.preview(sys.argv[1]),
            lambda: tl.load_cameras("transforms.json"),
            lambda: camera.save("transforms.json"),
            lambda: tl.export(scene, camera, "a.png"),
        ):
            try:
                call()
            except PermissionError as error:
                print(error.errno)
    """
    assert python(script, model) == "13\n" * 5


def test_bytes_warn_as_their_file_does():
    with pytest.warns(UserWarning, match="dropped 1 triangle"):
        tl.load(b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv nan 0 0\nf 1 2 3\nf 1 2 4\n", "obj")
