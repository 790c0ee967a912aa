"""Graph models give the answers that real tfjs gave."""

import json

import numpy as np
import pytest

from models.graphs import flow_cases, op_cases, record
from models.graphs.builder import Graph
from tfjs_reference._models.graph.ops import BROKEN_IN_TFJS, BUILT_IN

ANSWERS = record.recorded()


def assert_agrees(tf, outputs, answers):
    listed = outputs if isinstance(outputs, list) else [outputs]
    for output, answer in zip(listed, answers, strict=True):
        assert (list(output.shape), output.dtype) == (answer["shape"], answer["dtype"])
        if output.dtype == "string":
            assert output.data() == answer["values"]
            continue
        values = output.numpy().ravel()
        values = values.view("float32") if output.dtype == "complex64" else values
        np.testing.assert_allclose(values, np.array(answer["values"], float), rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("name", op_cases.CASES)
def test_op(tf, tmp_path, name):
    graph, outputs, _ = op_cases.CASES[name]
    model = tf.load_graph_model(graph.save(tmp_path))
    weights = list(model.weights.items())
    # Feeding no input folds the node, feeding the first compiles it, and feeding its arguments
    # too leaves it to the interpreter.
    for fed in ([], weights[:1], weights):
        assert_agrees(tf, model.execute(dict(fed), outputs), ANSWERS[name][0])


@pytest.mark.parametrize("compile", [True, False])
@pytest.mark.parametrize("name", flow_cases.CASES)
def test_flow(tf, tmp_path, name, compile):
    graph, outputs, runs = flow_cases.CASES[name]
    model = tf.load_graph_model(graph.save(tmp_path))
    # Later rounds reach the segments that are compiled only once their shapes recur.
    for _ in range(3):
        for inputs, answers in zip(runs, ANSWERS[name], strict=True):
            assert_agrees(tf, model.execute(inputs, outputs, compile=compile), answers)


def test_every_op_has_a_recorded_answer():
    seen = set()
    for graph, _, _ in record.CASES.values():
        nodes = graph.nodes + graph.extras.get("modelInitializer", {"node": []})["node"]
        nodes += [node for function in graph.functions for node in function["nodeDef"]]
        seen.update(node["op"] for node in nodes)
    assert set(BUILT_IN) - seen == BROKEN_IN_TFJS
    assert list(ANSWERS) == list(record.CASES)


@pytest.mark.parametrize(
    ("op", "inputs", "attrs", "expected"),
    [
        ("BitwiseAnd", ([6, 5], [3, 4]), {}, [[2, 4]]),
        ("RaggedRange", ([0, 5], [2, 6], 1), {}, [[0, 2, 3], [0, 1, 5]]),
        ("RaggedGather", ([0, 2, 3], [7, 8, 9], [1]), {"OUTPUT_RAGGED_RANK": 1}, [[0, 1], [9]]),
        (
            "RaggedTensorToTensor",
            ([2, 2], [7, 8, 9], -1, [0, 2, 3]),
            {"row_partition_types": ["ROW_SPLITS"]},
            [[[7, 8], [9, -1]]],
        ),
        (
            "FusedDepthwiseConv2dNative",
            ([[[[-2.0]]]], [[[[1.0]]]]),
            {
                "fused_ops": ["NoOp", "LeakyRelu"],
                "leakyrelu_alpha": 0.25,
                "strides": [1, 1, 1, 1],
                "padding": "SAME",
            },
            [[[[[-0.5]]]]],
        ),
    ],
)
def test_ops_that_are_broken_in_tfjs(tf, tmp_path, op, inputs, attrs, expected):
    g = Graph()
    node = g.node(op, *inputs, **attrs)
    model = tf.load_graph_model(g.save(tmp_path))
    assert [model.execute({}, f"{node}:{i}").array() for i in range(len(expected))] == expected


@pytest.mark.node
def test_the_recorded_answers_are_fresh():
    fresh = {line["name"]: line["runs"] for line in map(json.loads, record.ask_tfjs().splitlines())}
    assert fresh == ANSWERS
