"""Random values, mostly from a seed."""

from . import DEFAULT, EXACT, MODERATE, Arguments, Draw, Function, Tolerance, between, op

_LAST_BIT = Tolerance(2e-7, 1e-12)
# JavaScript writes the numbers past 1e21 and below 1e-6 with an exponent.
_ODD_SEEDS = (0, -1, 0.5, 1e-6, 1.5e-7, 1e20, 1e21, 123456789.125, 2.0**53, "hello", "", "é😀")


def _seed(d: Draw, *, zero_counts: bool = False) -> Arguments:
    seed = d.choice(*_ODD_SEEDS, None, DEFAULT) if d.rarely(30) else d.integer(1, 10**6)
    d.unseeded(seed in (None, DEFAULT) or not (seed or zero_counts))
    return seed


def _shape(d: Draw) -> Arguments:
    if d.rarely(3):
        return d.choice([-1], [1.5], [2, -2])
    return d.shape((0, 3), max_elements=300)


def _dtype(d: Draw) -> Arguments:
    return d.optional("bool" if d.rarely(3) else d.choice("float32", "int32", None))


@op("random_uniform random_uniform_int", tolerance=EXACT, junk=False)
def _uniform(d: Draw) -> Arguments:
    low = d.choice(0, d.real(-9, 9), -(2**31))
    bounds = low, low + d.choice(1, 10, d.real(-3, 300), 2**33)
    if d.op == "random_uniform_int":
        return _shape(d), *bounds, _seed(d, zero_counts=True)
    return _shape(d), *map(d.optional, bounds), _dtype(d), _seed(d, zero_counts=True)


@op("random_normal truncated_normal", tolerance=_LAST_BIT, junk=False)
def _normal(d: Draw) -> Arguments:
    deviation = d.real(-2 if d.op == "random_normal" else 0, 20)
    return _shape(d), d.optional(d.real(-9, 9)), d.optional(deviation), _dtype(d), _seed(d)


@op("random_standard_normal", tolerance=_LAST_BIT, junk=False)
def _standard_normal(d: Draw) -> Arguments:
    return _shape(d), _dtype(d), _seed(d)


@op("random_gamma", tolerance=_LAST_BIT, junk=False)
def _gamma(d: Draw) -> Arguments:
    alpha = d.choice(d.real(1, 20), d.real(0, 1), d.real(-2, 2))
    return _shape(d), alpha, d.optional(d.choice(d.real(-1, 5), None)), _dtype(d), _seed(d)


@op("multinomial", junk=False)
def _multinomial(d: Draw) -> Arguments:
    shape, normalized = d.shape((1, 2 + d.rarely()), max_elements=100), d.boolean()
    values = between(-0.1 * d.rarely(20), 2 / max(1, shape[-1])) if normalized else MODERATE
    logits = d.tensor(shape, values=values, exact=True)
    return logits, d.size(), _seed(d), normalized or d.optional(False)


@op("rand", tolerance=EXACT, junk=False)
def _rand(d: Draw) -> Arguments:
    return _shape(d), Function([], d.real(-9, 300)), _dtype(d)


@op("dropout", tolerance=EXACT, junk=False)
def _dropout(d: Draw) -> Arguments:
    x = d.tensor(rank=(0, 4))
    noise = [d.choice(size, size, 1, None) for size in x.shape]
    rate = d.choice(-0.1, 1, 0) if d.rarely(10) else d.real(0.1, 0.9)
    shape = d.choice(DEFAULT, None, noise, d.broadcastable(x.shape))
    return x, rate, shape, _seed(d, zero_counts=True)
