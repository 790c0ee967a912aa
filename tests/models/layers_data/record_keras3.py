"""Build small models in Keras 3, lay them out as tfjs's converter does, and record their answers.

It needs `keras==3.15.1`, `jax` and `h5py`, and rewrites keras3.jsonl.gz beside this file. Each
model is recorded twice, since the weights are named differently by way of .h5 and of .keras.
"""

import base64
import gzip
import io
import json
import os
import tempfile
import zipfile
from pathlib import Path

os.environ["KERAS_BACKEND"] = "jax"

import h5py
import keras
import numpy as np
from keras import layers as kl

RANDOM = np.random.default_rng(1)
TOKENS = np.array([[3, 1, 0, 2, 0], [0, 4, 4, 1, 2]], "int32")
FIRST = {"data_format": "channels_first"}


def draw(shape, low=-1, high=1):
    return (np.round(RANDOM.uniform(low, high, shape) * 64) / 64).astype("float32")


def row(shape, *layers):
    return keras.Sequential([keras.Input(shape), *layers])


def masked(*layers):
    embedding = kl.Embedding(5, 3, mask_zero=True)
    return keras.Sequential([keras.Input((5,), dtype="int32"), embedding, *layers])


def graph(shapes, connect, dtype="float32"):
    inputs = [keras.Input(shape, dtype=dtype) for shape in shapes]
    return keras.Model(inputs if len(inputs) > 1 else inputs[0], connect(*inputs))


def shared_and_nested(a, b):
    head = row((3,), kl.Dense(3, name="dense"), kl.BatchNormalization())
    body = graph([(3,)], kl.Dense(3, activation="gelu", name="inner"))
    return [kl.Add()([head(head(a)), body(b)]), kl.Dense(1, name="dense")(body(a))]


def encoder_and_decoder(source, target):
    _, *state = kl.LSTM(2, return_state=True)(source)
    return kl.LSTM(2, return_sequences=True)(target, initial_state=state)


def merged_masks(merge):
    def connect(a, b):
        parts = [kl.Embedding(5, 3, mask_zero=True)(x) for x in (a, b)]
        return kl.GRU(2)(merge(parts))

    return graph([(5,), (5,)], connect, "int32")


def stacked_cells(x):
    output, first, second = kl.RNN([kl.LSTMCell(2), kl.GRUCell(3)], return_state=True)(x)
    return keras.tree.flatten([output, first, second])


# tfjs computes these just as Keras does, once the JSON is rewritten.
PORTABLE = {
    "convolutional": lambda: row(
        (6, 6, 2),
        kl.Rescaling(0.5, 1),
        kl.Conv2D(3, 2, activation="silu", kernel_regularizer="l2"),
        kl.BatchNormalization(),
        kl.LeakyReLU(0.1),
        kl.DepthwiseConv2D(2, padding="same"),
        kl.PReLU(shared_axes=[1, 2]),
        kl.SeparableConv2D(2, 2),
        kl.Conv2DTranspose(2, 2, strides=2),
        kl.UpSampling2D(),
        kl.MaxPooling2D(4),
        kl.Flatten(),
        kl.Dropout(0.5),
        kl.Dense(4, activity_regularizer="l1"),
        kl.Dense(2, activation="softmax"),
    ),
    "recurrent": lambda: masked(
        kl.Bidirectional(kl.LSTM(2, return_sequences=True)),
        kl.Dense(3),
        kl.Bidirectional(kl.GRU(2, reset_after=False)),
    ),
    "time distributed": lambda: row((2, 3), kl.TimeDistributed(kl.Dense(2)), kl.SimpleRNN(2)),
    "conv lstm": lambda: row((2, 3, 3, 1), kl.ConvLSTM2D(2, 2)),
    "shared and nested": lambda: graph([(3,), (3,)], shared_and_nested),
    "encoder and decoder": lambda: graph([(4, 3), (3, 2)], encoder_and_decoder),
    "scalar ops": lambda: graph([(3,)], lambda x: kl.Dense(2)(2 - (x / 4 - 1) * 3 + 0.5)),
    "concatenate": lambda: graph([(2, 3), (1, 3)], lambda *xs: kl.Concatenate(-2)(list(xs))),
}
BEYOND_TFJS = {
    "gru": lambda: masked(kl.GRU(2, return_sequences=True)),
    "zeroes at masked steps": lambda: masked(kl.Bidirectional(kl.LSTM(2, return_sequences=True))),
    "masked average": lambda: masked(kl.GlobalAveragePooling1D()),
    "mask ends": lambda: masked(kl.Dense(2), kl.Conv1D(2, 2), kl.LSTM(2)),
    "masks added": lambda: merged_masks(kl.Add()),
    "masks multiplied": lambda: merged_masks(kl.Multiply()),
    "masks maximum": lambda: merged_masks(kl.Maximum()),
    "masks concatenated": lambda: merged_masks(kl.Concatenate()),
    "stacked cells": lambda: graph([(4, 3)], stacked_cells),
    "own backward layer": lambda: row(
        (3, 2), kl.Bidirectional(kl.LSTM(2), backward_layer=kl.SimpleRNN(2, go_backwards=True))
    ),
    "activations": lambda: row(
        (6,),
        *map(kl.Activation, ["log_sigmoid", "leaky_relu", "hard_swish", "exponential"]),
        kl.Dense(6, activation=kl.LeakyReLU(0.4)),
        kl.ELU(0.5),
        kl.ReLU(0.9, 0.2, 0.1),
    ),
    "hard sigmoid": lambda: row((6,), kl.Activation("hard_sigmoid")),
    "causal and grouped": lambda: row(
        (6, 4), kl.Conv1D(2, 2, padding="causal", dilation_rate=2, groups=2)
    ),
    "dilated depthwise": lambda: row((5, 5, 2), kl.DepthwiseConv2D(2, dilation_rate=2)),
    "channels first": lambda: row(
        (2, 5, 5),
        kl.SeparableConv2D(3, 3, **FIRST),
        kl.BatchNormalization(axis=1),
        kl.Reshape((3, 9)),
        kl.Conv1D(2, 2, **FIRST),
        kl.MaxPooling1D(**FIRST),
        kl.GlobalMaxPooling1D(keepdims=True, **FIRST),
    ),
    "3d windows with gaps": lambda: row(
        (4, 4, 4, 1),
        kl.Conv3D(2, (1, 3, 1), strides=2, padding="same"),
        kl.Conv3DTranspose(1, (3, 1, 1), strides=2, padding="same"),
        kl.AveragePooling3D((1, 2, 1), 2, "same"),
    ),
    "softmax on rows": lambda: row((3, 2), kl.Softmax(1)),
    "pictures": lambda: row(
        (4, 6, 1),
        kl.UpSampling2D(interpolation="bilinear"),
        kl.CenterCrop(5, 8),
        kl.Resizing(6, 6, crop_to_aspect_ratio=True),
        kl.CenterCrop(7, 4),
    ),
    "subtract": lambda: graph([(3,), (3,)], lambda *xs: kl.Subtract()(list(xs))),
}


def by_way_of_h5(model, folder):
    model.save(folder / "model.h5")
    with h5py.File(folder / "model.h5") as file:
        groups = file["model_weights"].values()
        pairs = [
            (name, group[name][()]) for group in groups for name in group.attrs["weight_names"]
        ]
        return json.loads(file.attrs["model_config"]), dict(pairs)


def by_way_of_keras(model, folder):
    model.save(folder / "model.keras")
    weights = {}

    def visit(name, item):
        if isinstance(item, h5py.Dataset):
            weights[name] = item[()]

    with zipfile.ZipFile(folder / "model.keras") as archive:
        h5py.File(io.BytesIO(archive.read("model.weights.h5"))).visititems(visit)
        return json.loads(archive.read("config.json")), weights


def plain(array):
    array = np.asarray(array)
    values = [float(f"{value:.8g}") for value in array.ravel()]
    return {"shape": array.shape, "dtype": str(array.dtype), "values": values}


def record(name, build):
    keras.backend.clear_session()
    model = build()
    for weight in model.weights:
        weight.assign(draw(weight.shape, 0.5 if "variance" in weight.name else -1))
    inputs = [
        np.roll(TOKENS, 2 * index, 1) if x.dtype == "int32" else draw((2, *x.shape[1:]))
        for index, x in enumerate(model.inputs)
    ]
    outputs = keras.tree.flatten(model(inputs if len(inputs) > 1 else inputs[0]))
    for export in (by_way_of_h5, by_way_of_keras):
        with tempfile.TemporaryDirectory() as folder:
            config, weights = export(model, Path(folder))
        entries = [{"name": k, "shape": v.shape, "dtype": "float32"} for k, v in weights.items()]
        yield {
            "name": f"keras3 {name} {export.__name__.replace('_', ' ')}",
            "portable": name in PORTABLE,
            "json": {
                "modelTopology": {"keras_version": keras.__version__, "model_config": config},
                "weightsManifest": [{"paths": ["weights.bin"], "weights": entries}],
            },
            "weights": base64.b64encode(b"".join(v.tobytes() for v in weights.values())).decode(),
            "inputs": [plain(x) for x in inputs],
            "calls": [[plain(y) for y in outputs]],
        }


if __name__ == "__main__":
    cases = [case for item in (PORTABLE | BEYOND_TFJS).items() for case in record(*item)]
    text = "".join(json.dumps(case) + "\n" for case in cases)
    Path(__file__).with_name("keras3.jsonl.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
