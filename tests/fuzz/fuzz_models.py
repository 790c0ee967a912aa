"""Coverage-guided fuzzing of the model and weight readers: only a TfjsError may come out.

    cd tests && python -m fuzz.fuzz_models TARGET -max_total_time=600

TARGET is `graph`, `weights` or `files`; the other arguments are libFuzzer's.
"""

import contextlib
import io
import json
import sys
import tempfile
import zipfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["tfjs_reference._models"]):
    import tfjs_reference as tf
    from tfjs_reference._core import limits
    from tfjs_reference._models.graph.executor import load  # noqa: F401
    from tfjs_reference._models.graph.ops import BUILT_IN

from models.graphs import flow_cases, op_cases

CASES = [*flow_cases.CASES.values(), *op_cases.CASES.values()]
ODD_VALUES = [None, True, -1, 0, 1, 3, 2**40, 0.5, 1e308, "", "-1", "x", "^x", "x:9", "é\0"]
ODD_VALUES += [[], [[]], [-1], [1, 1], {}, {"i": "2"}, {"list": {"i": []}}, {"type": "DT_BOOL"}]
ODD_VALUES += ["float32", "int32", "bool", "string", "complex64", "uint8", "float16"]
QUANTIZATIONS = [
    {"dtype": name, "scale": 0.5, "min": -1} for name in ("uint8", "uint16", "float16")
]


def places(value):
    """Every (container, key) in a JSON value."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def mutated(document, source):
    """A copy with a few values deleted, replaced by odd ones, or swapped for others like them."""
    document = json.loads(json.dumps(document))
    for _ in range(source.ConsumeIntInRange(0, 3)):
        found = list(places(document))
        if not found:
            break
        container, key = source.PickValueInList(found)
        action = source.ConsumeIntInRange(0, 3)
        if action == 0:
            del container[key]
            continue
        if action == 1:
            choices = ODD_VALUES
        elif key == "op":
            choices = list(BUILT_IN)
        else:
            choices = [parent[at] for parent, at in found if at == key]
        container[key] = json.loads(json.dumps(source.PickValueInList(choices)))
    return document


def patched(data, source):
    data = bytearray(data)
    for _ in range(source.ConsumeIntInRange(0, 3) if data else 0):
        data[source.ConsumeIntInRange(0, len(data) - 1)] = source.ConsumeIntInRange(0, 255)
    return bytes(data)


def graph(source, folder):
    pool = CASES if source.ConsumeBool() else CASES[: len(flow_cases.CASES)]
    built, outputs, runs = source.PickValueInList(pool)
    (folder / "model.json").write_text(json.dumps(mutated(built.document(), source)))
    (folder / "weights.bin").write_bytes(patched(built.shard(), source))
    model = tf.load_graph_model(folder / "model.json", max_iterations=20)
    for compile in (True, False):
        with contextlib.suppress(tf.TfjsError):
            model.execute(runs[0], outputs, compile=compile)


def weights(source, folder):
    data, specs = tf.io.encode_weights({"a": [1, 2], "b": ["x", "yz"], "c": True})
    specs += [{**specs[0], "quantization": quantization} for quantization in QUANTIZATIONS]
    specs = mutated(specs, source)
    tf.io.decode_weights(patched(data, source) + source.ConsumeBytes(32), specs)


def files(source, folder):
    built = CASES[0][0]
    text = json.dumps(built.document()).encode()
    if source.ConsumeBool():
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as members:
            for name, data in [("m/model.json", text), ("m/weights.bin", built.shard())]:
                members.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
        text = archive.getvalue()
    (folder / "model").write_bytes(patched(text, source))
    (folder / "weights.bin").write_bytes(built.shard())
    tf.load_model(folder / "model")


TARGETS = {"graph": graph, "weights": weights, "files": files}


def main():
    target = TARGETS[sys.argv.pop(1)]
    # A mutated size may be legal and still take the reference minutes.
    limits.MAX_ELEMENTS = limits.MAX_OUTPUTS = 10_000
    for module in [module for name, module in sys.modules.items() if name.startswith("tfjs_ref")]:
        for name in {"MAX_ELEMENTS", "MAX_OUTPUTS"} & set(vars(module)):
            setattr(module, name, 10_000)
    with tempfile.TemporaryDirectory() as folder:

        def attempt(data):
            with contextlib.suppress(tf.TfjsError):
                target(atheris.FuzzedDataProvider(data), Path(folder))

        atheris.Setup(sys.argv, attempt)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
