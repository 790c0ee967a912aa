"""Products of vectors and tensors, and the recurrent cells that are built on them."""

from . import MODERATE, NUMERIC, Arguments, Draw, Function, Name, Tolerance, between, call, op
from ._differences import ONE_BIT

_SUMS = Tolerance(absolute=5e-5)


@op("dot", tolerance=_SUMS)
def _dot(d: Draw) -> Arguments:
    inner = d.size(1)
    left, right = [*d.shape((0, 1), 1, 33), inner], [inner, *d.shape((0, 1), 1, 33)]
    return [d.tensor_like(d.tensor(shape, NUMERIC[:2], MODERATE)) for shape in (left, right)]


@op("outer_product")
def _outer_product(d: Draw) -> Arguments:
    return [d.tensor([d.size(1)], NUMERIC[:2], MODERATE) for _ in range(2)]


@op("einsum", tolerance=_SUMS)
def _einsum(d: Draw) -> Arguments:
    sizes = {label: d.size(1, 5) for label in "ijkl"}

    def some(labels: str) -> str:
        return "".join(labels[i] for i in d.permutation(len(labels))[: d.integer(0, len(labels))])

    terms = [some("ijkl") for _ in range(d.choice(2, 2, 1))]
    used = "".join(sorted(set().union(*terms)))
    output = some(used)
    summed = [label for label in "".join(terms) if label not in output]
    # tfjs multiplies a term in when it comes to the first summed label that the term has.
    late = summed and any(term and summed[0] not in term for term in terms)
    d.differs("einsum sums a label that only one of two terms has", late)
    tensors = [d.tensor([sizes[label] for label in term], NUMERIC[:2], MODERATE) for term in terms]
    d.differs(ONE_BIT, lambda *xs: len(xs) == 2 and xs[1].dtype == "bool" != xs[0].dtype)
    return f"{','.join(terms)}{d.choice('->', ' -> ')}{output}", *tensors


def _cell(d: Draw, inputs: int, units: int) -> list[Arguments]:
    shapes: list[list[int]] = [[], [inputs + units, 4 * units], [4 * units]]
    return [d.tensor(shape, values=between(-1, 1), exact=True) for shape in shapes]


def _activations(d: Draw, batch: int, *widths: int) -> list[Arguments]:
    return [d.tensor([batch, width], values=between(-1, 1), exact=True) for width in widths]


@op("basic_lstm_cell")
def _basic_lstm_cell(d: Draw) -> Arguments:
    batch, inputs, units = d.size(1, 4), d.size(1, 5), d.size(1, 5)
    return *_cell(d, inputs, units), *_activations(d, batch, inputs, units, units)


@op("multi_rnn_cell", junk=False)
def _multi_rnn_cell(d: Draw) -> Arguments:
    batch, widths = d.size(1, 3), d.integers(d.integer(2, 3), 1, 2)
    names = "data", "c", "h"
    cells = [
        Function(names, call("basic_lstm_cell", *_cell(d, *widths[i : i + 2]), *map(Name, names)))
        for i in range(len(widths) - 1)
    ]
    data, *c = _activations(d, batch, *widths)
    return cells, data, c, _activations(d, batch, *widths[1:])
