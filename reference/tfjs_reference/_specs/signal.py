"""Kernels that prepare a signal for its transform."""

from dataclasses import dataclass

from .._core.spec import Spec


@dataclass(frozen=True)
class CosineWindow(Spec):
    """No input. Value i is `offset - scale * cos(2π i / period)`."""

    period: int
    offset: float
    scale: float


@dataclass(frozen=True)
class Frame(Spec):
    """Input: a vector. Row i of the output starts at its value `i * step`."""

    step: int
