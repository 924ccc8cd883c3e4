/* worker/gc/spaces.h: where objects live, and the tables beside them. For the collector's own files.
 *
 * From low addresses to high: the null guard; the objects of the image, which never move; the old space; one survivor
 * space, eden, and the other survivor space. So a reference is young if it is at least `young_start`, and eden with
 * either survivor space is one range. Each space is mapped from its start to its end, and all but the image's are
 * charged to the ledger so far.
 *
 * Between collections:
 * - Every reference in every object, dead or alive, is null or the start of an object. The exception is what lies
 *   unmarked in `unswept`: that is dead, may have lost its class, and must not be looked at.
 * - Objects and gaps lie end to end from `first` to `top`. A gap has a header with no class, whose mark word is its
 *   length. A zero word is a gap too.
 * - An old object, or one of the image, that refers to a young one has a dirty card, and a global that does is
 *   remembered.
 * - No header has MARK_COLLECTOR, and outside a concurrent cycle the mark bitmap is clear. */
#ifndef CORDON_WORKER_GC_SPACES_H
#define CORDON_WORKER_GC_SPACES_H

#include "worker/gc/design.h"
#include "worker/gc/object.h"

#include <string.h>

/* One card, one word of the mark bitmap and one entry of each other table cover a block. */
enum { WORD_SHIFT = 3, BLOCK_SHIFT = CARD_SHIFT - WORD_SHIFT, BLOCK_WORDS = 1 << BLOCK_SHIFT };

/* Spaces grow and shrink by multiples of the first, and by the second once they are large. */
#define SPACE_STEP (64 * KIB)
#define HUGE_PAGE_BYTES (2 * MIB)

typedef struct {
    Ref start;
    Ref end;
} Extent;

typedef struct {
    Ref start;
    Ref first; /* Above `start` only under -XX:CollectEvery, which avoids reusing addresses. */
    Ref top;
    Ref end;
    Ref limit;     /* As far as `end` may go. */
    Ref dirty_end; /* The words above both this and `top` are still zero. */
    Ref unused;    /* Words in gaps that can be allocated from. */
} Space;

/* In address order. */
typedef enum { SPACE_IMAGE, SPACE_OLD, SPACE_LOW_SURVIVOR, SPACE_EDEN, SPACE_HIGH_SURVIVOR, SPACE_COUNT } SpaceIndex;

typedef struct {
    Space all[SPACE_COUNT];
    Ref young_start;
    bool high_survives; /* Which survivor space holds objects. */
    bool poison;        /* Overwrite what objects leave behind, so that a stale reference faults. */
    bool is_changing;   /* So the ledger must not reclaim from them. */
    bool has_husks;     /* Between a promotion failure and its full collection. */
    CollectorKind collector;
    OldKind old_kind;

    /* See old.h and cycle.h. */
    bool cycle_is_running;
    bool allocates_marked;
    Extent current;
    Extent unswept;
    Ref scanned_top;        /* In a young collection: the old space's top before it. */
    size_t old_allocated;   /* Words, ever. */
    uint8_t *changed_cards; /* While CMS marks: the cards that were dirty, and those of what was promoted. */

    Ref *starts; /* For each old block, the object or gap that covers its first word. */
    /* The next three are zero, and not resident, unless a full collection or a concurrent cycle has a use for them. */
    uint64_t *marks;
    uint8_t *spare; /* In turn for compaction, changed cards or shaded objects, and remembered sets. */
    uint64_t *mark_stack;
    size_t spare_size;
    size_t mark_stack_length;
    uint64_t *checked; /* The heap checker's bitmap. */
    uintptr_t tables_end;
} Spaces;

MODULE_STATE(Spaces, spaces, STATE_SPACES);

#define IMAGE_SPACE (&spaces->all[SPACE_IMAGE])
#define OLD_SPACE (&spaces->all[SPACE_OLD])
#define EDEN_SPACE (&spaces->all[SPACE_EDEN])
#define CARDS ((uint8_t *)CARDS_BASE)

static inline bool has_regions(void)
{
    return spaces->old_kind == OLD_REGIONS;
}

static inline bool has_free_lists(void)
{
    return spaces->old_kind == OLD_FREE_LISTS;
}

/* Either of those. */
static inline bool has_cycles(void)
{
    return spaces->old_kind != OLD_COMPACTED;
}

static inline Space *survivor_space(void)
{
    return &spaces->all[spaces->high_survives ? SPACE_HIGH_SURVIVOR : SPACE_LOW_SURVIVOR];
}

static inline Space *spare_survivor_space(void)
{
    return &spaces->all[spaces->high_survives ? SPACE_LOW_SURVIVOR : SPACE_HIGH_SURVIVOR];
}

static inline bool is_young(Ref object)
{
    return object >= spaces->young_start;
}

/* Of the old space or the image. */
static inline bool is_old(Ref object)
{
    return object - 1 < spaces->young_start - 1;
}

static inline Ref extent_words(Extent extent)
{
    return extent.end - extent.start;
}

static inline Ref word_of(const void *address)
{
    return (Ref)(((uintptr_t)address - HEAP_BASE) >> WORD_SHIFT);
}

/* These are for words that another core may be writing. */
static ALWAYS_INLINE Ref slot_read(const Ref *slot)
{
    return __atomic_load_n(slot, __ATOMIC_RELAXED);
}

static ALWAYS_INLINE uint64_t header_bits(ObjectHeader header)
{
    return (uint64_t)header.class << 32 | header.mark;
}

static ALWAYS_INLINE ObjectHeader header_read(Ref object)
{
    uint64_t bits = __atomic_load_n((const uint64_t *)object_address(object), __ATOMIC_ACQUIRE);
    return (ObjectHeader){.mark = (uint32_t)bits, .class = (ClassId)(bits >> 32)};
}

static ALWAYS_INLINE void header_write(Ref object, ObjectHeader header)
{
    __atomic_store_n((uint64_t *)object_address(object), header_bits(header), __ATOMIC_RELEASE);
}

static ALWAYS_INLINE bool header_exchange(Ref object, ObjectHeader expected, ObjectHeader header)
{
    return __sync_bool_compare_and_swap((uint64_t *)object_address(object), header_bits(expected), header_bits(header));
}

static inline size_t words_to_bytes(size_t words)
{
    return words << WORD_SHIFT;
}

static inline size_t space_used(const Space *space)
{
    return words_to_bytes(space->top - space->first - space->unused);
}

static inline size_t space_size(const Space *space)
{
    return words_to_bytes(space->end - space->start);
}

static inline size_t space_max_size(const Space *space)
{
    return words_to_bytes(space->limit - space->start);
}

/* The image has the part of `starts` that lies below the old space. */
static inline size_t starts_size_below(size_t word)
{
    return align_up(word, HUGE_PAGE_BYTES >> WORD_SHIFT) / BLOCK_WORDS * sizeof(Ref);
}

/* Lays out empty spaces above the image that can grow to the given sizes, and maps and charges their tables. */
void spaces_initialize(CollectorKind collector, size_t old_max, size_t eden_max, size_t survivor_max);
/* Maps and charges another. */
void *spaces_add_table(size_t size);
size_t spaces_used(void);
size_t spaces_size(void);

/* Moves `end` to `size` bytes from the start, as nearly as `top` and `limit` allow. False if the ledger refuses. */
bool space_resize(Space *space, size_t size);
/* Takes `words` zeroed words, for which the space has room. */
Ref space_take(Space *space, size_t words);
/* The same, but the caller must zero the first `*dirty_words` of them. */
Ref space_take_dirty(Space *space, size_t words, size_t *dirty_words);
/* Gives up the words from `top` on. */
void space_lower_top(Space *space, Ref top);
void space_empty(Space *space);
/* For a compaction that is short of memory: unmaps what lies below `object`. space_empty must follow. */
void space_release_below(Space *space, Ref object);

/* Maps the old space up to `end` at least. False if the ledger refuses. */
MUST_CHECK bool old_space_try_reach(size_t end);
/* The same for a collection under way, which cannot stop: it may overdraw the ledger. */
void old_space_reach(size_t end);

/* Every object that enters the old space is announced here, once it can be read. */
static ALWAYS_INLINE void old_space_record(Ref object, size_t words)
{
    size_t end = object + words;
    for (size_t block = align_up(object, BLOCK_WORDS); UNLIKELY(block < end); block += BLOCK_WORDS)
        __atomic_store_n(&spaces->starts[block >> BLOCK_SHIFT], object, __ATOMIC_RELEASE);
}

/* These do nothing for an empty extent. */
static ALWAYS_INLINE void gap_write_header(Extent gap)
{
    if (extent_words(gap))
        header_write(gap.start, (ObjectHeader){.mark = extent_words(gap)});
}

/* In the old space. */
static inline void gap_make(Extent gap)
{
    gap_write_header(gap);
    old_space_record(gap.start, extent_words(gap));
}

/* Lets the kernel have its whole pages, but for that of its header and link. They stay charged. */
void gap_release_pages(Extent gap);
/* Under -XX:CollectEvery, overwrites all but the first word. */
void spaces_poison(Extent dead);

/* For the dead objects of the image, which keep their places. */
static ALWAYS_INLINE void drop_if_movable(Ref *slot, void *context)
{
    if (*slot >= OLD_SPACE->start)
        *slot = 0;
}

/* Zeroes whole pages of a table and gives them back to the kernel. */
void table_clear(void *start, size_t size);
/* The same for the three tables of marking. */
void spaces_clear_marks(void);

static inline uint64_t mark_bit(Ref object)
{
    return (uint64_t)1 << (object % BLOCK_WORDS);
}

static inline bool is_marked(Ref object)
{
    return spaces->marks[object >> BLOCK_SHIFT] >> (object % BLOCK_WORDS) & 1;
}

/* `words` is not zero. */
static ALWAYS_INLINE void marks_set_words(Ref first, size_t words, bool is_shared)
{
    uint64_t *bits = &spaces->marks[first >> BLOCK_SHIFT];
    for (size_t shift = first % BLOCK_WORDS;; shift = 0, bits++) {
        bool is_last = shift + words <= BLOCK_WORDS;
        uint64_t mask = (LIKELY(is_last) ? UINT64_MAX >> (BLOCK_WORDS - words) : UINT64_MAX) << shift;
        if (is_shared)
            __atomic_fetch_or(bits, mask, __ATOMIC_RELAXED);
        else
            *bits |= mask;
        if (LIKELY(is_last))
            return;
        words -= BLOCK_WORDS - shift;
    }
}

void marks_clear(Extent extent);
/* The extent starts a block, and the rest of its last block counts too. */
size_t marks_count(Extent extent);

/* The builtin is a library call unless the whole program is compiled for newer processors. */
static ALWAYS_INLINE Ref count_bits(uint64_t bits)
{
    __asm__("popcnt %0, %0" : "+r"(bits) : : "cc");
    return (Ref)bits;
}

static inline unsigned floor_log2(size_t value)
{
    return 63 - (unsigned)__builtin_clzl(value);
}

static ALWAYS_INLINE Ref next_bit(const uint64_t *bitmap, uint64_t inversion, Ref from, Ref end)
{
    for (; from < end; from = (from | (BLOCK_WORDS - 1)) + 1) {
        uint64_t bits = (bitmap[from >> BLOCK_SHIFT] ^ inversion) >> (from % BLOCK_WORDS);
        if (bits)
            return MIN(from + (Ref)__builtin_ctzl(bits), end);
    }
    return end;
}

/* The first marked word in [from, end), or else `end`. */
static inline Ref next_marked(Ref from, Ref end)
{
    return next_bit(spaces->marks, 0, from, end);
}

static inline Ref next_unmarked(Ref from, Ref end)
{
    return next_bit(spaces->marks, UINT64_MAX, from, end);
}

static ALWAYS_INLINE bool awaits_sweep(Ref word)
{
    return UNLIKELY(word - spaces->unswept.start < extent_words(spaces->unswept)) && !is_marked(word);
}

#endif
