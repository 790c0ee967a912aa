"""The specification: what each kernel computes, in plain loops, by family.

A kernel takes its spec and its inputs, and gives the output's values in row-major order. It
computes in doubles, as JavaScript does; storing rounds the result to the output's dtype.
"""
