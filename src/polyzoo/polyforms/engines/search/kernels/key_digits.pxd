# A *chunk* is a vector of sixteen bytes. The implementation is in key_digits.h.

cdef extern from "key_digits.h" nogil:
    enum:
        CHUNK_BYTES

    # Declared as an integer, so that Cython passes its operators through to C.
    ctypedef int Chunk

    Chunk load_chunk(const char* source)
    void store_chunk(char* target, Chunk chunk)
    # Map digit values to the characters 0-9 and a-v of a key. This uses arithmetic, because a
    # portable vector has no table lookup.
    Chunk encode_digits(Chunk digits)
    char encode_digit(int digit)
