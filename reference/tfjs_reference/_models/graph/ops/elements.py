"""What tensor arrays and tensor lists share: partly known shapes, and cutting into elements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ...._core.errors import TfjsError

if TYPE_CHECKING:
    from ...._core.tensor import Tensor
    from ...._ops.namespace import Ops

# None if the rank is unknown; a negative size is unknown.
PartialShape = Sequence[int] | None


def merge_shapes(a: PartialShape, b: PartialShape) -> PartialShape:
    """All that two descriptions of an element's shape say, if they agree."""
    if a is None or b is None:
        return b if a is None else a
    if tuple(a) == tuple(b):
        return a
    if len(a) != len(b) or any(0 <= m != n >= 0 for m, n in zip(a, b, strict=True)):
        raise TfjsError(f"the element shapes {list(a)} and {list(b)} do not match")
    return [max(m, n) for m, n in zip(a, b, strict=True)]


def is_known(shape: PartialShape) -> bool:
    return shape is not None and all(size >= 0 for size in shape)


def check_dtype(held: str | None, given: str | None) -> None:
    if held != given:
        raise TfjsError(f"the elements are {held}, not {given}")


def no_elements(tf: Ops, shape: PartialShape) -> Tensor:
    """What stacking nothing gives. In tfjs it is float32, whatever the elements' dtype."""
    if shape is None or not is_known(shape):
        raise TfjsError("there are no elements, and their shape is not known")
    return tf.zeros([0, *shape])


def rows(tf: Ops, tensor: Tensor, count: int | None = None) -> list[Tensor]:
    """A tensor's slices along its first axis, of which there must be `count`."""
    if tensor.rank == 0 or count not in (None, tensor.shape[0]):
        wanted = "rows" if count is None else f"{count} rows"
        raise TfjsError(f"a tensor of shape {list(tensor.shape)} does not have {wanted}")
    return list(tf.unstack(tensor)) if tensor.shape[0] else []


def pieces(tf: Ops, tensor: Tensor, lengths: list[int], shape: Any) -> list[Tensor]:
    """Runs of rows of the given lengths, each reshaped to `shape` if there is one."""
    if tensor.rank == 0 or sum(lengths) != tensor.shape[0] or min(lengths, default=0) < 0:
        raise TfjsError(f"the lengths {lengths} do not divide the shape {list(tensor.shape)}")
    parts = tf.split(tensor, lengths) if lengths else []
    return [part if shape is None else tf.reshape(part, shape) for part in parts]
