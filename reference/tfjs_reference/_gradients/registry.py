"""Which rule differentiates which kernel."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

from .._core.spec import Spec
from .._core.tensor import Tensor
from .._core.types import Shape

if TYPE_CHECKING:
    from .._ops.namespace import Ops

S = TypeVar("S", bound=Spec)


@dataclass(slots=True)
class Applied(Generic[S]):
    """One run of a kernel, with the gradients of its outputs."""

    spec: S
    inputs: Sequence[Tensor]
    outputs: Sequence[Tensor]
    dys: Sequence[Tensor]

    @property
    def x(self) -> Tensor:
        return self.inputs[0]

    @property
    def y(self) -> Tensor:
        return self.outputs[0]

    @property
    def dy(self) -> Tensor:
        return self.dys[0]


Gradients: TypeAlias = Sequence[Tensor | Callable[[], Tensor] | None]
"""An entry for each input: its gradient, or a function that is called only if that is needed.

None marks a condition or an index. Its gradient is zero, whichever ops made it.
"""
Rule: TypeAlias = "Callable[[Ops, Applied[S]], Gradients]"
Key: TypeAlias = tuple[type[Spec], str | None]

RULES: dict[Key, Rule[Any]] = {}


def key_of(spec: Spec) -> Key:
    """A spec with a `rule` field stands for several kernels."""
    return type(spec), getattr(spec, "rule", None)


def gradient(spec: type[S], *rules: str) -> Callable[[Rule[S]], Rule[S]]:
    """Register the gradient of a spec, or of the named values of its `rule` field."""

    def register(rule: Rule[S]) -> Rule[S]:
        for name in rules or (None,):
            RULES[spec, name] = rule
        return rule

    return register


def floats(x: Tensor) -> Tensor:
    return x if x.dtype == "float32" else x.to_float()


def summed_to(dy: Tensor, shape: Shape) -> Tensor:
    """Undo a broadcast: add up the gradients of all copies of each value."""
    if dy.shape == shape:
        return dy
    added = dy.rank - len(shape)
    axes = [i for i, size in enumerate(dy.shape) if i < added or size != shape[i - added]]
    total = dy.sum(axes)
    return total if total.shape == shape else total.reshape(shape)
