/* worker/gc/spaces.h: where objects live, and the tables beside them. For the collector's own files.
 *
 * From low addresses to high: the null guard; the objects of the image, which never move; the old space; one survivor
 * space, eden, and the other survivor space. So a reference is young if it is at least `young_start`, and eden with
 * either survivor space is one range. Each space is mapped from its start to its end, and all but the image's are
 * charged to the ledger so far.
 *
 * Between collections:
 * - Every reference in every object, dead or alive, is null or the start of an object.
 * - Objects lie end to end from `first` to `top`. Only in eden and the image may zero words lie between them.
 * - An old object, or one of the image, that refers to a young one has a dirty card, and a global that does is
 * remembered.
 * - The mark bitmap is clear, and no header has MARK_COLLECTOR. */
#ifndef CORDON_WORKER_GC_SPACES_H
#define CORDON_WORKER_GC_SPACES_H

#include "worker/gc/object.h"

/* One card, one word of the mark bitmap and one entry of each other table cover a block. */
enum { WORD_SHIFT = 3, BLOCK_SHIFT = CARD_SHIFT - WORD_SHIFT, BLOCK_WORDS = 1 << BLOCK_SHIFT };

/* Spaces grow and shrink by multiples of the first, and by the second once they are large. */
#define SPACE_STEP (64 * KIB)
#define HUGE_PAGE_BYTES (2 * MIB)

typedef struct {
    Ref start;
    Ref first; /* Above `start` only under -XX:CollectEvery, which avoids reusing addresses. */
    Ref top;
    Ref end;
    Ref limit;     /* As far as `end` may go. */
    Ref dirty_end; /* The words above both this and `top` are still zero. */
} Space;

/* In address order. */
typedef enum { SPACE_IMAGE, SPACE_OLD, SPACE_LOW_SURVIVOR, SPACE_EDEN, SPACE_HIGH_SURVIVOR, SPACE_COUNT } SpaceIndex;

typedef struct {
    Space all[SPACE_COUNT];
    Ref young_start;
    bool high_survives; /* Which survivor space holds objects. */
    bool poison;        /* Overwrite what objects leave behind, so that a stale reference faults. */
    Ref *starts;        /* For each old block, the object that covers its first word. */
    /* The next three are zero, and not resident, outside full collections and heap checks. */
    uint64_t *marks;
    Ref *destinations; /* For each block, where its first live word goes. */
    uint64_t *mark_stack;
    size_t mark_stack_length;
} Spaces;

MODULE_STATE(Spaces, spaces, STATE_SPACES);

#define IMAGE_SPACE (&spaces->all[SPACE_IMAGE])
#define OLD_SPACE (&spaces->all[SPACE_OLD])
#define EDEN_SPACE (&spaces->all[SPACE_EDEN])
#define CARDS ((uint8_t *)CARDS_BASE)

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

static inline size_t words_to_bytes(size_t words)
{
    return words << WORD_SHIFT;
}

static inline size_t space_used(const Space *space)
{
    return words_to_bytes(space->top - space->first);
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
void spaces_initialize(size_t old_max, size_t eden_max, size_t survivor_max);
size_t spaces_used(void);
size_t spaces_size(void);

/* Moves `end` to `size` bytes from the start, as nearly as `top` and `limit` allow. False if the ledger refuses. */
bool space_resize(Space *space, size_t size);
/* Takes `words` zeroed words, for which the space has room. */
Ref space_take(Space *space, size_t words);
/* Gives up the words from `top` on. */
void space_lower_top(Space *space, Ref top);
void space_empty(Space *space);
/* For a compaction that is short of memory: unmaps what lies below `object`. space_empty must follow. */
void space_release_below(Space *space, Ref object);

/* Maps the old space up to `end` at least. False if the ledger refuses. */
MUST_CHECK bool old_space_try_reach(size_t end);
/* The same for a collection under way, which cannot stop: it may overdraw the ledger. */
void old_space_reach(size_t end);

/* Every object that enters the old space is announced here. */
static inline void old_space_record(Ref object, size_t words)
{
    size_t end = object + words;
    for (size_t block = align_up(object, BLOCK_WORDS); UNLIKELY(block < end); block += BLOCK_WORDS)
        spaces->starts[block >> BLOCK_SHIFT] = object;
}

/* Zeroes the tables of full collections and gives their pages back to the kernel. */
void spaces_clear_marks(void);

static inline bool is_marked(Ref object)
{
    return spaces->marks[object >> BLOCK_SHIFT] >> (object % BLOCK_WORDS) & 1;
}

static inline void set_mark(Ref object)
{
    spaces->marks[object >> BLOCK_SHIFT] |= (uint64_t)1 << (object % BLOCK_WORDS);
}

/* The first marked word in [from, end), or else `end`. */
static inline Ref next_marked(Ref from, Ref end)
{
    for (; from < end; from = (from | (BLOCK_WORDS - 1)) + 1) {
        uint64_t bits = spaces->marks[from >> BLOCK_SHIFT] >> (from % BLOCK_WORDS);
        if (bits)
            return MIN(from + (Ref)__builtin_ctzl(bits), end);
    }
    return end;
}

#endif
