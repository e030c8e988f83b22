/* Encodes sixteen digits of a key at once. key_digits.pxd describes the interface. */
#pragma once
#include <stdint.h>

#define CHUNK_BYTES 16
typedef int8_t Chunk __attribute__((vector_size(CHUNK_BYTES), aligned(1), may_alias));

#define load_chunk(pointer) (*(const Chunk *)(pointer))
#define store_chunk(pointer, chunk) (*(Chunk *)(pointer) = (chunk))

static inline Chunk encode_digits(Chunk digits) {
    Chunk is_letter = digits > 9; /* all ones where true */
    return digits + '0' + (is_letter & ('a' - 10 - '0'));
}

static inline char encode_digit(int digit) { return encode_digits((Chunk){digit})[0]; }
