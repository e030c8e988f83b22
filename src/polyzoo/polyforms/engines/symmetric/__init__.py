"""The engine `symmetric`, which generates only shapes with a nontrivial symmetry."""
