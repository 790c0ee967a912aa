"""The one command behind float matrix products and dense convolutions."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from math import prod

from .._runtime.code import Argument, Buffer, Code
from .elementwise import Finish
from .regions import Region, region_words
from .strided import transposed

PLAIN = Finish()

PANEL_WIDTH = 16
# The height of every tile divides this.
ROW_MULTIPLE = 4
# How much of the right side a task reads, in values: it stays in the second-level cache.
TASK_WEIGHTS = 1 << 16
# The multiplications in a task of a good size, and in the smallest that is worth a thread.
TASK_WORK = 1 << 20
LEAST_WORK = 1 << 16
PASS_DEPTH = 384
ROWS_DEPTH = 16
DIRECT = 4


class Form(IntEnum):
    """How the kernel reads the right side."""

    # Packed, in strips of up to PANEL_WIDTH columns.
    PANELS = 0
    # As it is, which saves packing a matrix that is read only a few times.
    ROWS = 1
    # Transposed, for dot products.
    COLUMNS = 2


def finish_arguments(finish: Finish) -> list[Argument]:
    """What `Finish::read` reads."""
    return [finish.bias, float(finish.low), float(finish.high), *finish.chain.arguments()]


def round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


def pack(code: Code, b: Buffer, flipped: bool = False) -> Buffer:
    """Panels of b [matrices, taps, depth, columns], whose last two axes may be `flipped`."""
    matrices, taps, *sizes = b.shape
    depth, columns = sizes[::-1] if flipped else sizes
    shape = matrices, taps * depth, round_up(columns, 4)
    return code.derive("pack", shape, b, taps, depth, columns, flipped)


def _form(b: Buffer, flipped: bool, columns: int, rows: int, run: int) -> Form:
    if columns <= 4 and run >= 4 * columns:
        return Form.COLUMNS
    if b.constant:
        return Form.PANELS
    if flipped:
        return Form.COLUMNS if rows <= 16 and b.shape[1] == 1 and run >= 16 else Form.PANELS
    cached = prod(b.shape[1:]) <= 4096
    fits = columns > PANEL_WIDTH or columns % 4 == 0
    return Form.ROWS if fits and (cached or rows <= DIRECT) else Form.PANELS


def _task_size(matrices: int, rows: int, depth: int, panels: int, width: int) -> tuple[int, int]:
    """The rows and the panels of a task. There are enough tasks for several threads to share."""
    panel_work = max(depth, 16) * max(width, 4)
    work = min(TASK_WORK, max(LEAST_WORK, matrices * rows * panels * panel_work // 16))
    # With few rows, reading the weights takes longer than multiplying them.
    tall = min(max(rows, 4), 48)
    wide = max(1, min(TASK_WEIGHTS, max(work // tall, 1 << 13)) // panel_work)
    wide = -(-panels // -(-panels // wide))
    tall = max(tall if wide < panels else 1, work // (wide * panel_work))
    return round_up(-(-rows // max(1, rows // tall)), ROW_MULTIPLE), wide


def multiply(
    code: Code,
    out: Buffer,
    a: Buffer,
    b: Buffer,
    regions: Sequence[Region],
    finish: Finish = PLAIN,
    *,
    flipped: bool = False,
    a_count: int = 1,
) -> None:
    """Multiply the rows that `regions` find in each of `a_count` parts of `a` by a matrix of `b`.

    `b` is [matrices, taps, depth, columns], or if `flipped` [matrices, taps, columns, depth].
    """
    b_count, taps = b.shape[:2]
    columns, depth = b.shape[2 if flipped else 3], taps * b.shape[3 if flipped else 2]
    matrices, rows = max(a_count, b_count), sum(region.row_count for region in regions)
    _, run = max(regions, key=lambda region: region.row_count).runs()
    form = _form(b, flipped, columns, rows * matrices // b_count, run)
    pass_depth = PASS_DEPTH
    if form is Form.PANELS:
        b = pack(code, b, flipped)
    elif form is Form.ROWS and depth * columns > 4096:
        pass_depth = ROWS_DEPTH
    elif form is Form.COLUMNS:
        pass_depth = 2048
        if columns > 1 and not (flipped and taps == 1):
            b = transposed(code, b, [0, 2, 1, 3] if flipped else [0, 3, 1, 2])
    width = 4 if form is Form.COLUMNS else PANEL_WIDTH
    task = _task_size(matrices, rows, depth, -(-columns // width), min(width, columns))
    terms = sum(region.terms for region in regions)
    code.call(
        "product",
        *(out, a, b, form, a_count, b_count, depth, columns, *task, pass_depth),
        region_words(regions),
        *finish_arguments(finish),
        flops=2 * matrices * terms * columns,
    )
