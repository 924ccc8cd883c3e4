/* worker/jit/bitset.h: sets of small numbers as arrays of words. */
#ifndef CORDON_WORKER_JIT_BITSET_H
#define CORDON_WORKER_JIT_BITSET_H

#include "shared/base.h"

static inline size_t bitset_words(size_t size)
{
    return (size + 63) / 64;
}

static inline bool bitset_has(const uint64_t *set, size_t member)
{
    return set[member / 64] >> (member % 64) & 1;
}

static inline void bitset_add(uint64_t *set, size_t member)
{
    set[member / 64] |= (uint64_t)1 << (member % 64);
}

static inline void bitset_remove(uint64_t *set, size_t member)
{
    set[member / 64] &= ~((uint64_t)1 << (member % 64));
}

/* Returns whether `set` grew. */
static inline bool bitset_include(uint64_t *set, const uint64_t *other, size_t words)
{
    uint64_t added = 0;
    for (size_t i = 0; i < words; i++) {
        added |= other[i] & ~set[i];
        set[i] |= other[i];
    }
    return added;
}

/* The first member from `from` on, or SIZE_MAX. */
static inline size_t bitset_next(const uint64_t *set, size_t words, size_t from)
{
    for (size_t word = from / 64; word < words; word++) {
        uint64_t bits = word == from / 64 ? set[word] >> (from % 64) << (from % 64) : set[word];
        if (bits)
            return word * 64 + (size_t)__builtin_ctzll(bits);
    }
    return SIZE_MAX;
}

#define FOR_EACH_MEMBER(variable, set, words)                                  \
    for (size_t variable = bitset_next(set, words, 0); (variable) != SIZE_MAX; \
         (variable) = bitset_next(set, words, (variable) + 1))

#endif
