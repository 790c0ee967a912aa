"""Hash tables. They last as long as their model, whose initializer usually fills them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ...._core.errors import TfjsError
from ..calls import Call, Kind, Op, Resource

if TYPE_CHECKING:
    from ...._core.tensor import Tensor
    from ...._ops.namespace import Ops


class HashTable(Resource):
    description = "a hash table"

    def __init__(self, key_dtype: str | None, value_dtype: str | None) -> None:
        self.dtypes = (key_dtype, value_dtype)
        # The row of each key, and the rows. One attribute, so that threads see both or neither.
        self.contents: tuple[dict[Any, int], Tensor | None] = ({}, None)


def _open(tf: Ops, c: Call) -> Resource:
    """Nodes of one name share a table, which is how a graph finds what its initializer filled."""
    fresh = HashTable(c.dtype("key_dtype"), c.dtype("value_dtype"))
    return c.run.tables.setdefault(c.node.name, fresh)


def _table_and_keys(c: Call) -> tuple[HashTable, list[Any]]:
    table = c.resource(0, HashTable)
    if (c[1].dtype, c[2].dtype) != table.dtypes:
        raise TfjsError(
            f"the table maps {table.dtypes[0]} to {table.dtypes[1]}, "
            f"not {c[1].dtype} to {c[2].dtype}"
        )
    return table, list(c[1].bytes() if c[1].dtype == "string" else c[1].data())


def _fill(tf: Ops, c: Call) -> Resource:
    table, keys = _table_and_keys(c)
    if c[2].shape[:1] != (len(keys),):
        raise TfjsError(f"there are {len(keys)} keys, but values of shape {list(c[2].shape)}")
    table.contents = {key: row for row, key in enumerate(keys)}, c[2]
    return table


def _find(tf: Ops, c: Call) -> Tensor:
    """One row for each key: as in tfjs, the keys' own shape is flattened away."""
    table, keys = _table_and_keys(c)
    row_of, values = table.contents
    found = list(dict.fromkeys(key for key in keys if key in row_of))
    choices = []
    if values is not None and found:
        choices.append(_rows(tf, values, [row_of[key] for key in found]))
    place = {key: index for index, key in enumerate(found)}
    picks = [place.get(key, len(found)) for key in keys]
    if len(found) in picks or not choices:
        choices.append(tf.expand_dims(c[2], 0))
    return _rows(tf, tf.concat(choices), picks)


def _rows(tf: Ops, source: Tensor, indices: list[int]) -> Tensor:
    # Unlike gather, gather_nd takes strings.
    return tf.gather_nd(source, tf.from_values(indices, (len(indices), 1), "int32"))


def _size(tf: Ops, c: Call) -> Tensor:
    return tf.scalar(len(c.resource(0, HashTable).contents[0]), "int32")


_OPS = {
    "HashTable": Op(_open, kind=Kind.STATEFUL),
    "InitializeTable": Op(_fill, kind=Kind.STATEFUL),
    "LookupTableImport": Op(_fill, kind=Kind.STATEFUL),
    "LookupTableFind": Op(_find, kind=Kind.STATEFUL),
    "LookupTableSize": Op(_size, kind=Kind.STATEFUL),
}

OPS = {name + version: op for name, op in _OPS.items() for version in ("", "V2")}
