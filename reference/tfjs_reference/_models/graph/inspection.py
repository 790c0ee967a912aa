"""Looking inside a graph model, for the command-line tools."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..._core.errors import TfjsError
from ..._core.tensor import Tensor
from ..artifacts import Artifacts
from .calls import Call, Value
from .interface import Description
from .model import GraphModel, TensorInfo
from .ops import BROKEN_IN_TFJS, BUILT_IN, SOURCES, find_op
from .planning import Planner
from .steps import compute
from .structure import Node

if TYPE_CHECKING:
    from .executor import Executor


@dataclass(frozen=True)
class GraphSummary:
    inputs: list[TensorInfo]
    outputs: list[TensorInfo]
    # Over the graph, its functions and its initializer, the most frequent first.
    op_counts: dict[str, int]
    # The names of the nodes of each op that this library, or tfjs 4.22, cannot run.
    unsupported: dict[str, list[str]]
    unsupported_in_tfjs: dict[str, list[str]]


def summarize(artifacts: Artifacts) -> GraphSummary:
    """Describe a graph model without opening its shards."""
    description = Description(artifacts.document, artifacts.name)
    main, initializer = description.main, description.initializer
    nodes = [*main.graph.every_node(), *(initializer.graph.every_node() if initializer else ())]
    names: dict[str, list[str]] = {}
    for node in nodes:
        names.setdefault(node.op, []).append(node.name)
    unknown = {op: names[op] for op in names if op not in BUILT_IN and op not in SOURCES}
    return GraphSummary(
        [port.info for port in main.inputs],
        [port.info for port in main.outputs],
        dict(Counter(node.op for node in nodes).most_common()),
        unknown,
        unknown | {op: names[op] for op in names if op in BROKEN_IN_TFJS},
    )


def _planner(executor: Executor) -> Planner:
    return Planner(executor.tf, executor.interface.graph, executor.weights, optimize=False)


def ordered_nodes(
    model: GraphModel, inputs: Sequence[str] | None = None, outputs: Sequence[str] | None = None
) -> list[Node]:
    """The nodes that `outputs` need, constants and inputs included, each after its inputs.

    A node has `name`, `op`, `attrs` and `inputs`, each of which is a (node, output) pair.
    """
    executor = model._executor
    interface = executor.interface
    fed = [interface.find(name, "inputs") for name in inputs or model.input_nodes]
    return _planner(executor).needed(interface.graph.nodes, fed, executor.output_refs(outputs))


def intermediate_values(
    model: GraphModel, inputs: Any, outputs: Sequence[str] | None = None
) -> dict[str, list[Tensor | None]]:
    """The outputs of every node of the main graph that an uncompiled run reaches.

    Weights and inputs come first, then the nodes as they ran. A node in a loop has the values of
    its last turn. None stands for a list or table, and for the side of a Switch not taken.
    """
    executor = model._executor
    nodes = executor.interface.graph.nodes
    values = executor.feed(inputs)
    found: dict[str, list[Tensor | None]] = {
        name: [weight] for name, weight in executor.weights.items() if name in nodes
    }
    for ref, value in values.items():
        found[ref.node] = [*[None] * ref.output, *_tensors([value])]

    def note(node: Node, given: Sequence[Value], results: Sequence[Value]) -> None:
        if nodes.get(node.name) is node:
            found[node.name] = _tensors(results)

    executor.execute(values, executor.output_refs(outputs), optimize=False, observer=note)
    return found


def run_node(model: GraphModel, name: str, inputs: Sequence[Tensor]) -> list[Tensor | None]:
    """Run one node of the main graph alone, on a tensor for each of its `inputs`."""
    executor = model._executor
    node = executor.interface.graph.nodes[executor.interface.find(name, "outputs").node]
    op = find_op(executor.tf, node.op)
    if op is None:
        raise TfjsError(f"{node} is not an op that can be run")
    return _tensors(compute(op, Call(executor.new_run(_planner(executor)), node, inputs, ())))


def _tensors(values: Sequence[Value]) -> list[Tensor | None]:
    return [value if isinstance(value, Tensor) else None for value in values]
