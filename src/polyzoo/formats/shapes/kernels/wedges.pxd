from polyzoo.lattices.kernels.patch cimport Node

cdef struct Edge:
    Node* cell
    int side  # counted clockwise
