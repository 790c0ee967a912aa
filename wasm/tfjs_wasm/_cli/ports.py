"""One view of the inputs and outputs of graph and layers models."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from tfjs_reference._core.tensor import Tensor
from tfjs_reference._models.graph.model import GraphModel
from tfjs_reference._models.layers.model import LayersModel

Model: TypeAlias = GraphModel | LayersModel


class Port(NamedTuple):
    name: str
    # None stands for an unknown rank or size.
    shape: tuple[int | None, ...] | None
    dtype: str
    # The signature key, which a graph model's input answers to as well.
    key: str

    @classmethod
    def of(cls, info: tuple[Any, ...], key: str | None = None) -> Port:
        name, shape, dtype = info
        if shape is not None:
            shape = tuple(None if size is None or size < 0 else size for size in shape)
        return cls(name, shape, dtype or "float32", key or name)


def input_ports(model: Model) -> list[Port]:
    if isinstance(model, GraphModel):
        return [Port.of(*pair) for pair in zip(model.inputs, model.input_nodes, strict=True)]
    return [Port.of(info) for info in model.inputs]


def compute(
    model: Model, inputs: Mapping[str, Tensor], names: Sequence[str] = ()
) -> dict[str, Tensor]:
    """The outputs of the named nodes or layers, or else the model's own."""
    if names:
        results = model.execute(dict(inputs), list(names))
    elif isinstance(model, GraphModel):
        names, results = model.output_nodes, model.execute(dict(inputs))
    else:
        names, results = [port.name for port in model.outputs], model.predict(dict(inputs))
    outputs: dict[str, Tensor] = {}
    for name, result in zip(names, results if isinstance(results, list) else [results], strict=True):
        # A layer that is called twice can give two outputs.
        outputs[f"{name}#{len(outputs)}" if name in outputs else name] = result
    return outputs
