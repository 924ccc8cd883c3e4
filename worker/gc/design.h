/* worker/gc/design.h: which parts each collector is made of, and what HotSpot calls them; see docs/collectors.md. */
#ifndef CORDON_WORKER_GC_DESIGN_H
#define CORDON_WORKER_GC_DESIGN_H

#include "shared/options.h"

/* How the old space gets its free words back. The last two have a concurrent cycle. */
typedef enum __attribute__((packed)) { OLD_COMPACTED, OLD_FREE_LISTS, OLD_REGIONS } OldKind;

typedef enum { COLLECTION_YOUNG, COLLECTION_CONCURRENT, COLLECTION_FULL, COLLECTION_KIND_COUNT } CollectionKind;
typedef enum { PART_EDEN, PART_SURVIVOR, PART_OLD, PART_METADATA, PART_CODE, PART_COUNT } MemoryPart;

typedef struct {
    const char *name;
    OldKind old;
    bool copies_in_parallel;
    bool compacts_in_parallel;
    const char *young_name; /* In the log. */
    const char *old_name;
    const char *beans[COLLECTION_KIND_COUNT]; /* NULL for a kind that has none. */
    const char *pools[PART_OLD + 1];
} Design;

extern const Design designs[COLLECTOR_COUNT];

#endif
