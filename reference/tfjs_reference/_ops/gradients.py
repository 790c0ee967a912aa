"""Gradients."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from .._core import dtypes
from .._core.arguments import shown
from .._core.errors import TfjsError, TfjsTypeError
from .._core.tensor import Tensor
from .._core.types import TensorLike
from .._core.variable import Variable
from .._gradients.custom import Custom, as_gradient
from .._gradients.tape import Tape
from .._gradients.variables import by_name, check_function, differentiate

if TYPE_CHECKING:
    from .namespace import Ops

__all__ = [
    "grad",
    "grads",
    "value_and_grad",
    "value_and_grads",
    "variable_grads",
    "custom_grad",
    "ValueAndGrad",
    "ValueAndGrads",
    "VariableGrads",
]

R = TypeVar("R", covariant=True)


class ValueAndGrad(NamedTuple):
    """What the function made by `value_and_grad` returns."""

    value: Tensor
    grad: Tensor


class ValueAndGrads(NamedTuple):
    """What the function made by `value_and_grads` returns."""

    value: Tensor
    grads: list[Tensor]


class VariableGrads(NamedTuple):
    """What `variable_grads` returns."""

    value: Tensor
    grads: dict[str, Any]


class _OfOne(Protocol[R]):
    def __call__(self, x: TensorLike, dy: TensorLike | None = None) -> R: ...


class _OfSeveral(Protocol[R]):
    def __call__(self, args: Sequence[TensorLike], dy: TensorLike | None = None) -> R: ...


class _Derivative:
    """The functions that the ops below return. They are methods so that errors bear their names."""

    def __init__(self, tf: Ops, f: Callable[..., Tensor]) -> None:
        check_function(f)
        self._tf, self._f = tf, f

    def grad(self, x: TensorLike, dy: TensorLike | None = None) -> Tensor:
        return self.value_and_grad(x, dy).grad

    def grads(self, args: Sequence[TensorLike], dy: TensorLike | None = None) -> list[Tensor]:
        return self.value_and_grads(args, dy).grads

    def value_and_grad(self, x: TensorLike, dy: TensorLike | None = None) -> ValueAndGrad:
        value, (dx,) = self._run({"x": self._tf.convert(x, "x", allowed=dtypes.ALL)}, dy)
        return ValueAndGrad(value, dx)

    def value_and_grads(
        self, args: Sequence[TensorLike], dy: TensorLike | None = None
    ) -> ValueAndGrads:
        xs = self._tf.convert_all(args, "args", allowed=dtypes.ALL)
        return self._run({f"args[{i}]": x for i, x in enumerate(xs)}, dy)

    def _run(self, xs: dict[str, Tensor], dy: TensorLike | None) -> ValueAndGrads:
        tf = self._tf
        tape = Tape(tf, xs.values())
        y = tape.watch(self._f, *xs.values())
        found = tape.gradients(y, tf.ones(y.shape) if dy is None else as_gradient(tf, dy, "dy", y))
        gradients = []
        for name, dx in zip(xs, found, strict=True):
            if dx is None:
                raise TfjsError(
                    f"the result of f does not depend on {name}; "
                    "every op between them must run inside f"
                )
            gradients.append(tf.clone(dx) if isinstance(dx, Variable) else dx)
        return ValueAndGrads(y, gradients)


def grad(tf: Ops, f: Callable[[Tensor], Tensor]) -> _OfOne[Tensor]:
    """Make the function `(x, dy=None)` that gives the gradient of `sum(f(x) * dy)` at `x`.

    >>> tf.grad(tf.grad(lambda x: x**3))([1, 2])
    Tensor([6, 12], dtype=float32)
    """
    return _Derivative(tf, f).grad


def grads(tf: Ops, f: Callable[..., Tensor]) -> _OfSeveral[list[Tensor]]:
    """Make the function `(args, dy=None)` that gives a gradient for each argument of `f`.

    >>> tf.grads(tf.mul)([[2, 3], 10])
    [Tensor([10, 10], dtype=float32), Tensor(5, dtype=float32)]
    """
    return _Derivative(tf, f).grads


def value_and_grad(tf: Ops, f: Callable[[Tensor], Tensor]) -> _OfOne[ValueAndGrad]:
    """Like `grad`, but the function also gives the value of `f`.

    >>> value, gradient = tf.value_and_grad(tf.square)(3)
    >>> value.item(), gradient.item()
    (9.0, 6.0)
    """
    return _Derivative(tf, f).value_and_grad


def value_and_grads(tf: Ops, f: Callable[..., Tensor]) -> _OfSeveral[ValueAndGrads]:
    """Like `grads`, but the function also gives the value of `f`.

    >>> value, (da, db) = tf.value_and_grads(tf.div)([6, 2])
    >>> value.item(), da.item(), db.item()
    (3.0, 0.5, -1.5)
    """
    return _Derivative(tf, f).value_and_grads


def variable_grads(
    tf: Ops, f: Callable[[], Tensor], var_list: Sequence[Variable] | None = None
) -> VariableGrads:
    """The scalar `f()`, and its gradient for each trainable variable that it uses, by name.

    `var_list` narrows the choice. A variable in it that is not trainable gets None.

    >>> w = tf.variable([1, 2], name="w")
    >>> tf.variable_grads(lambda: w.square().sum()).grads
    {'w': Tensor([2, 4], dtype=float32)}
    """
    value, pairs = differentiate(tf, f, var_list)
    return VariableGrads(value, by_name(pairs))


def _value_and_grad_func(result: Any) -> tuple[Tensor, Callable[..., Any]]:
    match result:
        case (Tensor() as value, grad_func) | {"value": Tensor() as value, "grad_func": grad_func}:
            if callable(grad_func):
                return value, grad_func
    raise TfjsTypeError(
        f"f must return a tensor and a function, (value, grad_func), got {shown(result)}",
        "custom_grad",
    )


def custom_grad(tf: Ops, f: Callable[..., Any]) -> Callable[..., Tensor]:
    """Make a function of tensors whose gradient you supply.

    `f(*inputs, save)` returns `(value, grad_func)`, or a dict with those keys. Then
    `grad_func(dy, saved)` returns a gradient for each input, where `saved` is the list that `f`
    gave to `save`. Either function may leave out its last parameter.

    >>> rounded = tf.custom_grad(lambda x: (x.round(), lambda dy: dy))
    >>> tf.grad(lambda x: 3 * rounded(x))([0.4, 1.7])
    Tensor([3, 3], dtype=float32)
    """
    check_function(f)

    def call(*args: TensorLike) -> Tensor:
        inputs = [tf.convert(x, f"args[{i}]", allowed=dtypes.ALL) for i, x in enumerate(args)]
        saved: list[Tensor] = []

        def save(tensors: Sequence[Tensor]) -> None:
            saved[:] = map(tf.clone, tf.convert_all(tensors, "save's tensors", allowed=dtypes.ALL))

        value, grad_func = _value_and_grad_func(_call_with_optional(f, save, *inputs))
        value = tf.convert(value, "value", allowed=dtypes.ALL)
        backward = functools.partial(_call_with_optional, grad_func, saved)
        return tf.as_one_op(Custom(value.shape, value.dtype, backward), value, *inputs)

    return call


def _call_with_optional(function: Callable[..., Any], last: Any, *args: Any) -> Any:
    """JavaScript drops an argument that a function has no parameter for."""
    import inspect

    try:
        inspect.signature(function).bind(*args, last)
    except TypeError:
        return function(*args)
    return function(*args, last)
