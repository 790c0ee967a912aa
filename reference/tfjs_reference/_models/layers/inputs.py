"""A model's inputs: what the JSON declares, and checking what the caller passes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ..._core import limits
from ..._core.errors import TfjsError
from ..._core.tensor import Tensor
from .options import Options, Shape

if TYPE_CHECKING:
    from ..._core.types import DType
    from ..._ops.namespace import Ops

_REAL_OR_TEXT: tuple[DType, ...] = ("float32", "int32", "bool", "string")


class Input(NamedTuple):
    name: str
    # None in a nested Sequential model that takes whatever it is given.
    shape: Shape | None
    dtype: DType

    def saved(self) -> dict[str, Any]:
        shape = list(self.shape or ())
        config = {"name": self.name, "batch_input_shape": shape, "dtype": self.dtype}
        return {"class_name": "InputLayer", "config": config}


def declared_input(layer: Options, name: str) -> Input:
    """The input that an InputLayer, or the first layer of a Sequential model, declares."""
    shape = _declared_shape(layer)
    if shape is not None and not 0 < len(shape) <= limits.MAX_RANK:
        raise TfjsError(f"input {name!r} must have a rank from 1 to {limits.MAX_RANK}")
    return Input(name, shape, _nearest_dtype(layer.get("dtype")))


def _declared_shape(layer: Options) -> Shape | None:
    for key in ("batch_input_shape", "batch_shape"):
        if layer.get(key) is not None:
            return layer.shape(key)
    batch = None if layer.get("batch_size") is None else layer.count("batch_size")
    if layer.get("input_shape") is not None:
        return (batch, *layer.shape("input_shape"))
    if layer.class_name == "Dense" and layer.get("input_dim") is not None:
        return (batch, layer.count("input_dim"))
    return (batch, None) if layer.class_name == "Embedding" and not layer.keras3 else None


def _nearest_dtype(name: Any) -> DType:
    if isinstance(name, str) and "int" in name:
        return "int32"
    return next((dtype for dtype in _REAL_OR_TEXT if dtype == name), "float32")


def check_inputs(tf: Ops, inputs: Sequence[Input], given: Any) -> list[Tensor]:
    """Turn one value, a list with one for each input, or a dict by name into checked tensors."""
    if isinstance(given, Mapping):
        names = [expected.name for expected in inputs]
        if set(given) != set(names):
            raise TfjsError(f"the model's inputs are named {names}, got {list(given)}")
        values = [given[name] for name in names]
    elif len(inputs) == 1:
        values = given if _is_list_of_one_batch(given, inputs[0]) else [given]
    elif isinstance(given, list | tuple) and len(given) == len(inputs):
        values = list(given)
    else:
        names = [expected.name for expected in inputs]
        raise TfjsError(f"the model takes {len(names)} inputs {names}: pass a list or a dict")
    return [_check_input(tf, *pair) for pair in zip(inputs, values, strict=True)]


def _is_list_of_one_batch(given: Any, expected: Input) -> bool:
    if not isinstance(given, list | tuple) or len(given) != 1:
        return False
    shape = getattr(given[0], "shape", None)
    return shape is not None and (
        isinstance(given[0], Tensor) or len(shape) == len(expected.shape or ())
    )


def _check_input(tf: Ops, expected: Input, value: Any) -> Tensor:
    name, shape, dtype = expected
    what = f"input {name!r}"
    # Reading plain numbers as int32 at once keeps those that float32 cannot hold.
    exact = dtype if dtype == "int32" and isinstance(value, list | tuple) else None
    x = tf.convert(value, what, exact, allowed=_REAL_OR_TEXT)
    if (x.dtype == "string") != (dtype == "string"):
        raise TfjsError(f"{what} must be {dtype}, got {x.dtype}")
    if shape is None or (x.shape[1:] == shape[1:] and x.rank):
        return x
    given = x.shape
    if x.rank == 1 and len(shape) == 2:
        x = tf.expand_dims(x, 1)
    # As in tfjs, the number of samples is free even where the model declares one.
    sizes = zip(shape[1:], x.shape[1:], strict=False)
    if x.rank != len(shape) or any(wanted not in (None, size) for wanted, size in sizes):
        hint = ": add a batch axis" if len(given) == len(shape) - 1 else ""
        raise TfjsError(f"{what} must have shape {list(shape)}, got {list(given)}{hint}")
    return x
