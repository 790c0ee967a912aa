"""A short, seeded run of each fuzzer."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1]


@pytest.mark.skipif(importlib.util.find_spec("atheris") is None, reason="needs atheris")
@pytest.mark.parametrize("target", ["models graph", "models weights", "models files", "cases"])
def test_bad_files_raise_only_tfjs_errors(tmp_path, target):
    options = ["-seed=1", "-runs=1000", "-len_control=0", "-max_len=64"]
    paths = [str(TESTS), *filter(None, [os.getenv("PYTHONPATH")])]
    done = subprocess.run(
        [sys.executable, "-m", *f"fuzz.fuzz_{target}".split(), *options],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(paths), "TMPDIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr[-3000:]
    assert "Done 1000 runs" in done.stderr
