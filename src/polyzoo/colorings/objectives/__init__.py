"""Objective functions that rank colorings."""
