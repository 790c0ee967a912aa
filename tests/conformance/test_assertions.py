import math
import re
import subprocess
import sys

import numpy as np
import pytest

from tfjs_conformance import EXACT, ConformanceError, Tolerance, assert_close, corpus_params


def test_the_message_locates_the_worst_element(tf):
    message = "differs in 2 of 4 elements; the worst, at [1, 0], is 3.0, expected 5.0"
    with pytest.raises(AssertionError, match=re.escape(message)):
        assert_close(tf.tensor([[1, 2], [3, 4]]), [[1, 2.1], [5, 4]])


@pytest.mark.parametrize(
    ("actual", "expected", "tolerance", "close"),
    [
        ([1000.1], [1000], None, True),
        ([1000.2], [1000], None, False),
        ([9e-6], [0], None, True),
        ([2e-5], [0], None, False),
        ([9e-3, 1e3, 1e3], [0, 1e3, 1e3], None, True),
        ([9e-3, 1, 1e3], [0, 1, 1e3], None, False),
        ([math.nan, math.inf], [math.nan, math.inf], EXACT, True),
        ([math.nan], [1], None, False),
        ([1], [math.nan], None, False),
        ([3e38], [math.inf], None, False),
        ([-math.inf], [math.inf], None, False),
        ([-0.0], [0.0], None, True),
        ([-0.0], [0.0], EXACT, False),
        ([1.5], [1], Tolerance(relative=0.5), True),
    ],
)
def test_tolerances_are_as_documented(actual, expected, tolerance, close):
    pair = np.array(actual, np.float32), np.array(expected, np.float64)
    if close:
        assert_close(*pair, tolerance)
    else:
        with pytest.raises(AssertionError, match="differs in 1 of"):
            assert_close(*pair, tolerance)


def test_shapes_dtypes_and_integers_must_be_equal(tf):
    integers = tf.tensor([2**30], dtype="int32")
    assert_close(integers, [2**30])
    for expected, message in [
        ([2**30 + 1], "differs in 1"),
        ([[2**30]], r"expected int32\[1, 1\]"),
        ([0.5], r"expected float32\[1\]"),
        (tf.tensor([2**30]), r"expected float32\[1\]"),
    ]:
        with pytest.raises(AssertionError, match=message):
            assert_close(integers, expected)


def test_lists_of_results_are_compared_part_by_part(tf):
    rows = tf.unstack([[1, 2], [3, 4]])
    assert_close(rows, [[1, 2], [3, 4]])
    with pytest.raises(AssertionError, match=re.escape("result[1] differs")):
        assert_close(rows, [[1, 2], [3, 5]])
    with pytest.raises(AssertionError, match="a list of 2, expected a list of 1"):
        assert_close(rows, rows[:1])


def test_complex_parts_and_strings_count(tf):
    assert_close(tf.complex([1], [2]), [1 + 2j])
    assert_close(tf.tensor(["é"]), ["é"])
    for actual, expected in (tf.complex([1], [2]), [1 - 2j]), (tf.tensor(["a"]), ["b"]):
        with pytest.raises(AssertionError, match="differs in 1 of 1"):
            assert_close(actual, expected)


def test_expected_failures_mark_ids_ops_and_patterns(tmp_path):
    listed = tmp_path / "failures.txt"
    listed.write_bytes(b"\xef\xbb\xbfabs-2  # why\r\n# a comment\r\n\r\nneg\r\nsin?\r\n")
    params = corpus_params(["abs", "neg", "sin", "sinh"], ["unary"], listed)
    marks = {param.id: param.marks[0].kwargs for param in params if param.marks}
    assert {name for name in marks if name.startswith(("abs", "sin-"))} == {"abs-2"}
    assert (marks["abs-2"]["reason"], marks["abs-2"]["strict"]) == ("why", True)
    assert not marks["neg-1"]["strict"]
    assert "sinh-1" in marks


def test_the_corpus_runs_as_a_users_test_suite(faulty_module, tmp_path):
    faulty_module("neg = ref.abs")
    (tmp_path / "failures.txt").write_text("neg\n")
    (tmp_path / "test_port.py").write_text(
        "import faulty, pytest\n"
        "from tfjs_conformance import assert_case, corpus_params\n"
        "CASES = corpus_params(['neg', 'abs'], ['unary'], 'failures.txt')\n"
        "@pytest.mark.parametrize('case', CASES)\n"
        "def test_port(case):\n"
        "    assert_case(faulty, case)\n"
    )
    command = [sys.executable, "-m", "pytest", "-q", "test_port.py"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert re.search(r"\d+ passed, \d+ xfailed", done.stdout)


def test_records_meet_lists_and_dicts(tf):
    moments = tf.moments([1, 3])
    assert_close(moments, [2, 1])
    assert_close(moments, {"variance": 1, "mean": 2})
    assert_close(moments, moments)
    with pytest.raises(AssertionError, match=r"result\.variance differs"):
        assert_close(moments, {"mean": 2, "variance": 2})


def test_anything_that_numpy_reads_is_an_array(tf):
    class Foreign:
        def __array__(self, dtype=None, copy=None):
            return np.array([1.0, 2.0])

    assert_close(Foreign(), tf.tensor([1, 2]))
    assert_close(tf.tensor(["a"]), tf.tensor(["a"]).numpy())


@pytest.mark.parametrize("expected", [[[1], [2, 3]], ["a"], [None], None, [2**40], [1j], [np.nan]])
@pytest.mark.parametrize("dtype", ["float32", "int32", "bool", "string"])
def test_junk_is_a_mismatch(tf, dtype, expected):
    with pytest.raises(AssertionError):
        assert_close(tf.fill([1], "b" if dtype == "string" else 1, dtype), expected)


def test_a_tolerance_that_would_pass_everything_is_refused():
    with pytest.raises(ConformanceError, match="not negative"):
        Tolerance(-1)
    with pytest.raises(ConformanceError, match="give a Tolerance"):
        assert_close([1], [1], 0.1)


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"neg\ngahter-3\n", "line 2: no op matches 'gahter'; try gather"), (b"\xff\xfen\0", "UTF-8")],
)
def test_a_mistake_among_the_expected_failures_is_named(tmp_path, content, message):
    (tmp_path / "failures.txt").write_bytes(content)
    with pytest.raises(ConformanceError, match=message):
        corpus_params("neg", "unary", tmp_path / "failures.txt")
