"""Element-wise arithmetic on two tensors, with broadcasting."""

from . import ANY, EXACT, MODERATE, NUMERIC, Arguments, Draw, TensorData, Values, op
from ._draw import Dtypes
from .unary import FEW_ULPS


def operands(d: Draw, dtypes: Dtypes = NUMERIC, values: Values = ANY) -> list[TensorData]:
    """Two tensors that broadcast together, mostly of one dtype."""
    shape, dtype = d.shape(), d.dtype(dtypes)
    second_dtype = d.dtype(dtypes) if d.rarely(15) else dtype
    return [d.tensor(d.broadcastable(shape), kind, values) for kind in (dtype, second_dtype)]


@op("div floor_div div_no_nan mod maximum minimum", tolerance=EXACT)
@op("squared_difference atan2 pow", tolerance=FEW_ULPS)
def _real_arithmetic(d: Draw) -> Arguments:
    return [d.tensor_like(x) for x in operands(d)]


@op("add sub mul", tolerance=EXACT)
def _arithmetic(d: Draw) -> Arguments:
    if d.rarely(15):
        d.tolerance()
        return operands(d, ("complex64", "float32"), MODERATE)
    return _real_arithmetic(d)


@op("add_n", tolerance=FEW_ULPS)
def _add_n(d: Draw) -> Arguments:
    shape, dtype = d.shape(), d.dtype()
    return [[d.tensor(shape, dtype) for _ in range(d.choice(1, 2, 3, 5, 0))]]


@op("bitwise_and", tolerance=EXACT)
def _bitwise_and(d: Draw) -> Arguments:
    x = d.tensor(dtype="int32")
    return x, d.tensor(d.broadcastable(x.shape) if d.rarely() else x.shape, "int32")
