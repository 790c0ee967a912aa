"""Strings, which are sequences of bytes."""

from __future__ import annotations

from array import array
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from .._core import arguments
from .._core.convert import text_bytes
from .._core.errors import TfjsError, TfjsMemoryError, TfjsTypeError
from .._core.limits import MAX_TEXT_BYTES
from .._core.tensor import Tensor
from .._core.types import Ints, TensorLike
from .._specs.strings import HashBucket, RegexReplace

if TYPE_CHECKING:
    from .namespace import Ops

NAMESPACE = "string"
__all__ = [
    "string_split",
    "string_n_grams",
    "string_to_hash_bucket_fast",
    "static_regex_replace",
    "SplitStrings",
    "NGrams",
]


class SplitStrings(NamedTuple):
    """The result of `string.string_split`."""

    indices: Tensor
    values: Tensor
    shape: Tensor


class NGrams(NamedTuple):
    """The result of `string.string_n_grams`."""

    n_grams: Tensor
    n_grams_splits: Tensor


def string_split(
    tf: Ops, input: TensorLike, delimiter: TensorLike, skip_empty: bool = True
) -> SplitStrings:
    """Split each string at every byte of `delimiter`, into a row of a sparse matrix.

    An empty delimiter splits into single bytes.

    >>> indices, values, shape = tf.string.string_split(["a b", "c"], " ")
    >>> indices.array(), values.data(), shape.data()
    ([[0, 0], [0, 1], [1, 0]], ['a', 'b', 'c'], [2, 2])
    """
    texts = tf.convert(input, "input", "string", rank=1)._values()
    (marks,) = tf.convert(delimiter, "delimiter", "string", rank=0)._values()
    keep_empty = not arguments.flag(skip_empty, "skip_empty")
    to_first_mark = bytes.maketrans(marks, marks[:1] * len(marks))

    def tokens(text: bytes) -> list[bytes]:
        if not (marks and text):
            return [text[i : i + 1] for i in range(len(text))]
        parts = text.translate(to_first_mark).split(marks[:1])
        return parts if keep_empty else list(filter(None, parts))

    rows = list(map(tokens, texts))
    values = [token for row in rows for token in row]
    indices = [n for i, row in enumerate(rows) for j in range(len(row)) for n in (i, j)]
    return SplitStrings(
        tf.from_bytes(array("i", indices).tobytes(), [len(values), 2], "int32"),
        tf.from_values(values, [len(values)], "string"),
        tf.from_values([len(rows), max(map(len, rows), default=0)], [2], "int32"),
    )


def string_n_grams(
    tf: Ops,
    data: TensorLike,
    data_splits: TensorLike,
    separator: str,
    n_gram_widths: Ints,
    left_pad: str,
    right_pad: str,
    pad_width: int,
    preserve_short_sequences: bool,
) -> NGrams:
    """Join each run of each width, in each row of the ragged tensor `data`.

    Rows get `pad_width` pads on each side, but fewer than the width; -1 means as many as that
    allows. With `preserve_short_sequences`, a row too short for any width is joined whole.

    >>> splits = tf.tensor([0, 2], dtype="int32")
    >>> tf.string.string_n_grams(["a", "b"], splits, " ", [2], "<", ">", -1, False).n_grams.data()
    ['< a', 'a b', 'b >']
    """
    tokens = tf.convert(data, "data", "string", rank=1)._values()
    splits = tf.convert(data_splits, "data_splits", allowed=["int32"])
    joiner = text_bytes(separator, "separator")
    left, right = text_bytes(left_pad, "left_pad"), text_bytes(right_pad, "right_pad")
    widths = arguments.integers(n_gram_widths, "n_gram_widths", 1)
    most_pads = arguments.integer(pad_width, "pad_width")
    preserve = arguments.flag(preserve_short_sequences, "preserve_short_sequences")
    ends = splits.data() or [0]
    if ends[0] != 0 or ends[-1] != len(tokens) or ends != sorted(ends):
        raise TfjsError(f"data_splits must rise from 0 to {len(tokens)}")

    def windows(length: int) -> list[tuple[int, int]]:
        """The widths that fit a row, each with its padding. Without any data, none does."""
        padded = [(w, w - 1 if most_pads < 0 else min(most_pads, w - 1)) for w in widths]
        fitting = [(w, pads) for w, pads in padded if tokens and length + 2 * pads >= w]
        if preserve and length and not fitting:
            return [(length + 2 * max(most_pads, 0), max(most_pads, 0))]
        return fitting

    rows = [(tokens[start:end], windows(end - start)) for start, end in pairwise(ends)]
    # Each piece of an n-gram costs a step even when it is empty.
    piece, pad = 1 + len(joiner), len(left) + len(right)
    cost = sum(
        (sum(map(len, row)) + len(row) * piece + pads * (pad + 2 * piece))
        * min(width, len(row) + 2 * pads - width + 1)
        for row, fitting in rows
        for width, pads in fitting
    )
    if cost > MAX_TEXT_BYTES:
        raise TfjsMemoryError(f"the n-grams are past the limit of {MAX_TEXT_BYTES:,} bytes")

    n_grams: list[bytes] = []
    new_ends = [0]
    for row, fitting in rows:
        for width, pads in fitting:
            padded = [*[left] * pads, *row, *[right] * pads]
            n_grams += [joiner.join(padded[i : i + width]) for i in range(len(padded) - width + 1)]
        new_ends.append(len(n_grams))
    return NGrams(
        tf.from_values(n_grams, [len(n_grams)], "string"),
        tf.from_values(new_ends[: splits.size], splits.shape, "int32"),
    )


def string_to_hash_bucket_fast(tf: Ops, input: TensorLike, num_buckets: int) -> Tensor:
    """Each string's FarmHash fingerprint, modulo `num_buckets`, as in tfjs and TensorFlow.

    >>> tf.string.string_to_hash_bucket_fast(["Hello", "TensorFlow", "2.x"], 3)
    Tensor([0, 2, 2], dtype=int32)
    """
    x = tf.convert(input, "input", "string")
    return tf.run(HashBucket(x.shape, "int32", arguments.integer(num_buckets, "num_buckets", 1)), x)


def static_regex_replace(
    tf: Ops, input: TensorLike, pattern: str, rewrite: str, replace_global: bool = True
) -> Tensor:
    r"""Replace every match of `pattern`, or the first. Both use JavaScript's syntax, as in `$1`.

    >>> tf.string.static_regex_replace(["a1 b2"], r"(\w)(\d)", "$2$1").data()
    ['1a 2b']
    """
    x = tf.convert(input, "input", "string")
    if not (isinstance(pattern, str) and isinstance(rewrite, str)):
        raise TfjsTypeError("pattern and rewrite must be strings")
    everywhere = arguments.flag(replace_global, "replace_global")
    return tf.run(RegexReplace(x.shape, "string", pattern, rewrite, everywhere), x)
