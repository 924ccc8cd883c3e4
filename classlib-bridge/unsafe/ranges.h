/* classlib-bridge/unsafe/ranges.h: an ordered set of disjoint address ranges. Nothing here collects or throws. */
#ifndef CORDON_CLASSLIB_BRIDGE_UNSAFE_RANGES_H
#define CORDON_CLASSLIB_BRIDGE_UNSAFE_RANGES_H

#include "shared/base.h"

typedef struct Range {
    uintptr_t start;
    uintptr_t end;
    struct Range *children[2];
} Range;

/* All zeros is an empty set. */
typedef struct {
    Range *root;
} RangeSet;

/* Some range that overlaps [start, end), or NULL. It is valid until that range is removed. */
const Range *ranges_find(RangeSet *set, uintptr_t start, uintptr_t end);
/* Adds a range that is not empty, merged with those that it overlaps but not with those that it only touches. */
void ranges_add(RangeSet *set, uintptr_t start, uintptr_t end);
/* Removes, whole, every range that overlaps [start, end), and returns whether there was one. */
bool ranges_remove(RangeSet *set, uintptr_t start, uintptr_t end);

#endif
