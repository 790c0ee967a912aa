"""Products of vectors and tensors."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import TYPE_CHECKING, NamedTuple

from .._core import arguments, dtypes
from .._core.errors import TfjsError, TfjsTypeError
from .._core.tensor import Tensor
from .._core.types import TensorLike

if TYPE_CHECKING:
    from .namespace import Ops

__all__ = ["dot", "outer_product", "einsum"]


def dot(tf: Ops, t1: TensorLike, t2: TensorLike) -> Tensor:
    """The product of two vectors or matrices, summed over the last axis of one and the first of
    the other.

    >>> tf.dot([[1, 2], [3, 4]], [1, 10])
    Tensor([21, 43], dtype=float32)
    """
    a, b = tf.convert(t1, "t1", allowed=dtypes.REAL), tf.convert(t2, "t2", allowed=dtypes.REAL)
    shapes = f"{list(a.shape)} and {list(b.shape)}"
    if a.rank not in (1, 2) or b.rank not in (1, 2):
        raise TfjsError(f"t1 and t2 must have rank 1 or 2, got shapes {shapes}")
    if a.shape[-1] != b.shape[0]:
        raise TfjsError(f"the inner sizes of t1 and t2 must match, got shapes {shapes}")
    rows, inner, columns = a.shape[:-1], b.shape[0], b.shape[1:]
    product = tf.mat_mul(a.as2d(prod(rows), inner), b.as2d(inner, prod(columns)))
    return tf.reshape(product, rows + columns)


def outer_product(tf: Ops, v1: TensorLike, v2: TensorLike) -> Tensor:
    """The matrix of every value of one vector times every value of another.

    >>> tf.outer_product([1, 2], [3, 4, 5])
    Tensor([[3, 4, 5], [6, 8, 10]], dtype=float32)
    """
    a = tf.convert(v1, "v1", allowed=dtypes.REAL, rank=1)
    b = tf.convert(v2, "v2", allowed=dtypes.REAL, rank=1)
    return tf.mat_mul(a.as2d(a.size, 1), b.as2d(1, b.size))


class _Term(NamedTuple):
    """A tensor with a letter for each axis."""

    x: Tensor
    labels: str

    def summed_to(self, kept: str) -> _Term:
        axes = [i for i, label in enumerate(self.labels) if label not in kept]
        return _Term(self.x.sum(axes), _among(self.labels, kept)) if axes else self

    def arranged(self, *groups: str) -> Tensor:
        """One axis for each group of labels, merged in the order given."""
        order = [self.labels.index(label) for label in "".join(groups)]
        sizes = dict(zip(self.labels, self.x.shape, strict=True))
        moved = self.x if order == sorted(order) else self.x.transpose(order)
        return moved.reshape([prod(sizes[label] for label in group) for group in groups])


def _among(labels: str, others: str, wanted: bool = True) -> str:
    return "".join(label for label in labels if (label in others) == wanted)


def _parse(equation: str, count: int) -> tuple[list[str], str]:
    if not isinstance(equation, str):
        raise TfjsTypeError(f"equation must be text, got {arguments.shown(equation)}")
    quoted = f"equation {arguments.shown(equation)}"
    sides = "".join(equation.split()).split("->")
    if len(sides) != 2:
        raise TfjsError(f"{quoted} must have exactly one ->")
    if "..." in sides[0]:
        raise TfjsError(f"{quoted} has an ellipsis, which tfjs does not support")
    terms, output = sides[0].split(","), sides[1]
    if len(terms) != count:
        raise TfjsError(f"{quoted} takes {len(terms)} tensors, got {count}")
    if count > 2:
        raise TfjsError(f"tfjs supports at most 2 tensors, got {count}")
    if any(len(set(labels)) < len(labels) for labels in (*terms, output)):
        raise TfjsError(f"{quoted} repeats a label within one term")
    if unknown := set(output).difference(*terms):
        raise TfjsError(f"{quoted} has the label {min(unknown)!r} only in its output")
    return terms, output


def _sizes(terms: Sequence[_Term]) -> dict[str, int]:
    sizes: dict[str, int] = {}
    for i, (x, labels) in enumerate(terms):
        if x.rank != len(labels):
            raise TfjsError(f"tensors[{i}] has shape {list(x.shape)}, but {len(labels)} labels")
        for label, size in zip(labels, x.shape, strict=True):
            if sizes.setdefault(label, size) != size:
                raise TfjsError(f"label {label!r} has both size {sizes[label]} and size {size}")
    return sizes


def _products(a: _Term, b: _Term, labels: str) -> Tensor:
    left, right = (t.arranged(*[_among(label, t.labels) for label in labels]) for t in (a, b))
    return left * right


def _contract(tf: Ops, a: _Term, b: _Term, output: str, sizes: dict[str, int]) -> _Term:
    if b.x.dtype != dtypes.upcast(a.x.dtype, b.x.dtype) != "complex64":
        # In tfjs each product takes the second term's dtype, even where that truncates it.
        labels = "".join(sizes)
        products = _products(a, b, labels).to_int().cast(b.x.dtype)
        return _Term(products, labels).summed_to(output)
    a, b = a.summed_to(output + b.labels), b.summed_to(output + a.labels)
    shared = _among(a.labels, b.labels)
    batch, inner = _among(shared, output), _among(shared, output, False)
    if not inner:
        return _Term(_products(a, b, output), output)
    rows, columns = _among(a.labels, shared, False), _among(b.labels, shared, False)
    # An operand that is already laid out as the transpose is read in place.
    flip_a, flip_b = a.labels == batch + inner + rows, b.labels == batch + columns + inner
    left = a.arranged(batch, inner, rows) if flip_a else a.arranged(batch, rows, inner)
    right = b.arranged(batch, columns, inner) if flip_b else b.arranged(batch, inner, columns)
    left, right = (x.to_int() if x.dtype == "bool" else x for x in (left, right))
    labels = batch + rows + columns
    product = tf.mat_mul(left, right, flip_a, flip_b)
    return _Term(product.reshape([sizes[label] for label in labels]), labels)


def einsum(tf: Ops, equation: str, *tensors: TensorLike) -> Tensor:
    """Multiply one or two tensors, and sum over the labels that are missing after `->`.

    >>> tf.einsum("ij,kj->ik", [[1, 2]], [[3, 4], [5, 6]])
    Tensor([[11, 17]], dtype=float32)
    """
    inputs, output = _parse(equation, len(tensors))
    terms = list(map(_Term, tf.convert_all(tensors, "tensors"), inputs))
    sizes = _sizes(terms)
    for term in terms:
        in_order = term.labels == _among(output, term.labels) and len(output) == len(sizes)
        if term.x.dtype == "complex64" and not in_order:
            raise TfjsTypeError("the axes of a complex tensor can be neither summed nor reordered")
    if len(terms) == 1:
        return terms[0].summed_to(output).arranged(*output)
    return _contract(tf, terms[0], terms[1], output, sizes).arranged(*output)
