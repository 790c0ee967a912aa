"""Tensors, the engine that runs kernels on them, and the checks that every op shares."""
