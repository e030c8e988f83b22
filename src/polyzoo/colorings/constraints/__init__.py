"""Constraints that exclude colorings from a family, and the parsing of their arguments.

The orderly generator enforces them in engines/orderly/kernels/constraints.py.
"""
