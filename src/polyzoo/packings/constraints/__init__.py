"""Constraints of a puzzle other than covering each cell exactly once."""
