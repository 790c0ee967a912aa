"""The helpers of `signal` that tfjs exports at its top level."""

from . import Arguments, Draw, op


@op("cosine_window")
def _cosine_window(d: Draw) -> Arguments:
    return d.size() - 2 * d.rarely(), d.real(-2, 2), d.real(-2, 2)


@op("enclosing_power_of_two")
def _enclosing_power_of_two(d: Draw) -> Arguments:
    return [d.choice(d.integer(0, 5000), d.real(0, 3), 2 ** d.integer(0, 40))]
