"""The errors that both packages raise."""

from __future__ import annotations

import sys
from types import CodeType, FrameType

_PASS_THROUGH = ("tfjs_wasm", "contextlib")


def public_caller(within: CodeType | None = None) -> str | None:
    """Name the function through which the user's code entered the library.

    Ops are built from other ops and share their checks, so the code that finds a fault does not
    know what the user called. The stack does. Code that calls a function for the user passes
    itself as `within`, since that function may be an op.
    """
    name = None
    frame: FrameType | None = sys._getframe(2)
    while frame is not None and frame.f_code is not within:
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package == "tfjs_reference":
            if frame.f_code.co_name[0] not in "_<" and "<" not in frame.f_code.co_qualname:
                name = frame.f_code.co_name
        elif package not in _PASS_THROUGH:
            break
        frame = frame.f_back
    return name


class TfjsError(ValueError):
    """A refusal. `op` names the function that was called and `cause` says what was wrong."""

    def __init__(self, cause: str, op: str | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.op = public_caller() if op is None else op

    def __str__(self) -> str:
        return f"{self.op}: {self.cause}" if self.op else self.cause


class TfjsTypeError(TfjsError, TypeError):
    """An argument has the wrong type or dtype."""


class TfjsIndexError(TfjsError, IndexError):
    """An index is out of range."""


class TfjsMemoryError(TfjsError, MemoryError):
    """The work is past a size limit, or memory has run out."""


class TfjsFileNotFoundError(TfjsError, FileNotFoundError):
    """A file is missing."""


class TraceError(TfjsError):
    """A function did something that a compiled plan cannot repeat."""
