"""Products and convolutions with a bias and an activation."""

from math import prod
from typing import Any

from . import DEFAULT, MODERATE, Arguments, Draw, call, op
from .convolution import image_arguments
from .matmul import product_arguments


def _finish(d: Draw, channels: int) -> dict[str, Any]:
    def per_channel() -> Any:
        return d.tensor(d.choice([channels], [channels], [channels], [], [1]), values=MODERATE)

    activation = d.choice("linear", "relu", "relu6", "elu", "sigmoid", "prelu", "leakyrelu")
    options = {"bias": d.optional(per_channel()), "activation": d.optional(activation)}
    if activation == "prelu":
        options["prelu_activation_weights"] = per_channel()
    if activation == "leakyrelu":
        options["leakyrelu_alpha"] = d.optional(d.real(-1, 2))
        missing = options["leakyrelu_alpha"] is DEFAULT and "conv" in d.op
        d.differs("leakyrelu_alpha is 0.2 by default", missing)
    return options


@op("fused.mat_mul")
def _mat_mul(d: Draw) -> Arguments:
    arguments, shape = product_arguments(d, "float32")
    stacks = {prod(arguments[name].shape[:-2]) for name in "ab"}
    d.differs("fused.mat_mul broadcasts as mat_mul does", len(stacks - {1}) > 1)
    return call(d.op, **arguments, **_finish(d, shape[-1]))


@op("fused.conv2d fused.depthwise_conv2d")
def _conv2d(d: Draw) -> Arguments:
    arguments = image_arguments(d)
    inputs, outputs = arguments["filter"].shape[2:]
    return call(d.op, **arguments, **_finish(d, outputs * (inputs if "depthwise" in d.op else 1)))
