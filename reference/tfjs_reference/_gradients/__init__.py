"""The tape, and one gradient rule for each kernel, by family.

Rules are written in ops, which an outer tape records in turn, so higher orders need no more.
"""

from . import elementwise, movement, reduction

__all__ = ["elementwise", "movement", "reduction"]
