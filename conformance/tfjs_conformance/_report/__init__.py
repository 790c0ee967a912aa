"""What a run found, and the forms in which it is shown."""

from .files import as_json, as_junit
from .findings import case_finding
from .page import as_html
from .plot import Plot, Point
from .report import Finding, Report, Tally
from .terminal import Terminal

__all__ = [
    "Finding",
    "Plot",
    "Point",
    "Report",
    "Tally",
    "Terminal",
    "as_html",
    "as_json",
    "as_junit",
    "case_finding",
]
