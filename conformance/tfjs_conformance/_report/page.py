"""The report as one page that loads nothing and runs no script."""

from __future__ import annotations

from collections.abc import Mapping
from html import escape
from pathlib import Path

from .plot import as_svg
from .report import Finding, Report, Tally

_MOST_OPEN_FINDINGS = 5
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def _cell(tally: Tally, finding: int | None = None) -> str:
    text = f"{tally.agreed:,} agree" + (f", {tally.excused:,} excused" if tally.excused else "")
    if not tally.failed:
        return f'<td class="good">{text}</td>'
    failed = f"{tally.failed:,} differ"
    link = failed if finding is None else f'<a href="#finding-{finding}">{failed}</a>'
    return f'<td class="bad">{text}, {link}</td>'


def _matrix(report: Report) -> str:
    """A family unfolds when its box is ticked, as those with a mismatch are at first."""
    first = {(f.family, f.op, f.impl): i for i, f in reversed(list(enumerate(report.findings)))}
    heads = "".join(f"<th>{escape(impl)}</th>" for impl in report.impls)
    parts = [f"<table><thead><tr><th>Tick a family to see its ops</th>{heads}</tr></thead>"]
    families = report.families()
    for family, ops in families.items():
        totals = [report.total(impl, family) for impl in report.impls]
        unfolded = len(families) == 1 or any(total.failed for total in totals)
        box = f'<input type="checkbox"{" checked" * unfolded}>'
        parts.append(f'<tbody><tr class="family"><th><label>{box} {escape(family)}</label></th>')
        parts += [*map(_cell, totals), "</tr>"]
        for op, row in ops.items():
            cells = "".join(
                _cell(row[impl], first.get((family, op, impl))) for impl in report.impls
            )
            parts.append(f'<tr><th scope="row">{escape(op)}</th>{cells}</tr>\n')
        parts.append("</tbody>")
    return "".join(parts) + "</table>"


def _finding(number: int, finding: Finding) -> str:
    summary = f"<b>{escape(finding.op)}</b> on {escape(finding.impl)}: {escape(finding.message)}"
    body = "".join(
        f"<h3>{escape(k)}</h3><pre>{escape(v)}</pre>" for k, v in finding.details.items()
    )
    opened = " open" * (number < _MOST_OPEN_FINDINGS)
    return f'<details id="finding-{number}"{opened}><summary>{summary}</summary>{body}</details>'


def _definitions(pairs: Mapping[str, object]) -> str:
    items = (f"<dt>{escape(name)}</dt><dd>{escape(str(text))}</dd>" for name, text in pairs.items())
    return f"<dl>{''.join(items)}</dl>"


def as_html(report: Report) -> str:
    total = sum(map(report.total, report.impls), Tally())
    if total.failed:
        verdict = f'<p class="bad">{total.failed:,} of {total.total:,} {report.unit} differ.</p>'
    else:
        verdict = f'<p class="good">No mismatch in {total.total:,} {report.unit}.</p>'
    parts = [
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"<title>{escape(report.title)}</title>",
        f"<style>{Path(__file__).with_suffix('.css').read_text(encoding='utf-8')}</style>",
        f"<h1>{escape(report.title)}</h1>{verdict}{_definitions(report.facts)}",
        *(f"<h2>{escape(plot.title)}</h2>{as_svg(plot)}" for plot in report.plots),
    ]
    sections = [f"<h2>Ops</h2>{_matrix(report)}"]
    if report.findings:
        findings = "\n".join(_finding(*pair) for pair in enumerate(report.findings))
        # A few findings are the news; many would bury the matrix.
        is_short = len(report.findings) <= _MOST_OPEN_FINDINGS
        sections.insert(0 if is_short else 1, f"<h2>Findings</h2>\n{findings}")
    parts += sections
    if report.excuses:
        parts += ["<h2>Excused</h2>", _definitions(dict(report.excuses.most_common()))]
    return "\n".join(parts) + "\n</html>\n"
