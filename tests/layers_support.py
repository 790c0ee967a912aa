"""Recorded layers models, and small ones written by hand."""

import base64
import gzip
import json
from functools import cache
from pathlib import Path

import numpy as np

DATA = Path(__file__).parent / "models" / "layers_data"


@cache
def recorded():
    """Models with the answers of real tfjs or of Keras 3, by name."""
    files = [DATA / "tfjs.jsonl.gz", DATA / "keras3.jsonl.gz"]
    lines = [line for file in files for line in gzip.decompress(file.read_bytes()).splitlines()]
    return {case["name"]: case for case in map(json.loads, lines)}


def write_recorded(name, folder):
    case = recorded()[name]
    folder.mkdir(exist_ok=True)
    (folder / "model.json").write_text(json.dumps(case["json"]))
    (folder / "weights.bin").write_bytes(base64.b64decode(case["weights"]))
    return folder


def array_of(plain):
    return np.array(plain["values"], plain["dtype"]).reshape(plain["shape"])


def recorded_inputs(name):
    return [array_of(x) for x in recorded()[name]["inputs"]]


def assert_matches(outputs, expected):
    outputs = outputs if isinstance(outputs, list) else [outputs]
    for got, wanted in zip(outputs, map(array_of, expected), strict=True):
        np.testing.assert_allclose(np.asarray(got), wanted, rtol=2e-5, atol=2e-5, strict=True)


def layer(class_name, name, *calls, **config):
    """A layer's JSON. Each call lists the layers that feed it."""
    nodes = [[[source, 0, 0, {}] for source in call] for call in calls]
    config = {"name": name, **config}
    return {"class_name": class_name, "name": name, "config": config, "inbound_nodes": nodes}


def input_layer(name, *shape, **config):
    return layer("InputLayer", name, batch_input_shape=[None, *shape], **config)


def sequential(*layers, name="model"):
    return {"class_name": "Sequential", "config": {"name": name, "layers": list(layers)}}


def functional(layers, inputs, outputs, name="model"):
    ends = {"input_layers": inputs, "output_layers": outputs}
    ends = {key: [[end, 0, 0] for end in names] for key, names in ends.items()}
    return {"class_name": "Model", "config": {"name": name, "layers": layers, **ends}}


def write_model(folder, topology, weights=None):
    arrays = {name: np.array(value, "<f4") for name, value in (weights or {}).items()}
    entries = [{"name": k, "shape": v.shape, "dtype": "float32"} for k, v in arrays.items()]
    manifest = [{"paths": ["weights.bin"], "weights": entries}]
    folder.mkdir(exist_ok=True)
    document = {"modelTopology": topology, "weightsManifest": manifest}
    (folder / "model.json").write_text(json.dumps(document))
    (folder / "weights.bin").write_bytes(b"".join(array.tobytes() for array in arrays.values()))
    return folder
