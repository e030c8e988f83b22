"""The algorithms for colorings: Burnside's lemma, a transfer matrix and orderly generation."""
