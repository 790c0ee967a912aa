"""What every layer has: a name, weights, a shape rule, a computation and a mask rule."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

from ..._core.errors import TfjsError
from .options import Options, Shape
from .training_options import portable_config

if TYPE_CHECKING:
    from ..._core.backend import TensorFunction
    from ..._core.tensor import Tensor
    from ..._core.variable import Variable
    from ..._ops.namespace import Ops


@dataclass(eq=False)
class Weight:
    """A weight that a layer asks for. Its value is filled in once the whole model is built."""

    name: str
    shape: tuple[int, ...]
    learned: bool
    value: Variable = field(init=False)


@dataclass
class Run:
    """The circumstances of one call of a layer."""

    tf: Ops
    training: bool = False
    # The states of stateful layers, which those layers replace.
    states: dict[Layer, list[Tensor]] = field(default_factory=dict)
    # The mask of each input, and the one mask that the layer is told to apply.
    masks: Sequence[Tensor | None] = ()
    mask: Tensor | None = None
    # Where a nested model leaves the mask of its output.
    nested_mask: Tensor | None = None
    # For each recurrent layer, a compiled `unroll` that is called for a few steps at a time.
    unrolled: Mapping[Layer, TensorFunction] = field(default_factory=dict)
    # Told of each call of a model's layer: the layer, its inputs, its outputs and its mask.
    observer: Callable[[Layer, list[Tensor], list[Tensor], Tensor | None], None] | None = None

    def with_mask(self, mask: Tensor | None) -> Run:
        return Run(self.tf, self.training, self.states, [mask], mask, unrolled=self.unrolled)


class Layer:
    """A layer with any number of inputs and outputs."""

    # Whether the mask of the first input is also that of the outputs.
    passes_mask = False
    makes_mask = False
    uses_mask = False
    # Whether the layer takes its inputs as they are; other layers get float32.
    keeps_dtype = False
    # False if the layer cannot be part of one plan for the whole model: it reads its input's
    # data, draws random numbers in inference, or has too many steps.
    traceable = True

    def __init__(self, options: Options) -> None:
        self.options = options
        self.name: str = options.name
        # The name in a saved model, where tfjs needs it to be unique across nested models too.
        self.saved_name = self.name
        self.class_name = options.class_name
        self.trainable = options.flag("trainable", True)
        self.weights: dict[str, Weight] = {}
        # The shapes of the states that the layer keeps between calls.
        self.state_shapes: list[tuple[int, ...]] = []
        self.configure(options)

    def configure(self, options: Options) -> None:
        """Read and check the layer's options."""

    def build(self, shapes: list[Shape]) -> list[Shape]:
        """Check the input shapes, ask for weights, and return the output shapes."""
        raise NotImplementedError

    def call(self, run: Run, inputs: list[Tensor]) -> list[Tensor]:
        raise NotImplementedError

    def output_mask(self, run: Run, inputs: list[Tensor]) -> Tensor | None:
        return run.masks[0] if self.passes_mask else None

    def mask_quirk(self) -> str | None:
        """How tfjs departs from Keras 3 when this layer's input has a mask."""
        return None

    def children(self) -> list[tuple[str, Layer]]:
        """The layers inside, each with the attribute under which Keras keeps it."""
        return []

    def listed(self) -> list[tuple[Layer, list[Shape]]]:
        """If this is a model, its layers, each with the output shapes of its first call."""
        return []

    def scope_of(self, child: Layer, own_scope: str) -> str:
        """What tfjs puts in front of the names of a child's weights."""
        return own_scope

    def cost(self) -> int:
        """How many layers one call goes through."""
        return 1 + sum(child.cost() for _, child in self.children())

    def saved_config(self) -> dict[str, Any]:
        """The layer's config in the form that tfjs reads."""
        return portable_config(self.options.values) | {
            "name": self.saved_name,
            "trainable": self.trainable,
        }

    def saved(self) -> dict[str, Any]:
        return {"class_name": self.class_name, "config": self.saved_config()}

    def walk(self) -> Iterator[Layer]:
        """This layer and all that are inside it."""
        yield self
        for _, child in self.children():
            yield from child.walk()

    def add_weight(self, name: str, shape: Sequence[int | None], learned: bool = True) -> None:
        sizes = tuple(size for size in shape if size is not None)
        if len(sizes) < len(shape):
            raise TfjsError(
                f"weight {name!r} would have shape {list(shape)}: an input size is not known"
            )
        weight = self.weights.setdefault(name, Weight(name, sizes, learned))
        if weight.shape != sizes:
            raise TfjsError(
                f"it is shared between inputs that need weight {name!r} in two shapes, "
                f"{list(weight.shape)} and {list(sizes)}"
            )

    def weight(self, name: str) -> Variable:
        return self.weights[name].value

    def add_bias(self, tf: Ops, x: Tensor) -> Tensor:
        return tf.add(x, self.weight("bias")) if "bias" in self.weights else x


class SimpleLayer(Layer):
    """A layer with one input and one output."""

    # The input's rank, batch axis included, if only one will do.
    input_rank: int | None = None
    least_rank: ClassVar[int] = 1

    def output_shape(self, shape: Shape) -> Shape:
        """Ask for weights, and return the output shape."""
        return shape

    def apply(self, run: Run, x: Tensor) -> Tensor:
        raise NotImplementedError

    def build(self, shapes: list[Shape]) -> list[Shape]:
        if len(shapes) != 1:
            raise TfjsError(f"{self.class_name} takes one input, got {len(shapes)}")
        self._check_rank(shapes[0])
        return [self.output_shape(shapes[0])]

    def call(self, run: Run, inputs: list[Tensor]) -> list[Tensor]:
        self._check_rank(inputs[0].shape)
        return [self.apply(run, inputs[0])]

    def _check_rank(self, shape: Shape) -> None:
        if len(shape) < self.least_rank or self.input_rank not in (None, len(shape)):
            rank = self.input_rank or f"{self.least_rank} or more"
            raise TfjsError(f"{self.class_name} needs an input of rank {rank}, got {list(shape)}")


def unrecorded(tf: Ops) -> AbstractContextManager[None]:
    """Hide comparisons from tapes: having no gradient, they would stop earlier layers learning."""
    return tf.watching((), tf.thread.tracer)


def merge_steps(tf: Ops, x: Tensor) -> Tensor:
    """Join the batch and time axes, so that all steps are computed at once."""
    return tf.reshape(x, [x.shape[0] * x.shape[1], *x.shape[2:]])


def pad_rank(tf: Ops, x: Tensor, rank: int) -> Tensor:
    """Append axes of size 1, which lines a mask up with the tensor that it masks."""
    return tf.reshape(x, [*x.shape, *[1] * (rank - x.rank)])
