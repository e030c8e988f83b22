"""Lets the parts of a count share a transfer matrix through a directory."""
