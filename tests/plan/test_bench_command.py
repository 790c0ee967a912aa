import json

import numpy as np

import tfjs_wasm as tf
from tfjs_wasm._cli import main

MODEL = str(tf.example_model_path())


def test_it_accounts_for_every_layer_with_weights(capsys):
    assert main(["bench", MODEL, "--runs", "2", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    weighted = {layer.name for layer in tf.load_model(MODEL).layers if layer.weights}
    assert weighted <= {total["node"] for total in report["nodes"] if total["flops"]}
    assert sum(t["calls"] for t in report["nodes"]) == sum(t["calls"] for t in report["kernels"])


def test_it_prints_tables_for_a_given_input(tmp_path, capsys):
    np.save(tmp_path / "x.npy", np.zeros([7, 16, 16, 3]))
    assert main(["bench", MODEL, str(tmp_path / "x.npy"), "--runs", "1"]) == 0
    printed = capsys.readouterr().out
    assert printed.count("GFLOP/s") == 2
    assert "[7, 3]" in printed


def test_too_many_files_are_refused(capsys):
    assert main(["bench", MODEL, "a.npy", "b.npy"]) == 2
    assert "takes 1 inputs, got 2 files" in capsys.readouterr().err
