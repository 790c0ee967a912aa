"""Options that several commands share, `tfjs-conformance model` among them."""

from __future__ import annotations

import argparse


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be at least 1, got {text}")
    return int(text)


def add_input_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("pictures and made-up inputs")
    group.add_argument(
        "--range",
        nargs=2,
        type=float,
        metavar=("LOW", "HIGH"),
        help="the values of black and white (default: 0 1, or 0 255 for an int32 input)",
    )
    group.add_argument(
        "--size",
        nargs=2,
        type=positive,
        metavar=("HEIGHT", "WIDTH"),
        help="the size of pictures, where the model leaves it open",
    )
    group.add_argument(
        "--nearest", action="store_true", help="resize by nearest neighbour, not bilinearly"
    )
