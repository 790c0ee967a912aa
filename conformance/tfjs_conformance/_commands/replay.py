"""Replay recorded cases: the bundled corpus, or your own files."""

from __future__ import annotations

import argparse
from pathlib import Path

from .._corpus import load_corpus
from .._errors import ConformanceError
from .._judge import replay
from . import _options


def add_parser(subparsers: _options.Subparsers) -> None:
    parser = subparsers.add_parser("replay", help=__doc__, description=__doc__)
    parser.add_argument(
        "files", nargs="*", type=Path, metavar="FILE", help="case files, or folders of them"
    )
    parser.add_argument(
        "--impl",
        action="append",
        metavar="SIDE",
        help=f"{_options.SIDES}; may be repeated (default: tfjs_reference and tfjs_wasm)",
    )
    parser.add_argument(
        "--show",
        type=int,
        default=10,
        metavar="N",
        help="how many mismatches to print (default: %(default)s)",
    )
    _options.add_selection_options(parser)
    _options.add_side_options(parser)
    _options.add_report_options(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from .._report import Report, Terminal, case_finding

    corpus = load_corpus(options.files, options.op, options.family)
    if not corpus:
        raise ConformanceError("there are no cases to replay")
    for family, case in corpus:
        if case.expected is None:
            raise ConformanceError(
                f"a {case.op} case in {family} has no expected outcome; `record` adds it"
            )
    names = list(dict.fromkeys(options.impl or ["tfjs_reference", "tfjs_wasm"]))
    source = ", ".join(map(str, options.files)) or "the bundled corpus"
    report, terminal = Report(f"Replay of {source}", names), Terminal()
    for name in names:
        with (
            _options.side_from(name, options) as side,
            terminal.progress(name, len(corpus)) as advance,
        ):
            for done, (family, case) in enumerate(corpus, 1):
                assert case.expected
                verdict = replay(case, case.expected, side)
                report.count(family, case.op, name, bool(verdict.mismatch), verdict.excuse)
                if verdict.mismatch:
                    report.findings.append(case_finding(family, case, verdict, name))
                advance(done)
    for finding in report.findings[: max(0, options.show)]:
        terminal.finding(finding)
    terminal.summary(report)
    _options.write_reports(report, options)
    return 1 if report.findings else 0
