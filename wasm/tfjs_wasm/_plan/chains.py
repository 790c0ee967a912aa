"""Joining element-wise ops into single passes over memory."""

from __future__ import annotations

from collections.abc import Sequence

from tfjs_reference._core.tensor import Tensor
from tfjs_reference._core.types import Shape
from tfjs_reference._specs.elementwise import Elementwise

from .._lowering.elementwise import MAX_OPERANDS, MAX_STEPS, Step, rule_name
from .graph import Graph, Node, Pass


def _as_pass(members: Sequence[Node]) -> Pass:
    """`members` are in running order, and all have outputs of one size."""
    results = {node.outputs[0]._storage: i for i, node in enumerate(members)}
    operands: dict[object, tuple[int, Tensor, Shape]] = {}

    def key(x: Tensor, node: Node) -> object:
        broadcasts = x.size != node.outputs[0].size
        return (x._storage, x.shape, node.spec.shape) if broadcasts else x._storage

    for node in members:
        for x in node.inputs:
            if x._storage not in results:
                operands.setdefault(key(x, node), (len(operands), x, node.spec.shape))
    steps = []
    for node in members:
        assert isinstance(node.spec, Elementwise)
        sources = tuple(
            len(operands) + results[x._storage]
            if x._storage in results
            else operands[key(x, node)][0]
            for x in node.inputs
        )
        steps.append(Step(rule_name(node.spec, node.inputs[0].dtype), sources, node.spec.params))
    _, tensors, targets = zip(*operands.values(), strict=True)
    return Pass(list(tensors), list(targets), steps)


def chain_elementwise(graph: Graph) -> None:
    """An element-wise op joins the chain of its readers, if they are all in one of its size."""
    readers = graph.readers()
    last_of: dict[Node | None, Node] = {}
    members: dict[Node, list[Node]] = {}
    for node in reversed(graph.nodes):
        if not isinstance(node.spec, Elementwise):
            continue
        out = node.outputs[0]
        ends = {last_of.get(reader) for reader in readers[out._storage]}
        last = ends.pop() if len(ends) == 1 else None
        if last and last.outputs[0].size == out.size and len(members[last]) < MAX_STEPS:
            longer = [node, *members[last]]
            if len(_as_pass(longer).operands) <= MAX_OPERANDS:
                last_of[node], members[last] = last, longer
                continue
        last_of[node], members[node] = node, [node]
    for last, chain in members.items():
        last.chain, last.inputs = _as_pass(chain), []
    graph.nodes = [node for node in graph.nodes if last_of.get(node, node) is node]
