"""Kernels on strings. Both packages run the reference's."""

from dataclasses import dataclass

from .._core.spec import Spec


@dataclass(frozen=True)
class HashBucket(Spec):
    """Input: strings."""

    buckets: int


@dataclass(frozen=True)
class RegexReplace(Spec):
    """Input: strings. `pattern` and `rewrite` are written as in JavaScript."""

    pattern: str
    rewrite: str
    everywhere: bool
