"""From vertices to pixels and back: the methods that `Frames` has for its triangle ids."""

import math
from typing import TYPE_CHECKING, Any, Literal

from . import _trilane

# NumPy is imported by each function, since the command would wait for it and never use it.
if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, DTypeLike, NDArray

Mode = Literal["linear", "nearest"]


class Fragments:
    """The part of `Frames` that knows which scene its triangle ids index."""

    _arrays: dict[str, "NDArray[Any]"]
    _scene: object = None

    def interpolate(
        self,
        per_vertex: "ArrayLike",
        mode: Mode = "linear",
        *,
        fill: "ArrayLike" = 0,
        threads: int | None = None,
    ) -> "NDArray[Any]":
        """Gives each pixel the value of its place on the mesh: (V, ...) to (N, H, W, ...).

        It needs the outputs `triangle_ids` and `barycentrics`.

        per_vertex: A value, or any array of them, for each of `scene.vertices`.
        mode: "linear" mixes the three corners, in float64 if that is given and else in float32.
            "nearest" takes the corner with the greatest weight and keeps the dtype, for labels.
        fill: What a pixel gets that shows nothing.
        """
        import numpy as np

        _check_choice("mode", mode, "linear", "nearest")
        shape, fragments = self._fragments(needs_barycentrics=True)
        values = _array("per_vertex", per_vertex, "biuf" if mode == "linear" else "biufcSUmM")
        each = values.shape[1:]
        if values.ndim == 0 or 0 in each:
            raise ValueError(f"per_vertex must have shape (V,) or (V, C), not {values.shape}")
        dtype = values.dtype if mode == "nearest" else _float_type(values)
        try:
            empty = _flat(np.broadcast_to(np.asarray(fill, dtype), each), dtype)
        except (TypeError, ValueError, OverflowError) as error:
            raise ValueError(f"fill does not suit {dtype} of shape {each}: {error}") from None

        table = _flat(values, dtype).reshape(len(values), empty.size)
        if mode == "nearest":
            table, empty = table.view(np.uint8), empty.view(np.uint8)
        pixels = _trilane.interpolate(fragments, table, empty, threads)
        return pixels.view(dtype).reshape(shape + each)

    def accumulate(
        self,
        per_pixel: "ArrayLike",
        mode: Mode = "linear",
        *,
        onto: Literal["vertices", "triangles"] = "vertices",
        weights: "ArrayLike | None" = None,
        threads: int | None = None,
    ) -> tuple["NDArray[np.float64]", "NDArray[np.float64]"]:
        """Sums pixels on to the mesh: (N, H, W, ...) to sums, (V, ...), and weights, (V,).

        Their quotient is the mean of what was seen, and a weight of 0 says that no pixel showed
        the place. It needs `triangle_ids`, and for vertices `barycentrics`.

        mode: "linear" shares a pixel among the three corners, and "nearest" gives it to one.
            A corner whose barycentric is negative gets nothing, and the others share it all.
        onto: "triangles" gives it to its triangle instead, so that there are T sums.
        weights: Multiply the pixels' shares, and broadcast to (N, H, W). A pixel of weight 0 is
            left out, even if it is NaN.
        """
        import numpy as np

        _check_choice("mode", mode, "linear", "nearest")
        _check_choice("onto", onto, "vertices", "triangles")
        shape, fragments = self._fragments(needs_barycentrics=onto == "vertices")
        values = _array("per_pixel", per_pixel)
        each = values.shape[len(shape) :]
        if values.shape[: len(shape)] != shape or 0 in each:
            raise ValueError(f"per_pixel must have shape {shape} and then any, not {values.shape}")
        shares = None if weights is None else _array("weights", weights)
        try:
            shares = None if shares is None else _flat(np.broadcast_to(shares, shape), np.float32)
        except ValueError:
            raise ValueError(f"weights must broadcast to shape {shape}") from None

        if values.dtype in (np.bool_, np.uint8):
            values = _flat(values.view(np.uint8), np.uint8)
        else:
            values = _flat(values, np.float32 if np.can_cast(values.dtype, "f4") else np.float64)
        table = values.reshape(math.prod(shape), math.prod(each))
        where = mode if onto == "vertices" else onto
        sums, totals = _trilane.accumulate(fragments, table, shares, where, threads)
        return sums.reshape(totals.shape + each), totals

    def _fragments(self, *, needs_barycentrics: bool) -> tuple[tuple[int, ...], tuple[Any, ...]]:
        """The shape of the pixels, and what the extension takes."""
        needed = ("triangle_ids", "barycentrics")[: 1 + needs_barycentrics]
        if any(name not in self._arrays for name in needed):
            raise ValueError(f"this needs the outputs {needed}, but has {tuple(self._arrays)}")
        if self._scene is None:
            raise ValueError("these frames do not know their scene: use Frames(frames, scene)")
        ids = _array("triangle_ids", self._arrays["triangle_ids"], "iu")
        # Narrowing would wrap these round to ids that the scene has.
        if ids.itemsize > 4 and ids.size and (int(ids.min()) < -1 or int(ids.max()) >= 2**31):
            raise ValueError("every triangle id must be -1, or one of the scene's triangles")
        barycentrics: ArrayLike = ()
        if needs_barycentrics:
            barycentrics = given = _array("barycentrics", self._arrays["barycentrics"])
            if given.shape != (shape := (*ids.shape, 3)):
                raise ValueError(f"barycentrics must have shape {shape}, not {given.shape}")
        return ids.shape, (self._scene, _flat(ids, "int32"), _flat(barycentrics, "float32"))


def _check_choice(name: str, word: str, *choices: str) -> None:
    if word not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {word!r}")


def _array(name: str, value: "ArrayLike", kinds: str = "biuf") -> "NDArray[Any]":
    import numpy as np

    try:
        array = np.asarray(value)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} is no array: {error}") from None
    if array.dtype.kind not in kinds:
        raise ValueError(f"{name} cannot hold {array.dtype}")
    return array


def _float_type(values: "NDArray[Any]") -> "np.dtype[Any]":
    import numpy as np

    is_double = values.dtype.kind == "f" and values.itemsize >= 8
    return np.dtype(np.float64 if is_double else np.float32)


def _flat(values: "ArrayLike", dtype: "DTypeLike") -> "NDArray[Any]":
    """Contiguous and aligned. It is a copy only if it has to be."""
    import numpy as np

    return np.require(values, dtype, ("C", "A", "E")).reshape(-1)
