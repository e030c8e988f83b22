"""Orderly generation (Read, Faradzev): lists one coloring from each equivalence class.

kernels/orderly.py          the algorithm: a depth-first search with a canonicity test
kernels/constraints.py      pruning by site sets, adjacency, color permutations and symmetry
kernels/lines.py            formats the output rows as text
enumeration.py              divides the search into resumable work units
constrained_enumeration.py  the same with constraints, one content at a time
recoloring.py               shares one search among contents, for very large groups
tasks.py                    the entry point, `create_enumeration_task`
"""
