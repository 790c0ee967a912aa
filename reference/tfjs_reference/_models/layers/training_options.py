"""Carrying initializers, regularizers and constraints over to a saved model.

They play no part in inference, but tfjs refuses a model that names one it does not know.
"""

from __future__ import annotations

from typing import Any

_KINDS = ("_initializer", "_regularizer", "_constraint")
_KNOWN_TO_TFJS = (
    *("Zeros", "Ones", "Constant", "RandomUniform", "RandomNormal", "TruncatedNormal", "Identity"),
    *("VarianceScaling", "GlorotUniform", "GlorotNormal", "HeNormal", "HeUniform", "Orthogonal"),
    *("LeCunNormal", "LeCunUniform", "L1L2", "MaxNorm", "UnitNorm", "NonNeg", "MinMaxNorm"),
)
# Only the first layer of a model says what its input is, and that layer is written apart.
_ABOUT_THE_INPUT = ("batch_input_shape", "batch_shape", "input_shape", "batch_size", "dtype")


def portable_config(config: dict[str, Any]) -> dict[str, Any]:
    """A layer's config without what would stop tfjs from loading it."""
    return {
        key: _portable(key, value) if key.endswith(_KINDS) else value
        for key, value in config.items()
        if key not in _ABOUT_THE_INPUT
    }


def unknown_to_tfjs(config: dict[str, Any]) -> list[str]:
    """The training options in a layer's config that tfjs refuses to load."""
    return [
        f"{key} {value.get('class_name')}"
        for key, value in config.items()
        if key.endswith(_KINDS) and isinstance(value, dict) and not _is_known(key, value)
    ]


def _is_known(key: str, value: dict[str, Any]) -> bool:
    return key != "activity_regularizer" and value.get("class_name") in _KNOWN_TO_TFJS


def _portable(key: str, value: Any) -> Any:
    if not isinstance(value, dict) or not isinstance(value.get("config"), dict):
        return None
    class_name, config = value.get("class_name"), value["config"]
    if class_name in ("L1", "L2"):
        class_name, config = "L1L2", {"l1": 0, "l2": 0} | config
    if config.get("distribution") == "untruncated_normal":
        config = config | {"distribution": "normal"}
    portable = {"class_name": class_name, "config": config}
    return portable if _is_known(key, portable) else None
