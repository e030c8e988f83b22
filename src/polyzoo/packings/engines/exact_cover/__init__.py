"""Exact cover search: finds one packing of each class by backtracking."""
