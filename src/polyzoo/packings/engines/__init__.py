"""The algorithms that count packings, each in a package with its kernel."""
