"""Groups of ops under one name, such as `tf.image`."""

from collections.abc import Callable
from types import MethodType
from typing import Concatenate, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")
E = TypeVar("E")


def bind(tf: E, op: Callable[Concatenate[E, P], R]) -> Callable[P, R]:
    """Fill in an op's engine, in a way that type checkers and `inspect` both see through."""
    return MethodType(op, tf)


class Namespace:
    def __repr__(self) -> str:
        return f"<tfjs namespace {type(self).__name__.lower()}: {', '.join(vars(self))}>"
