"""The reference backend: tensors are Python bytes, and kernels are the specification."""

from __future__ import annotations

from collections.abc import Sequence

from .._core import dtypes
from .._core.backend import Backend, Kernel
from .._core.engine import Engine
from .._core.shapes import Layout
from .._core.spec import Spec
from .registry import reference_kernel


class ReferenceBackend(Backend):
    package = "tfjs_reference"

    def upload(self, data: memoryview, layout: Layout) -> bytes:
        return bytes(dtypes.decode(data, "bool") if layout.dtype == "bool" else data)

    def download(self, storage: bytes, layout: Layout) -> memoryview:
        return memoryview(storage)

    def kernel(self, tf: Engine, spec: Spec, inputs: Sequence[Layout]) -> Kernel:
        return reference_kernel(tf, spec)
