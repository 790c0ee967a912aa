"""Compiling a function into one wasm call: trace, simplify, fuse, lower, and place buffers."""
