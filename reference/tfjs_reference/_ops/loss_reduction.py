"""Reductions of losses."""

import enum

__all__ = ["Reduction"]


class Reduction(enum.IntEnum):
    """How a loss combines its weighted terms.

    `NONE` keeps them and `SUM` adds them. `MEAN` divides that sum by the sum of the weights, and
    `SUM_BY_NONZERO_WEIGHTS` by the number of terms whose weight is not 0.
    """

    NONE = 0
    MEAN = 1
    SUM = 2
    SUM_BY_NONZERO_WEIGHTS = 3
