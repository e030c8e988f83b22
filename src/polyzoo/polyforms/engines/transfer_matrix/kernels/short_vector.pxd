cdef extern from "short_vector.h" nogil:
    ctypedef short short_t
    # Declared as an integer, so that Cython passes its operators through to C.
    ctypedef int ShortVector
    const int SHORT_LANES

    ShortVector* load_shorts(short_t* pointer)
    ShortVector broadcast_short(int value)
    ShortVector min_shorts(ShortVector a, ShortVector b)
    ShortVector max_shorts(ShortVector a, ShortVector b)
    ShortVector test_short_bits(ShortVector a, int bit)
    ShortVector select_shorts(ShortVector mask, ShortVector a, ShortVector b)
