"""Random graphs that mix pure nodes, data-dependent sizes, branches and loops."""

import tempfile
from pathlib import Path

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import tfjs_reference
import tfjs_wasm
from models.graphs.builder import FLOAT, INT, Graph, wave
from models.graphs.flow_cases import cell


def positive(g, x):
    return g.Greater(g.Sum(x, [0]), 0.1)


def branch(g, x, y):
    sides = g.Switch(x, positive(g, y))
    return g.Merge(cell(g, sides), g.Add(g.Sin(sides + ":1"), y))


def frame_loop(g, x, y):
    return g.frame_loop(
        f"loop{len(g.nodes)}",
        [0, x],
        lambda i, x, y: g.Less(i, g.Size(y)),
        lambda i, x, y: [g.Add(i, 1), branch(g, x, y)],
        [y],
    )[1]


def while_loop(g, x, y):
    name = f"f{len(g.nodes)}"
    condition = g.define(name + "c", 3, lambda f, i, x, y: [f.Less(i, 2)])
    body = g.define(name + "b", 3, lambda f, i, x, y: [f.Add(i, 1), filtered(f, x, y), y])
    return g.While(0, x, y, cond=condition, body=body) + ":1"


def filtered(g, x, y):
    kept = g.GatherNd(x, g.Where(g.Greater(y, 0.1)))
    return g.ConcatV2(g.Cos(kept), g.Fill(g.Sub(g.Shape(x), g.Shape(kept)), 0.5, T=FLOAT), 0, N=2)


def rolled(g, x, y):
    start = g.ExpandDims(g.Cast(positive(g, y), DstT=INT), 0)
    return g.Slice(g.Tile(x, [2]), start, g.Shape(y))


# Each takes two vectors of two values and gives another.
BLOCKS = [
    lambda g, x, y: g.Sub(x, y),
    lambda g, x, y: cell(g, g.Mul(x, y)),
    lambda g, x, y: g.Identity(x, "^" + y.partition(":")[0]),
    lambda g, x, y: g.Reshape(g.ExpandDims(x, 0), g.Shape(y)),
    branch,
    frame_loop,
    while_loop,
    filtered,
    rolled,
]
EARLIER = st.integers(0, 3)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(BLOCKS), EARLIER, EARLIER), min_size=1, max_size=7))
def test_compiled_eager_and_reference_runs_agree(blocks):
    g = Graph()
    names = [g.input("a"), g.input("b")]
    for block, first, second in blocks:
        names.append(block(g, names[~first % len(names)], names[~second % len(names)]))
    with tempfile.TemporaryDirectory() as folder:
        g.save(Path(folder))
        reference, wasm = tfjs_reference.load_model(folder), tfjs_wasm.load_model(folder)
    for scale in (1, -1, 1, 0.5, -1):
        inputs = [wave(2) * scale, -wave(4)[1:3] * scale]
        expected = reference.execute(inputs, names[-3:], compile=False)
        for model, compile in [(reference, True), (wasm, True), (wasm, False)]:
            outputs = model.execute(inputs, names[-3:], compile=compile)
            np.testing.assert_allclose(np.array(outputs), np.array(expected), atol=1e-4)
