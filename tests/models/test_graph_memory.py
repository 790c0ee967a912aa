"""Graph models in a process that lives long, or that has little memory."""

import gc
import json
import sys

import numpy as np
import pytest

import tfjs_wasm
from models.graphs import flow_cases
from models.graphs.builder import Graph, wave
from tfjs_wasm._runtime.runtime import runtime


def test_memory_is_flat_over_a_thousand_loads(tmp_path):
    g = Graph()
    flow_cases.cell(g, g.MatMul(g.input("x"), wave(4096, 2)))
    path, x = g.save(tmp_path), wave(1, 4096)

    def load_and_run(times):
        for _ in range(times):
            tfjs_wasm.load_model(path).predict(x)
        used = runtime.heap.used
        gc.collect()  # This also empties the free lists of the interpreter.
        return used, sys.getallocatedblocks()

    before, after = load_and_run(100), load_and_run(1000)
    assert after[0] <= before[0]
    assert after[1] - before[1] < 1000


def test_plans_for_ever_new_shapes_and_outputs_are_dropped(tmp_path):
    g = Graph()
    x = g.input("x")
    # Each plan folds its own constant, of the input's size.
    ramp = g.Range(0.0, g.Size(x), 1.0)
    outputs = [g.Add(x, g.Mul(ramp, float(scale))) for scale in range(100)]
    model, size = tfjs_wasm.load_model(g.save(tmp_path)), 2000
    before = runtime.heap.used
    for step, output in enumerate(outputs):
        assert model.execute(np.zeros(size), output)[1].item() == step
    for step in range(100):
        assert model.execute(np.zeros(size + step), outputs[1])[-1].item() == size + step - 1
    assert runtime.heap.used - before < 40 * 4 * size


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's resource limits")
def test_files_too_large_for_a_memory_cap_are_refused(tmp_path, run_python):
    g = Graph()
    g.const([0.0], "large")
    document = g.document()
    document["weightsManifest"][0]["weights"][0]["shape"] = [10**8]
    (tmp_path / "weights.json").write_text(json.dumps(document))
    with (tmp_path / "weights.bin").open("wb") as shard:
        shard.truncate(4 * 10**8)
    (tmp_path / "lists.json").write_text("[" + "[]," * 4_000_000 + "[]]")
    script = f"""
        import os, resource, tfjs_reference as tf
        os.chdir({str(tmp_path)!r})
        resource.setrlimit(resource.RLIMIT_AS, (150 * 2**20,) * 2)
        for name in ("weights.json", "lists.json"):
            try:
                tf.load_model(name)
            except tf.TfjsMemoryError as error:
                print(error.cause)
    """
    assert run_python(script).splitlines() == [
        "no memory is left for weight 'large'",
        "no memory is left for lists.json",
    ]
