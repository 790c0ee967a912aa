"""Sizes past which input is refused before any work starts. docs/limits.md explains them."""

MAX_RANK = 32
# 2 GiB of float32 less one element, the largest slice that Rust can address in wasm32.
MAX_ELEMENTS = 2**29 - 1
MAX_DIMENSION = 2**31 - 1
# How many tensors one op, such as unstack, may return.
MAX_OUTPUTS = 2**20
