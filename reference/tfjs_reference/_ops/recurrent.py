"""Recurrent cells."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from .._core import arguments, dtypes
from .._core.errors import TfjsError, TfjsTypeError
from .._core.tensor import Tensor
from .._core.types import TensorLike

if TYPE_CHECKING:
    from .namespace import Ops

__all__ = ["basic_lstm_cell", "multi_rnn_cell"]


def basic_lstm_cell(
    tf: Ops,
    forget_bias: TensorLike,
    lstm_kernel: TensorLike,
    lstm_bias: TensorLike,
    data: TensorLike,
    c: TensorLike,
    h: TensorLike,
) -> list[Tensor]:
    """One step of an LSTM: the new cell state and the new output.

    The kernel's rows are for `data` and then `h`. Its columns are four equal blocks: the input
    gate, the candidate, the forget gate and the output gate.

    >>> c, h = tf.basic_lstm_cell(0, tf.zeros([2, 4]), tf.zeros([4]), [[1]], [[6]], [[0]])
    >>> c
    Tensor([[3]], dtype=float32)
    """
    forget_bias = tf.convert(forget_bias, "forget_bias", allowed=dtypes.REAL)
    kernel = tf.convert(lstm_kernel, "lstm_kernel", allowed=dtypes.REAL, rank=2)
    bias = tf.convert(lstm_bias, "lstm_bias", allowed=dtypes.REAL)
    data = tf.convert(data, "data", allowed=dtypes.REAL, rank=2)
    c = tf.convert(c, "c", allowed=dtypes.REAL)
    h = tf.convert(h, "h", allowed=dtypes.REAL, rank=2)
    if data.shape[0] != h.shape[0]:
        raise TfjsError(f"data has {data.shape[0]} rows, but h has {h.shape[0]}")
    width = data.shape[1] + h.shape[1]
    if kernel.shape[0] != width or kernel.shape[1] % 4:
        raise TfjsError(
            f"lstm_kernel must have shape [{width}, 4 × units], got {list(kernel.shape)}"
        )
    gates = tf.mat_mul(tf.concat([data, h], 1), kernel) + bias
    admit, candidate, forget, emit = tf.split(gates, 4, 1)
    state = tf.sigmoid(admit) * tf.tanh(candidate) + c * tf.sigmoid(forget_bias + forget)
    return [state, tf.tanh(state) * tf.sigmoid(emit)]


def multi_rnn_cell(
    tf: Ops,
    lstm_cells: Sequence[Callable[[Tensor, Tensor, Tensor], Sequence[Tensor]]],
    data: TensorLike,
    c: Sequence[TensorLike],
    h: Sequence[TensorLike],
) -> list[list[Tensor]]:
    """One step of stacked cells, each fed the output of the one before: the new `c` and `h`.

    >>> cell = lambda data, c, h: (c + 1, data + h)
    >>> c, h = tf.multi_rnn_cell([cell, cell], [[1]], [[[0]], [[0]]], [[[10]], [[100]]])
    >>> h[1]
    Tensor([[111]], dtype=float32)
    """
    cells = arguments.items(lstm_cells, "lstm_cells")
    if not all(map(callable, cells)):
        raise TfjsTypeError(f"lstm_cells must be functions, got {arguments.shown(cells)}")
    x = tf.convert(data, "data")
    states, outputs = (
        [tf.convert(item, f"{name}[{i}]") for i, item in enumerate(arguments.items(given, name))]
        for name, given in (("c", c), ("h", h))
    )
    if min(len(states), len(outputs)) < len(cells):
        raise TfjsError(f"c and h must each have an entry for all {len(cells)} cells")
    for i, cell in enumerate(cells):
        states[i], x = arguments.items(cell(x, states[i], outputs[i]), "a cell's result", 2)
        outputs[i] = x
    return [states[: len(cells)], outputs[: len(cells)]]
