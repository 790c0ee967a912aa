"""Writes small graph models in the format of tfjs-converter, without using the library."""

import base64
import json
import struct

import numpy as np

DTYPES = {"f": "float32", "i": "int32", "b": "bool", "U": "string", "c": "complex64"}
TYPES = {
    "float32": "DT_FLOAT",
    "int32": "DT_INT32",
    "bool": "DT_BOOL",
    "string": "DT_STRING",
    "complex64": "DT_COMPLEX64",
}
FLOAT, INT, BOOL, STRING = ({"type": TYPES[name]} for name in list(TYPES)[:4])


def wave(*shape):
    """Repeatable values between -2 and 2, with few ties."""
    steps = np.arange(np.prod(shape, dtype=int)) * 37 + sum(shape) * 11
    return ((steps % 61 - 30) / 16 + 1 / 64).astype("float32").reshape(shape)


def dtype_of(values):
    return DTYPES[np.asarray(values).dtype.kind]


def shape(*sizes):
    return {"shape": {"dim": [{"size": str(size)} for size in sizes]}}


def function(name):
    return {"func": {"name": name}}


def attribute(value):
    if isinstance(value, dict):
        return value
    if isinstance(value, list):
        items = [attribute(item).popitem() for item in value]
        return {"list": {items[0][0]: [item for _, item in items]} if items else {}}
    if isinstance(value, str):
        return {"s": base64.b64encode(value.encode()).decode()}
    return {bool: {"b": value}, int: {"i": str(value)}, float: {"f": value}}[type(value)]


def stored(values):
    if dtype_of(values) != "string":
        return values.astype(dtype_of(values)).tobytes()
    texts = [text.encode() for text in values.ravel().tolist()]
    return b"".join(struct.pack("<I", len(text)) + text for text in texts)


class Graph:
    """`g.Add(x, [1.0])` adds a node and gives its name. Inputs that are not names are constants."""

    def __init__(self, prefix="", weights=None):
        self.prefix = prefix
        self.weights = {} if weights is None else weights
        self.nodes = []
        self.functions = []
        self.extras = {}

    def node(self, op, *inputs, name=None, **attrs):
        sources = [item if isinstance(item, str) else self.const(item) for item in inputs]
        name = name or f"{self.prefix}{op}_{len(self.nodes)}"
        attr = {key: attribute(value) for key, value in attrs.items()}
        self.nodes.append({"name": name, "op": op, "input": sources, "attr": attr})
        return name

    def __getattr__(self, op):
        if not op[0].isupper():
            raise AttributeError(op)
        return lambda *inputs, **attrs: self.node(op, *inputs, **attrs)

    def const(self, values, name=None):
        name = self.node("Const", name=name)
        self.weights[name] = np.asarray(values)
        return name

    def input(self, name, dtype=FLOAT, **attrs):
        return self.node("Placeholder", name=name, dtype=dtype, **attrs)

    def define(self, name, count, body):
        """Add the function `body(graph, *parameters)`, which returns a list of node names."""
        inner = Graph(f"{name}/", self.weights)
        parameters = [f"arg{index}" for index in range(count)]
        results = {f"out{i}": result for i, result in enumerate(body(inner, *parameters))}
        signature = {
            "name": name,
            "inputArg": [{"name": parameter} for parameter in parameters],
            "outputArg": [{"name": output} for output in results],
        }
        self.functions += inner.functions
        self.functions.append({"signature": signature, "nodeDef": inner.nodes, "ret": results})
        return function(name)

    def frame_loop(self, frame, starts, condition, body, invariants=()):
        """A TensorFlow 1 loop. Both callbacks take the variables and then the invariants."""
        fixed = [self.Enter(value, frame_name=frame, is_constant=True) for value in invariants]
        following = [f"{frame}/next{index}" for index in range(len(starts))]
        merges = [
            self.Merge(self.Enter(start, frame_name=frame, is_constant=False), name)
            for start, name in zip(starts, following, strict=True)
        ]
        goes_on = self.LoopCond(condition(*merges, *fixed))
        switches = [self.Switch(merge, goes_on) for merge in merges]
        results = body(*[self.Identity(switch + ":1") for switch in switches], *fixed)
        for name, result in zip(following, results, strict=True):
            self.NextIteration(result, name=name)
        return [self.Exit(switch) for switch in switches]

    def topology(self):
        library = {"function": self.functions}
        return {"node": self.nodes, "library": library, "versions": {"producer": 1}}

    def document(self):
        entries = [
            {"name": name, "shape": list(values.shape), "dtype": dtype_of(values)}
            for name, values in self.weights.items()
        ]
        return {
            "format": "graph-model",
            "modelTopology": self.topology(),
            "weightsManifest": [{"paths": ["weights.bin"], "weights": entries}],
            **self.extras,
        }

    def shard(self):
        return b"".join(map(stored, self.weights.values()))

    def save(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "weights.bin").write_bytes(self.shard())
        (folder / "model.json").write_text(json.dumps(self.document(), indent=1))
        return folder / "model.json"
