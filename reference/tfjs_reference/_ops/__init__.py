"""The public ops, by family: validation and shapes, written once for both packages.

Each takes the package's engine as its first parameter. `tools/generate.py` exports the names in
each module's `__all__`.
"""
