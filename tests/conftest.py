import importlib
import shutil

import pytest

TOOLS = {"node": ("node", "npm"), "rust": ("cargo",)}


@pytest.fixture(params=["tfjs_reference", "tfjs_wasm"])
def tf(request):
    return importlib.import_module(request.param)


def pytest_runtest_setup(item):
    for marker, programs in TOOLS.items():
        if item.get_closest_marker(marker) and not all(map(shutil.which, programs)):
            pytest.skip(f"needs {' and '.join(programs)} on PATH")
