"""A Sequential or functional model as a list of steps. It is a layer too, so that it can nest."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from ..._core import limits
from ..._core.errors import TfjsError
from ..._core.tensor import Tensor, as_float
from .base import Layer, Run
from .inputs import Input, check_inputs, declared_input
from .options import Options, Shape, blaming
from .topology import MODEL_CLASSES, read_topology

if TYPE_CHECKING:
    from ..._ops.namespace import Ops

# A slot and one of its outputs. The inputs take the first slots, and each step has one after them.
Source = tuple[int, int]


@dataclass(eq=False)
class Step:
    """One call of a layer."""

    layer: Layer
    sources: list[Source]
    # See `Connection`.
    place: tuple[int, int]
    arrival: int
    expects_mask: bool = False
    shapes: list[Shape] = field(default_factory=list)


class Network(Layer):
    keeps_dtype = True

    def configure(self, options: Options) -> None:
        self.inputs: list[Input] = []
        self.steps: list[Step] = []
        self.outputs: list[Source] = []
        if self.class_name == "Sequential":
            self._read_sequential(options)
        else:
            self._read_functional(options)
        by_place = sorted(self.steps, key=lambda step: step.place)
        self.layers = list(dict.fromkeys(step.layer for step in by_place))
        self._cost = 1 + sum(step.layer.cost() for step in self.steps)
        if self._cost > limits.MAX_LAYER_CALLS:
            raise TfjsError(
                f"the model calls more layers than the limit of {limits.MAX_LAYER_CALLS}"
            )

    def _read_sequential(self, options: Options) -> None:
        entries = options.items("layers")
        first = Options(entries[0], options.reading)
        has_input_layer = first.class_name == "InputLayer"
        for index, entry in enumerate(entries[has_input_layer:]):
            layer = options.layer(entry, f"{self.name}_{index}")
            self.steps.append(Step(layer, [(index, 0)], (index, 0), index))
        self.outputs = [(len(self.steps), 0)]
        if first.class_name in MODEL_CLASSES and isinstance(self.steps[0].layer, Network):
            declared = self.steps[0].layer.inputs[0]
        else:
            declared = declared_input(first, first.name + ("" if has_input_layer else "_input"))
        if declared.shape is None and options.get("build_input_shape") is not None:
            options.tfjs_misreads("build_input_shape: give the first layer a batch_input_shape")
            declared = declared._replace(shape=options.shape("build_input_shape"))
        self.inputs = [declared]

    def _read_functional(self, options: Options) -> None:
        topology = read_topology(options)
        for call in topology.inputs:
            entry = Options(topology.entries[call.layer], options.reading)
            self.inputs.append(declared_input(entry, call.layer))
        slots = {call: slot for slot, call in enumerate([*topology.inputs, *topology.order])}
        names = dict.fromkeys(call.layer for call in topology.order)
        layers = {name: options.layer(topology.entries[name], name) for name in names}
        for call in topology.order:
            sources = [(slots[source], output) for source, output in call.sources]
            step = Step(layers[call.layer], sources, call.place, call.arrival, call.expects_mask)
            self.steps.append(step)
        self.outputs = [(slots[call], output) for call, output in topology.outputs]

    def build(self, shapes: list[Shape]) -> list[Shape]:
        if len(shapes) != len(self.inputs):
            raise TfjsError(f"the model takes {len(self.inputs)} inputs, got {len(shapes)}")
        known = []
        for index, (declared, shape) in enumerate(zip(self.inputs, shapes, strict=True)):
            if declared.shape is None:
                self.inputs[index] = declared._replace(shape=shape)
            elif len(declared.shape) != len(shape):
                raise TfjsError(f"the model takes a shape {[*declared.shape]}, got {list(shape)}")
            sizes = zip(declared.shape or shape, shape, strict=True)
            known.append([tuple(size if own is None else own for own, size in sizes)])

        def shapes_of(sources: list[Source]) -> list[Shape]:
            for slot, output in sources:
                if output >= len(known[slot]):
                    raise TfjsError(f"layer {self.name_of(slot)!r} has no output {output}")
            return [known[slot][output] for slot, output in sources]

        for step in self.steps:
            with blaming(step.layer.name):
                step.shapes = step.layer.build(shapes_of(step.sources))
                if self.class_name == "Sequential" and len(step.shapes) != 1:
                    raise TfjsError("a layer of a Sequential model must have one output")
                if not all(0 < len(shape) <= limits.MAX_RANK for shape in step.shapes):
                    raise TfjsError(f"the output must have a rank from 1 to {limits.MAX_RANK}")
            known.append(step.shapes)
        return shapes_of(self.outputs)

    def call(self, run: Run, inputs: list[Tensor]) -> list[Tensor]:
        values, masks = self.evaluate(run, inputs, self.outputs)
        run.nested_mask = masks[0]
        return values

    def output_mask(self, run: Run, inputs: list[Tensor]) -> Tensor | None:
        return run.nested_mask if self.options.keras3 else None

    def evaluate(
        self, outer: Run, inputs: list[Tensor], wanted: Sequence[Source]
    ) -> tuple[list[Tensor], list[Tensor | None]]:
        """The values and masks of some sources. Other values are freed after their last use."""
        tf, keras3 = outer.tf, self.options.keras3
        values: dict[int, list[Tensor]] = {}
        masks: dict[Source, Tensor | None] = {}
        for slot, (declared, x) in enumerate(zip(self.inputs, inputs, strict=True)):
            values[slot] = [x if x.dtype == declared.dtype else tf.cast(x, declared.dtype)]
            masks[slot, 0] = outer.masks[slot] if keras3 and outer.masks else None
        steps = self._needed(wanted)
        uses = Counter(slot for slot, _ in wanted)
        uses.update(slot for step in steps.values() for slot, _ in step.sources)
        mask = outer.mask
        for slot, step in steps.items():
            layer, given = step.layer, [masks[source] for source in step.sources]
            # tfjs never clears the mask that it hands to layers, so a layer whose inputs have none
            # gets the one that was used last.
            if keras3 or any(each is not None for each in given):
                mask = given[0]
            run = replace(outer, masks=given, mask=mask, nested_mask=None)
            with blaming(layer.name), tf.label(layer.name):
                if step.expects_mask and all(each is None for each in given):
                    raise TfjsError("a mask that is passed by hand is not supported")
                arguments = [self._argument(run, layer, values, source) for source in step.sources]
                values[slot] = layer.call(run, arguments)
                made = layer.output_mask(run, arguments)
            if outer.observer:
                outer.observer(layer, arguments, values[slot], mask)
            for index, y in enumerate(values[slot]):
                is_state = keras3 and made is not None and index > 0 and y.rank <= made.rank
                masks[slot, index] = None if is_state else made
            for source, _ in step.sources:
                uses[source] -= 1
                if not uses[source]:
                    del values[source]
        return [values[slot][output] for slot, output in wanted], [masks[s] for s in wanted]

    def advance(
        self,
        run: Run,
        stateful: list[Layer],
        wanted: Sequence[Source],
        arguments: Sequence[Tensor],
    ) -> list[Tensor]:
        """A pure function from the inputs and the states to the outputs and the next states."""
        given = iter(arguments)
        inputs = [next(given) for _ in self.inputs]
        states = {layer: [next(given) for _ in layer.state_shapes] for layer in stateful}
        outputs, _ = self.evaluate(replace(run, states=states), inputs, wanted)
        return [*outputs, *(state for layer in stateful for state in states[layer])]

    def check_inputs(self, tf: Ops, given: Any) -> list[Tensor]:
        return check_inputs(tf, self.inputs, given)

    def _needed(self, wanted: Sequence[Source]) -> dict[int, Step]:
        slots = {slot for slot, _ in wanted}
        steps = list(enumerate(self.steps, len(self.inputs)))
        for slot, step in reversed(steps):
            if slot in slots:
                slots.update(source for source, _ in step.sources)
        return {slot: step for slot, step in steps if slot in slots}

    def _argument(
        self, run: Run, layer: Layer, values: dict[int, list[Tensor]], source: Source
    ) -> Tensor:
        """In tfjs, whatever one layer hands to the next is float32."""
        x = values[source[0]][source[1]]
        kept = layer.keeps_dtype and (source[0] < len(self.inputs) or x.dtype == "string")
        return x if kept else as_float(x)

    def step_at(self, slot: int) -> Step | None:
        return self.steps[slot - len(self.inputs)] if slot >= len(self.inputs) else None

    def name_of(self, slot: int) -> str:
        step = self.step_at(slot)
        return step.layer.name if step else self.inputs[slot].name

    def output_name(self, source: Source) -> str:
        slot, output = source
        return f"{self.name_of(slot)}:{output}" if output else self.name_of(slot)

    def all_sources(self) -> list[Source]:
        counts = [1] * len(self.inputs) + [len(step.shapes) for step in self.steps]
        return [(slot, output) for slot, count in enumerate(counts) for output in range(count)]

    def shape_of(self, source: Source) -> Shape:
        step = self.step_at(source[0])
        return step.shapes[source[1]] if step else self.inputs[source[0]].shape or ()

    def children(self) -> list[tuple[str, Layer]]:
        return [("layers", layer) for layer in self.layers]

    def listed(self) -> list[tuple[Layer, list[Shape]]]:
        shapes = {step.layer: step.shapes for step in reversed(self.steps)}
        return [(layer, shapes[layer]) for layer in self.layers]

    def scope_of(self, child: Layer, own_scope: str) -> str:
        return child.saved_name

    def cost(self) -> int:
        return self._cost

    def saved(self) -> dict[str, Any]:
        if self.class_name != "Sequential":
            return saved_functional(self.saved_name, self.inputs, self.steps, self.outputs)
        layers = [self.inputs[0].saved(), *(layer.saved() for layer in self.layers)]
        return {"class_name": "Sequential", "config": {"name": self.saved_name, "layers": layers}}


def saved_functional(
    name: str, inputs: Sequence[Input], steps: Sequence[Step], outputs: Sequence[Source]
) -> dict[str, Any]:
    """The JSON of a functional model, as tfjs reads it."""
    calls: dict[int, list[Any]] = {slot: [each.name, 0] for slot, each in enumerate(inputs)}
    numbered = list(enumerate(steps, len(inputs)))
    counts: Counter[Layer] = Counter()
    for slot, step in sorted(numbered, key=lambda pair: pair[1].arrival):
        first = int(isinstance(step.layer, Network))
        calls[slot] = [step.layer.saved_name, first + counts[step.layer]]
        counts[step.layer] += 1
    entries: dict[Layer, dict[str, Any]] = {}
    for step in sorted(steps, key=lambda step: step.place):
        layer = step.layer
        if layer not in entries:
            entries[layer] = layer.saved() | {"name": layer.saved_name, "inbound_nodes": []}
        node: list[Any] = [[*calls[slot], output, {}] for slot, output in step.sources]
        entries[layer]["inbound_nodes"].append(node)
    input_entries = [each.saved() | {"name": each.name, "inbound_nodes": []} for each in inputs]
    config = {
        "name": name,
        "layers": [*input_entries, *entries.values()],
        "input_layers": [[each.name, 0, 0] for each in inputs],
        "output_layers": [[*calls[slot], output] for slot, output in outputs],
    }
    return {"class_name": "Model", "config": config}
