"""Loaded layers models train as they do in real tfjs."""

import json
import subprocess
from pathlib import Path

import pytest

import tfjs_wasm as tf
from layers_support import recorded, recorded_inputs, write_recorded
from tfjs_conformance import assert_close
from tfjs_conformance._sides.tfjs import TFJS_VERSION, node_command

STEPS = 3
MODELS = [
    *("dense", "embedding", "prelu", "conv1d", "conv2d", "conv2d channels first", "conv3d"),
    *("conv2d transpose", "depthwise", "separable", "batch norm", "layer norm", "gru masked"),
    *("lstm", "conv lstm", "bidirectional concat", "time distributed", "shared nested model"),
    *("sequential", "sequential of models", "encoder and decoder"),
]


def fine_tuned(folder, inputs, wrap=lambda step: step):
    """The twin of fine_tune.cjs."""
    model, optimizer = tf.load_model(folder), tf.train.momentum(0.05, 0.5)

    def loss(xs):
        y = model.apply(xs)
        return ((y[0] if isinstance(y, list) else y) - 0.5).square().mean()

    step = wrap(lambda xs: optimizer.minimize(lambda: loss(xs), True, model.trainable_weights))
    return [[step(inputs) for _ in range(STEPS)], model.trainable_weights]


@pytest.mark.node
def test_costs_and_weights_follow_real_tfjs(tmp_path):
    folders = {name: write_recorded(name, tmp_path / name) for name in MODELS}
    jobs = [{"path": str(folders[name]), "inputs": recorded()[name]["inputs"]} for name in MODELS]
    command = node_command(Path(__file__).with_name("fine_tune.cjs"), TFJS_VERSION, str(STEPS))
    done = subprocess.run(command, input=json.dumps(jobs).encode(), capture_output=True, check=True)
    for name, answer in zip(MODELS, json.loads(done.stdout), strict=True):
        assert isinstance(answer, dict), (name, answer)
        costs, weights = fine_tuned(folders[name], recorded_inputs(name))
        assert_close(tf.stack(costs), answer["costs"])
        for weight, expected in zip(weights, answer["weights"], strict=True):
            assert_close(weight, expected)


@pytest.mark.parametrize("name", MODELS)
def test_a_compiled_step_does_what_an_eager_one_does(name, tmp_path):
    folder, inputs = write_recorded(name, tmp_path), recorded_inputs(name)
    assert_close(fine_tuned(folder, inputs, tf.jit), fine_tuned(folder, inputs))
