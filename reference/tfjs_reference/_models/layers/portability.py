"""Finding what stands between a model and tfjs, beyond the options of single layers."""

from __future__ import annotations

from typing import NamedTuple

from .base import Layer
from .network import Network
from .pooling import GlobalPooling
from .recurrent import RNN
from .training_options import unknown_to_tfjs
from .wrappers import Bidirectional


class _Flow(NamedTuple):
    masked: bool = False
    # A layer whose quirk has changed the masked steps, which matters only once they are read.
    tainted_by: Layer | None = None


def note_obstacles(network: Network) -> None:
    for layer in network.walk():
        for option in unknown_to_tfjs(layer.options.values):
            layer.options.tfjs_misreads(f"the {option}: set it to null")
    if network.options.keras3:
        for flow in _follow_masks(network, [_Flow()] * len(network.inputs), seen=False):
            _note_quirk(flow.tainted_by)


def _follow_masks(network: Network, inputs: list[_Flow], seen: bool) -> list[_Flow]:
    """Note where tfjs would treat the masks of a Keras 3 model differently."""
    flows = list(inputs)
    for step in network.steps:
        layer, given = step.layer, [flows[slot] for slot, _ in step.sources]
        masked = any(flow.masked for flow in given)
        tainted_by = next(filter(None, (flow.tainted_by for flow in given)), None)
        if isinstance(layer, Network):
            flow = _follow_masks(layer, given, seen)[0]
            if flow.masked and not masked:
                layer.options.follows_tfjs("drops a mask at the end of a nested model")
            flows.append(flow)
            continue
        if layer.uses_mask and seen and not masked and not isinstance(layer, GlobalPooling):
            layer.options.follows_tfjs("applies the mask of an earlier layer here")
        if masked and isinstance(layer, RNN | Bidirectional):
            tainted_by = layer if layer.mask_quirk() else None
        elif masked:
            _note_quirk(layer)
        if not layer.passes_mask:
            _note_quirk(tainted_by)
        seen = seen or masked
        flows.append(_Flow(layer.makes_mask or (masked and layer.passes_mask), tainted_by))
    return [flows[slot] for slot, _ in network.outputs]


def _note_quirk(layer: Layer | None) -> None:
    if layer and (quirk := layer.mask_quirk()):
        layer.options.follows_tfjs(quirk)
