"""The class of optimizers."""

from .._optimizers.optimizer import NamedTensor, Optimizer

__all__ = ["Optimizer", "NamedTensor"]
