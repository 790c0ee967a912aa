"""Graph ops that users register. Each package has its own, since each has its own tensors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from ..._core.errors import TfjsTypeError
from ..._core.tensor import Tensor
from .calls import Call, Kind, Op
from .model import GraphNode

if TYPE_CHECKING:
    from ..._ops.namespace import Ops

Executor = Callable[[GraphNode], Tensor | Sequence[Tensor]]

_executors: dict[tuple[str, str], Executor] = {}
# Rises with every change, so that programs made before it are not used again.
version = 0


def register(tf: Ops, name: str, executor: Executor | None) -> None:
    """Set an op's executor, or with None remove it."""
    global version
    if executor is None:
        _executors.pop((tf.package, name), None)
    else:
        _executors[tf.package, name] = executor
    version += 1


def registered(tf: Ops, name: str) -> Executor | None:
    return _executors.get((tf.package, name))


def custom_op(tf: Ops, name: str) -> Op | None:
    executor = registered(tf, name)
    # Nothing is known of the user's code, so it runs every time and is never traced.
    return None if executor is None else Op(partial(_run, executor), kind=Kind.STATEFUL)


def _run(executor: Executor, tf: Ops, c: Call) -> list[Tensor]:
    result = executor(GraphNode(c.node.name, c.tensors(), dict(c.node.attrs)))
    results = list(result) if isinstance(result, (list, tuple)) else [result]
    if not all(isinstance(item, Tensor) for item in results):
        raise TfjsTypeError(f"a registered op must return tensors, got {result!r:.80}")
    return [tf.convert(item, "the op's result") for item in results]
