"""Look for cases on which two sides disagree, and shrink them."""

from __future__ import annotations

import contextlib
import itertools
import random
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

from hypothesis.errors import Flaky

from ._case import Case
from ._encoding import encode_case, to_line
from ._explore import explore
from ._judge import Verdict, judge
from ._shrink import shrink_tensors
from ._sides import Side
from ._values import TensorData, map_tensors, tensors_in

# Hypothesis starts each run with its simplest cases, so the runs grow after a first quick look.
_FIRST_ROUND, _LARGEST_ROUND = 20, 320
_SHRINK_SECONDS = 2.0
# Waiting out the whole timeout on each try would leave a hang unshrunk.
_SHRINK_TIMEOUT = 0.5

Signature: TypeAlias = tuple[str, bool, frozenset[str]]


class _OutOfTime(BaseException):
    """Hypothesis would take an Exception for a failure, and shrink it."""


class _Disagreement(Exception):
    pass


def _signature(case: Case, verdict: Verdict) -> Signature | None:
    """What tells one fault from another: the kind of mismatch and the kind of input."""
    if verdict.mismatch is None:
        return None
    tensors = list(tensors_in(case.program))
    traits = {t.dtype for t in tensors if t.dtype in ("string", "complex64", "bool")}
    traits |= {"empty" for t in tensors if t.size == 0}
    if "unsupported" in verdict.mismatch.kind:
        return verdict.mismatch.kind, False, frozenset()
    return verdict.mismatch.kind, bool(case.malformed), frozenset(traits)


def _bools_as_floats(tensor: TensorData) -> TensorData:
    return TensorData(tensor.array) if tensor.dtype == "bool" else tensor


class _Hunt:
    """One run of Hypothesis on one op, which ends with at most one shrunk finding."""

    def __init__(self, fuzzer: Fuzzer, op: str, deadline: float) -> None:
        self._fuzzer, self._op, self._deadline = fuzzer, op, deadline
        self._target: Signature | None = None
        self._verdicts: dict[bytes, Verdict] = {}
        self._first: tuple[Case, Verdict] | None = None
        self.finding: tuple[Case, Verdict] | None = None

    def _is_new_kind(self, case: Case, signature: Signature) -> bool:
        """A known fault is not new for showing on bools as well as on floats."""
        known = self._fuzzer.known[self._op]
        if signature in known or len(known) >= self._fuzzer.most_findings:
            return False
        kind, malformed, traits = signature
        if (kind, malformed, traits - {"bool"}) not in known:
            return True
        on_floats = replace(case, program=map_tensors(case.program, _bools_as_floats))
        verdict = judge(on_floats, self._fuzzer.impl, self._fuzzer.against)
        return _signature(on_floats, verdict) not in known

    def _fails(self, case: Case) -> bool:
        if time.monotonic() > self._deadline:
            raise _OutOfTime
        # Hypothesis often reaches one case by several ways.
        key = to_line(encode_case(case))
        is_new = key not in self._verdicts
        if is_new:
            self._verdicts[key] = judge(case, self._fuzzer.impl, self._fuzzer.against)
        verdict = self._verdicts[key]
        signature = _signature(case, verdict)
        if self._target is None:
            if is_new:
                self._fuzzer.on_verdict(case, verdict)
            if signature is None or not self._is_new_kind(case, signature):
                return False
            self._fuzzer.known[self._op].add(signature)
            self._target, self._first = signature, (case, verdict)
            self._start_shrinking()
        if signature == self._target:
            self.finding = case, verdict
        return signature == self._target

    def _start_shrinking(self) -> None:
        assert self._target
        # Each try that still traps, hangs or dies costs a restart.
        restarts = "failure" in self._target[0]
        self._deadline = time.monotonic() + _SHRINK_SECONDS * (3 if restarts else 1)
        for side in self._fuzzer.impl, self._fuzzer.against:
            side.timeout = min(side.timeout, _SHRINK_TIMEOUT)

    def _visit(self, case: Case) -> None:
        if self._fails(case):
            raise _Disagreement

    def run(self, seed: object, count: int) -> None:
        impl, against = self._fuzzer.impl, self._fuzzer.against
        timeouts = impl.timeout, against.timeout
        try:
            # A side that reads memory which it never wrote is flaky, and its finding still stands.
            with contextlib.suppress(_OutOfTime, _Disagreement, Flaky):
                explore(self._op, seed, count, self._visit)
            if self.finding:
                self._start_shrinking()
                with contextlib.suppress(_OutOfTime):
                    shrink_tensors(self.finding[0], self._fails)
        finally:
            impl.timeout, against.timeout = timeouts
        if self.finding and self._target and "failure" in self._target[0]:
            # The shrunk case may only have been slow.
            case = self.finding[0]
            verdict = judge(case, impl, against)
            same = _signature(case, verdict) == self._target
            self.finding = (case, verdict) if same else self._first


class Fuzzer:
    def __init__(
        self,
        impl: Side,
        against: Side,
        on_verdict: Callable[[Case, Verdict], None] = lambda case, verdict: None,
        most_findings: int = 8,
    ) -> None:
        self.impl, self.against = impl, against
        self.on_verdict, self.most_findings = on_verdict, most_findings
        self.known: defaultdict[str, set[Signature]] = defaultdict(set)

    def findings(
        self, ops: Sequence[str], seed: int, seconds: float
    ) -> Iterator[tuple[Case, Verdict]]:
        """Give the ops turns until the time is up, and yield each new kind of disagreement."""
        deadline = time.monotonic() + seconds
        # So that short runs with different seeds reach different ops.
        ops = random.Random(seed).sample(ops, len(ops))
        for turn in itertools.count():
            ops = [op for op in ops if len(self.known[op]) < self.most_findings]
            if not ops:
                return
            for op in ops:
                if time.monotonic() > deadline:
                    return
                hunt = _Hunt(self, op, deadline)
                hunt.run((seed, turn), min(_FIRST_ROUND << turn, _LARGEST_ROUND))
                if hunt.finding:
                    yield hunt.finding
