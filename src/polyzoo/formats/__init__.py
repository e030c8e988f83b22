"""File formats for shapes, colorings, packings and structures, and their shared table parser."""
