"""Running the Rust kernels: wasmtime, its memory and its threads."""
