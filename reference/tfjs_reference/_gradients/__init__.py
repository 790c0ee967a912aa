"""The tape, and one gradient rule for each kernel, by family.

Rules are written in ops, which an outer tape records in turn, so higher orders need no more.
"""

from . import elementwise, images, linalg, movement, products, reduction, scatter, signal

__all__ = [
    "elementwise",
    "images",
    "linalg",
    "movement",
    "products",
    "reduction",
    "scatter",
    "signal",
]
