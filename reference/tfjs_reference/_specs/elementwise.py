"""Kernels that apply one scalar rule at every position."""

from dataclasses import dataclass

from .._core.spec import Spec


@dataclass(frozen=True)
class Elementwise(Spec):
    """Inputs: one to three tensors that broadcast to `shape`.

    `rule` names an entry of `_kernels/scalar.py`, which gets `params` after the inputs' values.
    """

    rule: str
    params: tuple[float, ...] = ()
