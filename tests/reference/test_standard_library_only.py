from pathlib import Path

import tfjs_reference


def test_every_module_imports_without_site_packages(run_python):
    script = """
        import importlib, pkgutil, tfjs_reference as tf
        for module in pkgutil.walk_packages(tf.__path__, "tfjs_reference."):
            importlib.import_module(module.name)
        print(tf.grad(lambda x: tf.pad(x @ x, [[1, 0], [0, 0]]).sum())(tf.tensor([[3]])).data())
    """
    folder = str(Path(tfjs_reference.__file__).parent.parent)
    assert run_python(script, "-S", PYTHONPATH=folder) == "[6.0]"
