"""A traced function: kernels, and the tensors that flow between them.

Tensors that share storage are one value under different shapes, so a reshape leaves no node.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple, NoReturn

from tfjs_reference._core.errors import TraceError
from tfjs_reference._core.spec import Spec
from tfjs_reference._core.tensor import Tensor
from tfjs_reference._core.types import Shape

from .._lowering.elementwise import Step


class Symbol:
    """The storage of a tensor whose values are not known until the plan runs."""

    def __init__(self, trace: object) -> None:
        self.trace = trace

    @property
    def address(self) -> NoReturn:
        raise TraceError(
            "this needs the values of a tensor that a compiled function computes from its "
            "inputs, and they are not known while it is traced; a branch on a tensor, an op "
            "whose output size depends on data, or a tensor kept from inside the function "
            "must move outside it"
        )


def is_constant(x: Tensor) -> bool:
    return not isinstance(x._storage, Symbol)


def viewed(storage_of: Tensor, like: Tensor) -> Tensor:
    """One tensor's value under the layout of another."""
    return Tensor(like._tf, like._layout, storage_of._storage)


class Pass(NamedTuple):
    """Element-wise steps that share one pass. Each operand broadcasts to its own target."""

    operands: list[Tensor]
    targets: list[Shape]
    steps: list[Step]


@dataclass(eq=False)
class Node:
    """One kernel. The last four fields are what fusion has made it do to its output.

    A node whose spec is element-wise and that has a `chain` is only that chain. On any other,
    the chain's first operand is the kernel's own result.
    """

    spec: Spec
    inputs: list[Tensor]
    outputs: list[Tensor]
    label: str
    bias: Tensor | None = None
    low: float = -inf
    high: float = inf
    chain: Pass | None = None

    @property
    def reads(self) -> list[Tensor]:
        operands = self.chain.operands if self.chain else []
        return [*self.inputs, *([] if self.bias is None else [self.bias]), *operands]


@dataclass
class Graph:
    """`nodes` are in the order in which they run."""

    inputs: list[Tensor] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    outputs: list[Tensor] = field(default_factory=list)

    def producers(self) -> dict[object, Node]:
        return {out._storage: node for node in self.nodes for out in node.outputs}

    def readers(self) -> defaultdict[object, list[Node | None]]:
        """For each symbol, an entry for every time that it is read; None is the caller."""
        readers: defaultdict[object, list[Node | None]] = defaultdict(list)
        for node in self.nodes:
            for x in node.reads:
                readers[x._storage].append(node)
        for x in self.outputs:
            if not is_constant(x):
                readers[x._storage].append(None)
        return readers
