from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, Protocol, SupportsIndex, TypeAlias, TypedDict, final, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray
from typing_extensions import Buffer, Self, Unpack

from ._frames import Frames

__all__ = [
    "VERSION",
    "Cameras",
    "Dataset",
    "Mesh",
    "Scene",
    "SharedTexture",
    "accumulate",
    "default_threads",
    "engines",
    "export",
    "interpolate",
    "load",
    "load_cameras",
    "preview",
    "render",
    "run_command",
    "visible_boxes",
    "visible_points",
]

class _Trimesh(Protocol):
    @property
    def vertices(self) -> Any: ...
    @property
    def faces(self) -> Any: ...

class _TrimeshScene(Protocol):
    @property
    def graph(self) -> Any: ...
    @property
    def geometry(self) -> Any: ...

class _Look(TypedDict, total=False):
    cull: Literal["back", "front", "none"] | None
    materials: Literal["use", "ignore"] | None
    shading: Literal["flat", "smooth"] | None
    shadows: Literal["off", "face", "pixel"] | None
    shadow_map: int | None
    light: ArrayLike | None
    ambient: float | None
    supersample: int | None

_Path: TypeAlias = str | PathLike[str]
_Size: TypeAlias = int | Sequence[int] | NDArray[np.integer[Any]]
_SceneLike: TypeAlias = Scene | Mesh | _Trimesh | _TrimeshScene

VERSION: str

@final
class Mesh:
    def __new__(
        cls,
        vertices: ArrayLike,
        triangles: ArrayLike,
        normals: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        uv: ArrayLike | None = None,
        texture: ArrayLike | None = None,
    ) -> Self: ...
    @property
    def vertices(self) -> NDArray[np.float64]: ...
    @vertices.setter
    def vertices(self, vertices: ArrayLike) -> None: ...
    @property
    def triangles(self) -> NDArray[np.int64]: ...
    @property
    def bounds(self) -> NDArray[np.float64] | None: ...

@final
class Scene:
    def __new__(
        cls, parts: _SceneLike | Iterable[_SceneLike], poses: ArrayLike | None = None
    ) -> Self: ...
    @property
    def vertices(self) -> NDArray[np.float64]: ...
    @property
    def triangles(self) -> NDArray[np.int64]: ...
    @property
    def bounds(self) -> NDArray[np.float64] | None: ...
    @property
    def poses(self) -> NDArray[np.float64]: ...
    @property
    def names(self) -> list[str]: ...
    def __len__(self) -> int: ...

@final
class Cameras:
    def __new__(
        cls,
        K: ArrayLike | None,
        size: _Size,
        world_to_camera: ArrayLike | None = None,
        *,
        camera_to_world: ArrayLike | None = None,
        axes: Literal["opencv", "opengl"] = "opencv",
        pixel_center: float = 0.0,
        model: str | None = None,
        distortion: ArrayLike | None = None,
        depth_kind: Literal["z", "range"] | None = None,
        near: float | None = None,
        far: float | None = None,
    ) -> Self: ...
    @staticmethod
    def look_at(
        eye: ArrayLike,
        target: ArrayLike | None = None,
        up: ArrayLike | None = None,
        *,
        size: _Size | None = None,
        fov: float | None = None,
        ortho: float | None = None,
        near: float | None = None,
        far: float | None = None,
    ) -> Cameras: ...
    @staticmethod
    def sphere(
        count: int,
        scene: _SceneLike | None = None,
        *,
        size: _Size | None = None,
        fov: float | None = None,
        ortho: float | None = None,
        target: ArrayLike | None = None,
        distance: float | None = None,
        up: ArrayLike | None = None,
        near: float | None = None,
        far: float | None = None,
    ) -> Cameras: ...
    @staticmethod
    def from_view_projection(
        matrix: ArrayLike,
        size: _Size,
        *,
        clip_space: Literal["opengl", "direct3d", "vulkan"] = "opengl",
        reversed_z: bool = False,
    ) -> Cameras: ...
    @property
    def K(self) -> NDArray[np.float64]: ...
    @property
    def world_to_camera(self) -> NDArray[np.float64]: ...
    @property
    def camera_to_world(self) -> NDArray[np.float64]: ...
    @property
    def size(self) -> tuple[int, int]: ...
    @property
    def names(self) -> list[str]: ...
    @property
    def paths(self) -> list[str]: ...
    @property
    def valid(self) -> NDArray[np.bool_]: ...
    def resized(self, size: _Size) -> Cameras: ...
    def save(self, path: _Path, images: str = "images/{path}.png") -> None: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Cameras]: ...
    def __getitem__(self, index: SupportsIndex | slice | str | ArrayLike, /) -> Cameras: ...

@final
class SharedTexture:
    def __new__(cls, texels: ArrayLike) -> Self: ...

@final
class Dataset:
    def __new__(
        cls,
        folder: _Path,
        *,
        outputs: Sequence[str],
        views: int,
        size: _Size,
        fov: float | None,
        up: ArrayLike | None,
        normalize: bool,
        mesh: bool,
        depth_scale: float | None,
        salvage: bool,
        threads: int,
        engine: str | None,
        **look: Unpack[_Look],
    ) -> Self: ...
    @property
    def images(self) -> str | None: ...
    def make(self, model: _Path, name: _Path) -> tuple[bool, list[str]]: ...
    def cancel(self) -> None: ...
    @staticmethod
    def name_of(model: _Path) -> str: ...
    @staticmethod
    def is_model(file: _Path) -> bool: ...

def load(
    source: _Path | Buffer | _SceneLike,
    format: str | None = None,
    *,
    salvage: bool = False,
    materials: Literal["use", "cutouts", "ignore"] = "use",
    threads: int | None = None,
) -> Scene: ...
def load_cameras(
    path: _Path,
    *,
    size: _Size | None = None,
    downscale: int | None = None,
    world: _Path | None = None,
    distortion: bool = True,
    depth_kind: Literal["z", "range"] | None = None,
    near: float | None = None,
    far: float | None = None,
) -> Cameras: ...
def render(
    scene: _SceneLike,
    cameras: Cameras,
    outputs: str | Iterable[str] | None = None,
    *,
    poses: ArrayLike | None = None,
    vertices: ArrayLike | None = None,
    out: NDArray[Any] | Mapping[str, NDArray[Any]] | None = None,
    threads: int | None = None,
    engine: str | None = None,
    **look: Unpack[_Look],
) -> Frames: ...
def preview(
    source: _Path | Buffer | _SceneLike,
    format: str | None = None,
    *,
    size: _Size | None = None,
    view: Literal["front", "back", "left", "right", "top", "bottom"] | None = None,
    eye: ArrayLike | None = None,
    target: ArrayLike | None = None,
    up: ArrayLike | None = None,
    fov: float | None = None,
    ortho: float | None = None,
    background: str | None = None,
    settings: dict[str, Any] | None = None,
    threads: int | None = None,
    engine: str | None = None,
    **look: Unpack[_Look],
) -> NDArray[np.uint8]: ...
@overload
def export(
    scene: _SceneLike,
    cameras: Cameras,
    path: None = None,
    *,
    format: str | None = None,
    backend: _Path | None = None,
    settings: dict[str, Any] | None = None,
    plugin_dirs: Sequence[_Path] | None = None,
    fps: float | None = None,
    title: str | None = None,
    threads: int | None = None,
    engine: str | None = None,
    **look: Unpack[_Look],
) -> bytes: ...
@overload
def export(
    scene: _SceneLike,
    cameras: Cameras,
    path: _Path,
    *,
    backend: _Path | None = None,
    settings: dict[str, Any] | None = None,
    plugin_dirs: Sequence[_Path] | None = None,
    fps: float | None = None,
    title: str | None = None,
    threads: int | None = None,
    engine: str | None = None,
    **look: Unpack[_Look],
) -> None: ...
def visible_points(
    scene: _SceneLike,
    cameras: Cameras,
    points: ArrayLike | None = None,
    *,
    tolerance: float = 0.0,
    cull: Literal["back", "front", "none"] | None = None,
    threads: int | None = None,
    engine: str | None = None,
) -> NDArray[np.bool_]: ...
def visible_boxes(
    scene: _SceneLike,
    cameras: Cameras,
    boxes: ArrayLike,
    *,
    cull: Literal["back", "front", "none"] | None = None,
    threads: int | None = None,
    engine: str | None = None,
) -> NDArray[np.bool_]: ...
def interpolate(
    fragments: tuple[Any, ...], per_vertex: NDArray[Any], fill: NDArray[Any], threads: int | None
) -> NDArray[Any]: ...
def accumulate(
    fragments: tuple[Any, ...],
    per_pixel: NDArray[Any],
    weights: NDArray[np.float32] | None,
    onto: str,
    threads: int | None,
) -> tuple[NDArray[np.float64], NDArray[np.float64]]: ...
def default_threads() -> int: ...
def engines() -> list[str]: ...
def run_command(arguments: Sequence[str], interpreter: str, script: str) -> int: ...
