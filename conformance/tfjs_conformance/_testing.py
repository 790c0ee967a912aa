"""Assertions and parameters for users' own tests."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import numpy as np

from ._case import Case, Tolerance
from ._compare import compare
from ._corpus import load_corpus
from ._errors import ConformanceError
from ._judge import Verdict, judge, replay
from ._reproduce import as_python
from ._sides import ModuleSide
from ._sides.module import to_value
from ._values import TensorData, Value

_DTYPES_OF_KINDS = {"f": "float32", "i": "int32", "u": "int32", "b": "bool", "c": "complex64"}


def _comparable(value: Any, other: Any) -> Value:
    """Copy `value` into the case format. Plain numbers take the dtype of what they meet."""
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {str(key): _comparable(part, None) for key, part in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        tensor = TensorData(value, dtype=_DTYPES_OF_KINDS.get(value.dtype.kind, "string"))
        if tensor.dtype == "int32" and not np.array_equal(tensor.array, value):
            raise ConformanceError("an array holds integers that do not fit int32")
        return tensor
    if isinstance(value, list | tuple | int | float | complex | str | bytes) and hasattr(
        other, "dtype"
    ):
        dtype = _comparable(other, None).dtype
        tensor = TensorData(value, dtype=dtype)
        # A cast must not make 1.5 equal to an int32 1.
        lossy = dtype in ("int32", "bool") and not np.array_equal(tensor.array, value)
        return TensorData(value) if lossy else tensor
    if isinstance(value, list | tuple):
        others = other if isinstance(other, list | tuple) and len(other) == len(value) else None
        return [_comparable(part, others and others[i]) for i, part in enumerate(value)]
    return to_value(value)


def assert_close(actual: Any, expected: Any, tolerance: Tolerance | None = None) -> None:
    """Assert that two tensors, arrays or nested lists, or lists or records of them, agree.

    Shapes and dtypes must be equal, and floats within the tolerance. The message of a failure
    says how many elements differ, and where the worst one is.
    """
    __tracebackhide__ = True
    pair = _comparable(actual, expected), _comparable(expected, actual)
    if mismatch := compare(*pair, tolerance or Tolerance()):
        raise AssertionError(mismatch.message)


def _assert_verdict(verdict: Verdict, case: Case, side: ModuleSide) -> None:
    __tracebackhide__ = True
    if verdict.mismatch:
        raise AssertionError(f"{case.op}: {verdict.mismatch.message}\n{as_python(case, side.name)}")


def assert_case(module: Any, case: Case) -> None:
    """Assert that a module gives the recorded outcome of a case."""
    __tracebackhide__ = True
    if case.expected is None:
        raise ConformanceError(f"this {case.op} case has no expected outcome")
    side = ModuleSide(module)
    _assert_verdict(replay(case, case.expected, side), case, side)


def assert_agree(module: Any, against: Any, case: Case) -> None:
    """Assert that two modules give the same result for a case, or that both refuse it."""
    __tracebackhide__ = True
    side = ModuleSide(module)
    _assert_verdict(judge(case, side, ModuleSide(against)), case, side)


def _expected_failures(path: str | os.PathLike[str]) -> dict[str, str]:
    lines = Path(path).read_text(encoding="utf-8-sig").splitlines()
    parts = (line.partition("#") for line in lines)
    return {name.strip(): reason.strip() for name, _, reason in parts if name.strip()}


def corpus_params(
    ops: Iterable[str] = (),
    families: Iterable[str] = (),
    expected_failures: str | os.PathLike[str] | None = None,
) -> list[Any]:
    """Give the bundled corpus as pytest parameters, with ids such as `gather-3`.

    Each line of the file `expected_failures` is an id, an op or a pattern, and may end in
    `# a reason`. A case that is listed by its id fails the run if it passes.
    """
    import pytest

    listed = _expected_failures(expected_failures) if expected_failures else {}
    patterns = [name for name in listed if re.search(r"[*?]", name)]
    numbers: Counter[str] = Counter()
    params = []
    for _, case in load_corpus((), ops, families):
        numbers[case.op] += 1
        case_id = f"{case.op}-{numbers[case.op]}"
        names = [
            case_id,
            case.op,
            *(p for p in patterns if fnmatchcase(case.op, p) or fnmatchcase(case_id, p)),
        ]
        marks = [
            pytest.mark.xfail(reason=listed[name], raises=AssertionError, strict=name == case_id)
            for name in names
            if name in listed
        ]
        params.append(pytest.param(case, id=case_id, marks=marks[:1]))
    return params
