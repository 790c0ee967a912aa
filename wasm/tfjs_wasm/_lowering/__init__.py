"""How each spec becomes commands for the Rust kernels, by family."""
