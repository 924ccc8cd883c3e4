/* worker/gc/regions.h: G1's division of the old space.
 *
 * An object belongs to the region that it starts in. A humongous one, or one that a compaction placed, may reach into
 * the next; so a region's own words begin at `first`. No gap crosses a border. The own words of a free region are one
 * gap, and count in the old space's `unused`. The last region ends at the top of the space. */
#ifndef CORDON_WORKER_GC_REGIONS_H
#define CORDON_WORKER_GC_REGIONS_H

#include "worker/gc/spaces.h"
#include "worker/gc/team.h"

typedef struct {
    Ref first;
    Ref humongous; /* The last such object that starts here, or null. It is never evacuated. */
    Ref scan_end;  /* In a pause: cards are scanned up to here, and objects are copied only to beyond it. */
    uint32_t live; /* Of its own words, at the last marking. UINT32_MAX if it was not counted. */
    /* Its remembered set, while it is a candidate. */
    uint32_t last_chunk;
    uint32_t card_count;
    uint32_t last_card;
    SpinLock lock;
    bool is_free;
    bool is_released;  /* It is free, and the kernel has its pages. */
    bool is_humongous; /* Mostly part of such an object. */
} Region;

typedef enum __attribute__((packed)) { ROLE_NONE, ROLE_CANDIDATE, ROLE_CONDEMNED } RegionRole;

typedef struct {
    Region *all;
    RegionRole *roles; /* Apart, since the copier looks one up for each reference. */
    uint32_t *order;   /* Room for an index of each. */
    uint32_t count;
    uint32_t lowest_free; /* No region below it is free. */
    unsigned shift;       /* Of its words. */
} Regions;

MODULE_STATE(Regions, regions, STATE_REGIONS);

static inline size_t region_words(void)
{
    return (size_t)1 << regions->shift;
}

static inline size_t regions_humongous_words(void)
{
    return region_words() / 2;
}

/* At least `count` outside the old space. */
static inline size_t region_index(Ref word)
{
    return (Ref)(word - OLD_SPACE->start) >> regions->shift;
}

static inline Extent region_extent(size_t index)
{
    size_t start = OLD_SPACE->start + (index << regions->shift);
    return (Extent){(Ref)start, (Ref)MIN(start + region_words(), OLD_SPACE->top)};
}

static ALWAYS_INLINE RegionRole region_role(Ref word)
{
    size_t index = region_index(word);
    return index < regions->count ? regions->roles[index] : ROLE_NONE;
}

/* `size` is the option's, or zero. Charges its tables. */
void regions_initialize(size_t size, size_t max_heap);
/* Describes an old space that has no gaps. */
void regions_reset(void);

/* The own words of the lowest free region that has `least`, or of a new one; or an empty extent. */
Extent regions_take(size_t least, bool may_map);
/* Words for a humongous object from adjacent free regions, or null. */
Ref regions_take_run(size_t words);
/* Zeroed words from the top, which is mapped. */
Ref regions_take_top(size_t words);

/* After marking: counts the region's live words, and frees it if it has none. */
void regions_count_live(size_t index);
/* For the sweep: the dead words of `dead`, which lies within one region. */
void regions_scrub(Extent dead);

/* Before cards are scanned: sets each `scan_end`. */
void regions_begin_pause(Extent current);
Extent region_scanned_extent(size_t index);
/* Frees a condemned region whose objects have all been copied. */
void regions_free_evacuated(size_t index);

/* See old_trim. */
void regions_trim(size_t kept);

typedef struct {
    size_t old;
    size_t humongous;
} RegionCensus;

RegionCensus regions_census(void);

#endif
