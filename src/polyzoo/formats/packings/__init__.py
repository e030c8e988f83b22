"""File formats of regions, pieces and packings."""
