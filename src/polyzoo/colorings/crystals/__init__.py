"""Colorings of crystals and molecules as atomic structures."""
