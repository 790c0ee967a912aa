"""Forks, Ctrl-C and exits that come in the middle of other work."""

import os

import pytest

from layers_support import recorded_inputs, write_recorded
from models.graphs.builder import Graph, wave

posix = pytest.mark.skipif(not hasattr(os, "fork"), reason="uses fork or signals")


@posix
def test_fork_while_another_thread_runs_ops_and_a_stateful_model(run_python, tmp_path):
    script = f"""
        import os, signal, threading, time, tfjs_wasm as tf
        model = tf.load_model({str(write_recorded("lstm stateful", tmp_path))!r})
        x, square = tf.ones({recorded_inputs("lstm stateful")[0].shape}), tf.ones([200, 200])
        works = [lambda: model.predict(x, compile=False), lambda: square @ square]

        def repeat(work):
            while True:
                work()

        for work in works:
            work()
            threading.Thread(target=repeat, args=[work], daemon=True).start()
        for _ in range(6):
            time.sleep(0.01)
            if not (child := os.fork()):
                signal.alarm(20)
                os._exit(0 if [work() for work in works][1].max().item() == 200 else 1)
            assert os.waitpid(child, 0)[1] == 0
    """
    run_python(script, TFJS_WASM_THREADS="2")


@posix
def test_ctrl_c_while_a_model_loads_compiles_or_loops(run_python, tmp_path):
    g = Graph()

    def body(i, x):
        return [g.Add(i, 1.0), g.Tanh(g.Add(g.MatMul(x, wave(20, 20)), 1.0))]

    g.Add(*g.frame_loop("loop", [0.0, g.input("x")], lambda i, x: g.Less(i, 20.0), body))
    script = f"""
        import random, signal, time, numpy as np, tfjs_wasm as tf
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        draw = random.Random(0)
        shapes = {{{str(g.save(tmp_path))!r}: [1, 20], tf.example_model_path(): [1, 16, 16, 3]}}
        for path, shape in shapes.items():
            x = tf.ones(shape)
            wanted = tf.load_model(path).predict(x)
            start = time.perf_counter()
            model = tf.load_model(path)
            model.predict(x)
            duration = time.perf_counter() - start
            for _ in range(40):
                try:
                    signal.setitimer(signal.ITIMER_REAL, draw.uniform(1e-4, duration))
                    model = tf.load_model(path)
                    model.predict(x)
                    signal.setitimer(signal.ITIMER_REAL, 0)
                except KeyboardInterrupt:
                    pass
                assert np.allclose(model.predict(x), wanted, atol=1e-4)
                assert (x + 1).max().item() == 2
    """
    run_python(script)


def test_exit_while_threads_compute_and_arrays_are_held(run_python):
    script = """
        import atexit, threading, time
        held = []
        atexit.register(lambda: print(held[0].sum()))
        import numpy as np, tfjs_wasm as tf
        held.append(np.asarray(tf.ones([100_000])))

        def work():
            while True:
                tf.zeros([100_000]), tf.ones([300, 300]) @ tf.ones([300, 300])

        for _ in range(3):
            threading.Thread(target=work, daemon=True).start()
        time.sleep(0.2)
    """
    assert run_python(script, TFJS_WASM_THREADS="3") == "100000.0"
