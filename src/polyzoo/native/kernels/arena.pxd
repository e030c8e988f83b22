cdef class Arena:
    cdef void** blocks

    cdef void* allocate(self, size_t count, size_t size) except NULL nogil
    cdef int* allocate_int_array(self, values) except NULL
