"""Kernels that combine the values along some axes."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from .._core.spec import Spec

ReduceRule: TypeAlias = Literal["sum", "mean", "prod", "max", "min", "all", "any"]


@dataclass(frozen=True)
class Reduce(Spec):
    """Input: x, of the output's dtype. `axes` rise; `shape` may keep them with size 1."""

    rule: ReduceRule
    axes: tuple[int, ...]


@dataclass(frozen=True)
class ArgReduce(Spec):
    """Input: x. The first position of the extreme value along `axis`."""

    rule: Literal["max", "min"]
    axis: int


@dataclass(frozen=True)
class Cumulative(Spec):
    """Input: x. Running sums or products along `axis`."""

    rule: Literal["sum", "prod"]
    axis: int
    exclusive: bool
    reverse: bool


@dataclass(frozen=True)
class Softmax(Spec):
    """Input: logits. Works along the last axis."""
