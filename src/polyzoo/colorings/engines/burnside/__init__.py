"""Counts colorings by Burnside's lemma, without listing them."""
