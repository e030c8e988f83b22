"""Solvers for three programming-contest problems. See docs/guide/judges.md."""
