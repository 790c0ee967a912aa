"""Reading a layer's JSON: checked options, and notes on where tfjs and Keras part.

A file that tfjs or Keras 2 wrote means what tfjs makes of it, quirks included. tfjs cannot load a
file that Keras 3 wrote, so that one means what Keras 3 makes of it.
"""

from __future__ import annotations

import re
import reprlib
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from ..._core import limits
from ..._core.errors import TfjsError

if TYPE_CHECKING:
    from .base import Layer

Shape = tuple[int | None, ...]

_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_LARGEST_INTEGER = 2**31 - 1


class Note(NamedTuple):
    """Something in a layer that tfjs does not compute as Keras does.

    The `effect` is one of these:
    - "refused": tfjs fails on it.
    - "spelling": tfjs fails on the way it is written, which saving the model again puts right.
    - "differs": tfjs would give other numbers than these packages.
    - "quirk": these packages follow tfjs, and so depart from Keras.
    """

    layer: str
    effect: Literal["refused", "spelling", "differs", "quirk"]
    text: str


@dataclass
class Reading:
    """What all the layers of one file share while it is read."""

    # The `keras_version` of the file: a number if Keras wrote it.
    version: str
    make_layer: Callable[[Options], Layer]
    # The shapes of the stored weights, by name.
    shapes: Mapping[str, Sequence[int]]
    notes: dict[Note, None] = field(default_factory=dict)
    # Maps each unknown class or activation to the layers that use it, to report all at once.
    unknown: dict[str, list[str]] = field(default_factory=dict)
    depth: int = 0

    @property
    def by_keras(self) -> bool:
        return self.version[:1].isdigit()

    @property
    def keras3(self) -> bool:
        return self.version.startswith("3.")

    @property
    def sequences_keep_masks(self) -> bool:
        """In Keras 3.16, recurrent and time-distributed layers use a mask but do not pass it on."""
        return not self.version.startswith("3.16.")


def snake_case(text: str) -> str:
    return _WORD_START.sub("_", text).lower()


def unwrap(value: Any) -> Any:
    """Replace the wrappers that Keras puts around tuples and NumPy values by their contents."""
    if isinstance(value, list):
        return [unwrap(item) for item in value]
    if not isinstance(value, dict):
        return value
    if value.get("class_name") in ("__tuple__", "__numpy__", "__tensor__", "TensorShape"):
        config = value.get("config")
        return unwrap(config.get("value") if isinstance(config, dict) else value.get("items"))
    if value.get("type") == "ndarray":
        return value.get("value")
    return {key: unwrap(item) for key, item in value.items()}


def as_object(value: Any, what: str) -> dict[str, Any]:
    """A JSON object with its keys in snake_case; tfjs reads either spelling."""
    if not isinstance(value, dict):
        raise TfjsError(f"{what} must be an object, got {reprlib.repr(value)}")
    return {snake_case(key): item for key, item in value.items()}


def is_integer(value: Any, least: int = -_LARGEST_INTEGER) -> bool:
    return type(value) in (int, float) and least <= value <= _LARGEST_INTEGER and value % 1 == 0


def is_number(value: Any) -> bool:
    return type(value) is float or (type(value) is int and abs(value) <= sys.float_info.max)


@contextmanager
def blaming(layer_name: str) -> Iterator[None]:
    """Put a layer's name in front of any refusal from the block."""
    try:
        yield
    except TfjsError as error:
        raise type(error)(f"layer {layer_name!r}: {error.cause}") from None


class Options:
    """The `config` of one layer. A missing option and a null one both take the default."""

    def __init__(self, entry: Any, reading: Reading, fallback_name: str | None = None) -> None:
        self.entry = as_object(entry, "a layer")
        self.reading = reading
        self.keras3 = reading.keras3
        class_name, config = self.entry.get("class_name"), self.entry.get("config")
        if not isinstance(class_name, str):
            raise TfjsError(f"a layer has no class_name: {reprlib.repr(entry)}")
        self.class_name = class_name
        # Before Keras 2.2.3, the config of a Sequential model was the list of its layers.
        config = {"layers": config} if isinstance(config, list) else config
        self.values = as_object(config, f"the config of a {class_name} layer")
        name = self.values.get("name") or self.entry.get("name") or fallback_name
        self.name = snake_case(class_name) if name is None else name
        if not isinstance(self.name, str):
            raise TfjsError(f"a layer's name must be text, got {reprlib.repr(name)}")

    def layer(self, entry: Any, fallback_name: str | None = None) -> Layer:
        """Make a layer that is nested in this one."""
        reading = self.reading
        if reading.depth == limits.MAX_LAYER_DEPTH:
            raise TfjsError(f"layers are nested deeper than the limit of {reading.depth}")
        options = Options(entry, reading, fallback_name)
        reading.depth += 1
        try:
            with blaming(options.name):
                return reading.make_layer(options)
        finally:
            reading.depth -= 1

    def get(self, key: str, default: Any = None) -> Any:
        value = self.values.get(key)
        return default if value is None else value

    def wrong(self, key: str, expected: str) -> TfjsError:
        return TfjsError(f"{key} must be {expected}, got {reprlib.repr(self.get(key))}")

    def flag(self, key: str, default: bool = False) -> bool:
        value = self.get(key, default)
        if value not in (True, False):
            raise self.wrong(key, "true or false")
        return bool(value)

    def number(self, key: str, default: float | None = None) -> float:
        value = self.get(key, default)
        if not is_number(value):
            raise self.wrong(key, "a number")
        return float(value)

    def count(self, key: str, default: int | None = None) -> int:
        value = self.get(key, default)
        if not is_integer(value, 1):
            raise self.wrong(key, "a positive integer")
        return int(value)

    def counts(self, key: str, rank: int, default: Any = None) -> list[int]:
        """One positive integer for each of `rank` axes; a lone number serves for all."""
        value = self.get(key, default)
        values = value if isinstance(value, list) else [value] * rank
        if len(values) != rank or not all(is_integer(item, 1) for item in values):
            raise self.wrong(key, f"a positive integer or a list of {rank}")
        return [int(item) for item in values]

    def integers(self, key: str, default: Any = None) -> list[int]:
        value = self.get(key, default)
        values = value if isinstance(value, list) else [value]
        if not all(map(is_integer, values)):
            raise self.wrong(key, "an integer or a list of integers")
        return [int(item) for item in values]

    def shape(self, key: str) -> Shape:
        """A list of sizes, with None for each that is null or negative."""
        value = self.get(key)
        if not isinstance(value, list) or not all(n is None or is_integer(n) for n in value):
            raise self.wrong(key, "a list of sizes")
        return tuple(None if n is None or n < 0 else int(n) for n in value)

    def items(self, key: str) -> list[Any]:
        value = self.get(key)
        if not isinstance(value, list) or not value:
            raise self.wrong(key, "a list that is not empty")
        return value

    def choice(self, key: str, choices: Sequence[str]) -> str:
        """One of `choices`, of which the first is the default."""
        value = self.get(key, choices[0])
        if not isinstance(value, str) or snake_case(value) not in choices:
            raise self.wrong(key, "one of " + ", ".join(choices))
        return snake_case(value)

    def channels_first(self) -> bool:
        return self.choice("data_format", ("channels_last", "channels_first")) == "channels_first"

    def unsupported(self, what: str) -> None:
        """Note something that cannot be computed here. Loading fails once all are known."""
        self.reading.unknown.setdefault(what, []).append(self.name)

    def tfjs_refuses(self, what: str) -> None:
        """Note something that tfjs fails on, and that is computed here as Keras does."""
        self.reading.notes[Note(self.name, "refused", f"tfjs does not support {what}")] = None

    def tfjs_misreads(self, what: str) -> None:
        """Note something that tfjs could compute, were it written another way."""
        self.reading.notes[Note(self.name, "spelling", f"tfjs does not know {what}")] = None

    def follows_tfjs(self, quirk: str) -> bool:
        """Note a quirk of tfjs that this layer runs into, and say whether to reproduce it."""
        effect: Literal["differs", "quirk"] = "differs" if self.keras3 else "quirk"
        self.reading.notes[Note(self.name, effect, f"tfjs {quirk}")] = None
        return not self.keras3

    def honours(self, key: str, is_set: object) -> bool:
        """Whether an option that tfjs ignores is set and takes effect."""
        return bool(is_set) and not self.follows_tfjs(f"ignores {key}={self.get(key)!r}")

    def require_unset(self, key: str, is_set: object) -> None:
        """Refuse an option that tfjs ignores, where it would take effect."""
        if self.honours(key, is_set):
            self.unsupported(f"{self.class_name} with {key}={reprlib.repr(self.get(key))}")
