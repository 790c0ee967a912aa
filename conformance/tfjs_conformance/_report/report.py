from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from .plot import Plot


@dataclass
class Tally:
    agreed: int = 0
    excused: int = 0
    failed: int = 0

    @property
    def total(self) -> int:
        return self.agreed + self.excused + self.failed

    def __add__(self, other: Tally) -> Tally:
        return Tally(
            self.agreed + other.agreed, self.excused + other.excused, self.failed + other.failed
        )


@dataclass
class Finding:
    """One disagreement. `details` maps a heading, such as "Python", to plain text."""

    family: str
    op: str
    impl: str
    message: str
    details: dict[str, str] = field(default_factory=dict)


@dataclass
class Report:
    """A matrix of ops by implementations, with the findings behind its failures."""

    title: str
    impls: list[str]
    facts: dict[str, str] = field(default_factory=dict)
    rows: dict[tuple[str, str], dict[str, Tally]] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    excuses: Counter[str] = field(default_factory=Counter)
    plots: list[Plot] = field(default_factory=list)
    unit: str = "cases"
    """What is counted."""
    extra: dict[str, Any] = field(default_factory=dict)
    """More fields for the JSON form."""

    def count(
        self, family: str, op: str, impl: str, failed: bool, excuse: str | None = None
    ) -> None:
        row = self.rows.setdefault((family, op), {name: Tally() for name in self.impls})
        row[impl] += Tally(failed=1) if failed else Tally(excused=1) if excuse else Tally(agreed=1)
        if excuse:
            self.excuses[excuse] += 1

    def families(self) -> dict[str, dict[str, dict[str, Tally]]]:
        """Group the rows: by family, then op, then implementation."""
        grouped: dict[str, dict[str, dict[str, Tally]]] = {}
        for (family, op), row in self.rows.items():
            grouped.setdefault(family, {})[op] = row
        return grouped

    def total(self, impl: str, family: str | None = None) -> Tally:
        rows = (row for (home, _), row in self.rows.items() if family in (None, home))
        return sum((row[impl] for row in rows), Tally())
