"""Ops whose outputs' sizes depend on data: selections, and sparse, ragged and string ops."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from ..calls import Call, Kind, Op

if TYPE_CHECKING:
    from ...._core.tensor import Tensor
    from ...._ops.namespace import Ops


def _suppression(c: Call) -> tuple[Tensor, Tensor, int, Any]:
    return c[0], c[1], c.integer(2), c.scalar(3)


def _string_n_grams(tf: Ops, c: Call) -> Sequence[Tensor]:
    return tf.string.string_n_grams(
        c[0],
        c[1],
        c.text("separator", ""),
        c.items("ngram_widths", int),
        c.text("left_pad", ""),
        c.text("right_pad", ""),
        c.count("pad_width"),
        c.flag("preserve_short_sequences"),
    )


def _ragged_gather(tf: Ops, c: Call) -> Sequence[Tensor]:
    splits, values = tf.ragged_gather(c.tensors(0, -2), c[-2], c[-1], c.count("OUTPUT_RAGGED_RANK"))
    return [*splits, values]


def _ragged_to_tensor(tf: Ops, c: Call) -> Tensor:
    partitions = [kind.upper() for kind in c.items("row_partition_types", str)]
    shape = c[0]
    if not shape.rank:
        # TensorFlow writes a shape that is wholly unknown as the scalar -1.
        shape = tf.broadcast_to(
            shape, [c[1].rank + len(partitions) - ("FIRST_DIM_SIZE" in partitions)]
        )
    return tf.ragged_tensor_to_tensor(shape, c[1], c[2], c.tensors(3), partitions)


_RUNS: dict[str, Callable[[Ops, Call], Tensor | Sequence[Tensor]]] = {
    "NonMaxSuppressionV2": lambda tf, c: tf.image.non_max_suppression(*_suppression(c)),
    "NonMaxSuppressionV3": lambda tf, c: tf.image.non_max_suppression(
        *_suppression(c), c.scalar(4)
    ),
    "NonMaxSuppressionV4": lambda tf, c: tf.image.non_max_suppression_padded(
        *_suppression(c), c.scalar(4), c.flag("pad_to_max_output_size")
    ),
    "NonMaxSuppressionV5": lambda tf, c: tf.image.non_max_suppression_with_score(
        *_suppression(c), c.scalar(4), c.scalar(5)
    ),
    "Where": lambda tf, c: tf.argwhere(tf.cast(c[0], "bool")),
    "ListDiff": lambda tf, c: tf.setdiff1d(c[0], c[1]),
    "Unique": lambda tf, c: tf.unique(c[0]),
    "UniqueV2": lambda tf, c: tf.unique(c[0], c.integer(1)),
    "SparseFillEmptyRows": lambda tf, c: tf.sparse.sparse_fill_empty_rows(c[0], c[1], c[2], c[3]),
    "SparseReshape": lambda tf, c: tf.sparse.sparse_reshape(c[0], c[1], c[2]),
    "SparseSegmentMean": lambda tf, c: tf.sparse.sparse_segment_mean(c[0], c[1], c[2]),
    "SparseSegmentSum": lambda tf, c: tf.sparse.sparse_segment_sum(c[0], c[1], c[2]),
    "RaggedGather": _ragged_gather,
    "RaggedRange": lambda tf, c: tf.ragged_range(c[0], c[1], c[2]),
    "RaggedTensorToTensor": _ragged_to_tensor,
    "StaticRegexReplace": lambda tf, c: tf.string.static_regex_replace(
        c[0], c.text("pattern"), c.text("rewrite"), c.attribute("replace_global", bool, True)
    ),
    "StringNGrams": _string_n_grams,
    "StringSplit": lambda tf, c: tf.string.string_split(
        c[0], c[1], c.attribute("skip_empty", bool, True)
    ),
    "StringToHashBucketFast": lambda tf, c: tf.string.string_to_hash_bucket_fast(
        c[0], c.count("num_buckets")
    ),
}

OPS = {name: Op(run, kind=Kind.SIZED_BY_DATA) for name, run in _RUNS.items()}
