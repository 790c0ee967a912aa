"""Options that several subcommands share."""

from __future__ import annotations

import argparse
import math
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from .._sides import TFJS_VERSION, Side, open_side
from .._sides.program import DEFAULT_TIMEOUT

if TYPE_CHECKING:
    from .._report import Report

Subparsers: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
SIDES = "a Python module, tfjs-cpu, tfjs-wasm, or exec:COMMAND"


def seconds(text: str) -> float:
    value = float(text)
    if not 0 < value < math.inf:
        raise argparse.ArgumentTypeError(f"must be above zero and finite, got {text}")
    return min(value, 1e6)  # The longest wait that every platform's locks can take.


def add_selection_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--op",
        action="append",
        default=[],
        metavar="NAME",
        help="only this op; * and ? match; may be repeated",
    )
    parser.add_argument(
        "--family",
        action="append",
        default=[],
        metavar="NAME",
        help="only this family of ops; may be repeated",
    )


def add_side_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--tfjs-version",
        default=TFJS_VERSION,
        metavar="VERSION",
        help="the release that tfjs-cpu and tfjs-wasm run (default: %(default)s)",
    )
    parser.add_argument(
        "--timeout",
        type=seconds,
        default=DEFAULT_TIMEOUT,
        metavar="SECONDS",
        help="how long a side may take over one request (default: %(default)g)",
    )


def side_from(name: str, options: argparse.Namespace) -> Side:
    return open_side(name, options.tfjs_version, options.timeout)


def report_path(text: str) -> Path:
    path = Path(text)
    if path.is_dir() or not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a file in a folder that exists")
    return path


def add_report_options(parser: argparse.ArgumentParser) -> None:
    formats = {"json": "JSON", "junit": "JUnit XML", "html": "one self-contained page"}
    for flag, what in formats.items():
        parser.add_argument(
            f"--{flag}", type=report_path, metavar="FILE", help=f"write the report as {what}"
        )


def write_reports(report: Report, options: argparse.Namespace) -> None:
    from .._report import as_html, as_json, as_junit

    for path, render in (options.json, as_json), (options.junit, as_junit), (options.html, as_html):
        if path:
            path.write_text(render(report), encoding="utf-8", errors="backslashreplace")


def add_save_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--save",
        type=Path,
        default=Path("findings"),
        metavar="FOLDER",
        help="where case files go (default: %(default)s)",
    )


def add_pair_options(parser: argparse.ArgumentParser, also_against: str = "") -> None:
    parser.add_argument(
        "--impl", default="tfjs_wasm", metavar="SIDE", help=f"{SIDES} (default: %(default)s)"
    )
    parser.add_argument(
        "--against",
        default="tfjs-cpu",
        metavar="SIDE",
        help=f"the side that is taken to be right{also_against} (default: %(default)s)",
    )
