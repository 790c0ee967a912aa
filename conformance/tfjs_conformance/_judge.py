"""Decide whether two sides agree on a case, and whether a documented difference excuses them."""

from __future__ import annotations

from dataclasses import dataclass

from ._case import Case, Outcome
from ._compare import Mismatch, compare, describe
from ._sides import Side

_VERBS = {
    "refusal": "refuses",
    "malformed": "returns a malformed tensor",
    "unsupported": "lacks the op",
    "failure": "fails",
}


@dataclass(frozen=True)
class Verdict:
    """The sides agree unless there is a mismatch or an excuse."""

    actual: Outcome
    expected: Outcome | None
    mismatch: Mismatch | None = None
    excuse: str | None = None


def _tell(name: str, outcome: Outcome) -> str:
    if outcome.status == "result":
        return f"{name} returns {describe(outcome.value)}"
    return f"{name} {_VERBS[outcome.status]} ({outcome.value})"


def _mismatch(case: Case, actual: Outcome, expected: Outcome, names: list[str]) -> Mismatch | None:
    statuses = {actual.status, expected.status}
    if statuses == {"result"}:
        return compare(actual.value, expected.value, None if case.random else case.tolerance)
    # Where tfjs hands back a malformed tensor, the right thing is to refuse.
    if statuses <= {"refusal", "malformed"}:
        return None
    return Mismatch(
        f"{actual.status} against {expected.status}",
        f"{_tell(names[0], actual)}; {_tell(names[1], expected)}",
    )


def _excuse(case: Case, sides: list[tuple[bool, Outcome]]) -> str | None:
    """`sides` says of each outcome whether real tfjs gave it."""
    ports = [outcome.status for is_tfjs, outcome in sides if not is_tfjs]
    if not ports:
        return case.malformed
    if len(ports) == 2 or ports[0] not in ("result", "refusal"):
        return None
    return case.difference or (case.malformed if ports == ["refusal"] else None)


def _verdict(
    case: Case, impl: Side, actual: Outcome, against: str, is_tfjs: bool, expected: Outcome
) -> Verdict:
    mismatch = _mismatch(case, actual, expected, [impl.name, against])
    if mismatch and (excuse := _excuse(case, [(impl.is_tfjs, actual), (is_tfjs, expected)])):
        return Verdict(actual, expected, excuse=excuse)
    return Verdict(actual, expected, mismatch)


def judge(case: Case, impl: Side, against: Side) -> Verdict:
    """Run a case on two sides."""
    actual = impl.run(case)
    if case.malformed and actual.status == "refusal" and against.is_tfjs:
        # Nothing that tfjs might say would change the verdict, and junk can make it hang.
        return Verdict(actual, None)
    return _verdict(case, impl, actual, against.name, against.is_tfjs, against.run(case))


def replay(case: Case, expected: Outcome, impl: Side) -> Verdict:
    """Run a case on one side, against a recorded outcome."""
    return _verdict(case, impl, impl.run(case), "the recording", True, expected)
