"""Transfer matrix: counts packings without enumerating them."""
