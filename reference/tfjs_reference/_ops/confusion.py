"""The confusion matrix."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._core import arguments, dtypes
from .._core.errors import TfjsError
from .._core.shapes import Layout
from .._core.tensor import Tensor
from .._core.types import TensorLike

if TYPE_CHECKING:
    from .namespace import Ops

NAMESPACE = "math"
__all__ = ["confusion_matrix"]


def confusion_matrix(
    tf: Ops, labels: TensorLike, predictions: TensorLike, num_classes: int
) -> Tensor:
    """Row i, column j counts the examples of class i that were predicted as class j.

    An example whose label or prediction is no class is left out.

    >>> tf.math.confusion_matrix([0, 1, 1], [0, 0, 1], 2).array()
    [[1, 0], [1, 1]]
    """
    rows = tf.cast(tf.convert(labels, "labels", allowed=dtypes.REAL, rank=1), "int32")
    columns = tf.cast(tf.convert(predictions, "predictions", allowed=dtypes.REAL, rank=1), "int32")
    if rows.size != columns.size:
        raise TfjsError(f"there are {rows.size} labels but {columns.size} predictions")
    count = arguments.integer(num_classes, "num_classes", 2)
    matrix = Layout((count, count), "int32").checked()
    zero, classes, past_the_end = (tf.scalar(n, "int32") for n in (0, count, matrix.size))
    known = tf.logical_and(
        tf.greater_equal(tf.minimum(rows, columns), zero),
        tf.less(tf.maximum(rows, columns), classes),
    )
    cells = tf.where(known, tf.add(tf.mul(rows, classes), columns), past_the_end)
    return tf.reshape(tf.bincount(cells, tf.zeros([0], "int32"), matrix.size), matrix.shape)
