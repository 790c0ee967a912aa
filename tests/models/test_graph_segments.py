"""How a graph is split into compiled functions, and how often they are compiled."""

import numpy as np
import pytest

from models.graphs import flow_cases
from models.graphs.builder import Graph, wave
from models.graphs.flow_cases import cell


@pytest.fixture
def compilations(tf, monkeypatch):
    """For each function given to the compiler, the shapes of the inputs of each call."""
    engine, calls = tf.scalar(0)._tf, []
    compiled = engine.compiled

    def counting(function):
        calls.append(shapes := [])
        inner = compiled(function)
        return lambda tensors: (shapes.append([x.shape for x in tensors]), inner(tensors))[1]

    monkeypatch.setattr(engine, "compiled", counting, raising=False)
    return calls


def test_a_static_graph_is_one_function_whatever_its_shape_arithmetic(tf, tmp_path, compilations):
    g = Graph()
    x = cell(g, g.input("x"))
    rows = g.StridedSlice(g.Shape(x), [0], [1], [1], shrink_axis_mask=1)
    g.Identity(g.Reshape(x, g.Pack(1, g.Mul(rows, 2))), "^" + g.NoOp("^" + x))
    model = tf.load_graph_model(g.save(tmp_path))
    assert [model.predict(wave(n, 2)).shape for n in (1, 3, 1)] == [(1, 2), (1, 6), (1, 2)]
    assert compilations == [[[(1, 2)], [(1, 2)]], [[(3, 2)]]]


def test_compile_false_compiles_nothing(tf, tmp_path, compilations):
    graph, outputs, runs = flow_cases.CASES["While"]
    tf.load_graph_model(graph.save(tmp_path)).execute(runs[0], outputs, compile=False)
    assert compilations == []


def test_a_loop_body_is_compiled_once_with_its_weights_as_constants(tf, tmp_path, compilations):
    graph, outputs, _ = flow_cases.CASES["While"]
    tf.load_graph_model(graph.save(tmp_path)).execute({"x": wave(2), "n": 20}, outputs)
    before_the_loop, body = compilations
    assert before_the_loop == [[(2,)]]
    assert [sorted(shapes) for shapes in body] == [[(), (1, 2)]] * 20


def test_a_shape_stays_constant_across_segments(tf, tmp_path, compilations):
    g = Graph()
    x = g.input("x")
    flat = g.Switch(g.Reshape(x, [-1, 2]), False)
    g.Exp(g.Reshape(cell(g, flat), g.Shape(x)))
    model = tf.load_graph_model(g.save(tmp_path))
    for shape in [(2, 4), (4, 2), (4, 2), (2, 4)]:
        assert model.predict(wave(*shape)).shape == shape
    later = [calls for calls in compilations if calls[0] != [(2, 4)]]
    assert all(shapes == [(4, 2)] for calls in later for shapes in calls)
    assert len(compilations) == 4


def test_sizes_that_keep_changing_are_rarely_compiled(tf, tmp_path, compilations):
    graph, outputs, _ = flow_cases.CASES["sizes_that_depend_on_data"]
    model = tf.load_graph_model(graph.save(tmp_path))
    for kept in list(range(40)) * 3:
        y = model.execute(kept - np.arange(40.0), outputs)
        assert (y.numpy() > 0).sum() == kept
    assert len(compilations) <= 4


def test_a_node_that_cannot_be_traced_is_interpreted(tf, tmp_path, monkeypatch):
    engine = tf.scalar(0)._tf
    compiled, sigmoid, tracing, attempts = engine.compiled, engine.sigmoid, [], []

    def marking(function):
        def marked(tensors):
            tracing.append(True)
            try:
                return function(tensors)
            finally:
                tracing.pop()

        return compiled(marked)

    def untraceable(x):
        if tracing:
            attempts.append(x.shape)
            raise tf.TraceError("it reads its input")
        return sigmoid(x)

    monkeypatch.setattr(engine, "compiled", marking, raising=False)
    monkeypatch.setattr(engine, "sigmoid", untraceable, raising=False)
    g = Graph()
    cell(g, g.Sigmoid(cell(g, g.Sigmoid(cell(g, g.input("x"))))))
    model = tf.load_graph_model(g.save(tmp_path))
    expected = model.predict(wave(2), compile=False).data()
    for _ in range(3):
        assert model.predict(wave(2)).data() == pytest.approx(expected, abs=1e-6)
    assert attempts == [(2,)]
