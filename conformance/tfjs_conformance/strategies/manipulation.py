"""Ops that move values without computing new ones."""

from . import ALL_DTYPES, EXACT, NUMERIC, Arguments, Draw, op


@op("gather", tolerance=EXACT)
def _gather(d: Draw) -> Arguments:
    x = d.tensor(d.shape((1, 5), max_elements=300), NUMERIC)
    axis = d.integer(0, x.rank - 1)
    batch_dims = d.integer(0, axis)
    indices = d.indices(x.shape[:batch_dims] + d.shape((0, 2), max_elements=9), x.shape[axis])
    return x, indices, axis, batch_dims


@op("cast", tolerance=EXACT)
def _cast(d: Draw) -> Arguments:
    return d.tensor(dtype=NUMERIC), d.choice(*ALL_DTYPES)
