"""Renders the reference pages that docs/generate.py writes."""
