"""The table from specs to reference kernels."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from .._core.backend import Kernel
from .._core.shapes import Layout, strides_of
from .._core.spec import Spec

if TYPE_CHECKING:
    from .._core.engine import Engine
    from .._core.tensor import Tensor

F = TypeVar("F", bound=Callable[..., Any])

_KERNELS: dict[type[Spec], Callable[..., Any]] = {}


class Array:
    """A kernel's input: flat `values` in row-major order, which `x[i, j, k]` indexes."""

    def __init__(self, layout: Layout, values: Sequence[Any]) -> None:
        self.shape, self.dtype = layout
        self.values = values
        self.strides = strides_of(self.shape)

    def __getitem__(self, index: Sequence[int]) -> Any:
        return self.values[sum(i * step for i, step in zip(index, self.strides, strict=True))]


def kernel(spec: type[Spec]) -> Callable[[F], F]:
    """Register a kernel. One whose spec overrides `outputs` returns a sequence for each."""

    def register(function: F) -> F:
        _KERNELS[spec] = function
        return function

    return register


def reference_kernel(tf: Engine, spec: Spec) -> Kernel:
    """The kernel for a spec, from the module of the same name as the spec's."""
    kind = type(spec)
    importlib.import_module(kind.__module__.replace("._specs.", "._kernels."))
    function = _KERNELS[kind]
    single = kind.outputs is Spec.outputs

    def run(*inputs: Tensor) -> list[Tensor]:
        if single and 0 in spec.shape and not spec.can_refuse:
            return [tf.from_values([], spec.shape, spec.dtype)]
        result = function(spec, *[Array(x._layout, x._values()) for x in inputs])
        outputs = zip([result] if single else result, spec.outputs, strict=True)
        return [tf.from_values(values, *layout) for values, layout in outputs]

    return run
