import os
import textwrap

import pytest

from tfjs_conformance._sides import open_side


@pytest.fixture(scope="session")
def tfjs_cpu():
    with open_side("tfjs-cpu") as side:
        yield side


@pytest.fixture
def faulty_module(tmp_path, monkeypatch):
    """Write a module that is the reference but for some code, and give its name."""

    def write(code):
        head = "import tfjs_reference as ref\nfrom tfjs_reference import *\n"
        (tmp_path / "faulty.py").write_text(head + textwrap.dedent(code))
        return "faulty"

    paths = [str(tmp_path), *filter(None, [os.environ.get("PYTHONPATH")])]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(paths))
    monkeypatch.chdir(tmp_path)
    return write
