/* Small blocks come from slabs of one size class each; larger ones are spans. */
#include "worker/memory/memory.h"

#include "worker/memory/spans.h"
#include "worker/runtime/carriers.h"

#include <string.h>

/* Multiples of 16 up to 128, and then four classes for each doubling. */
enum { LINEAR_MAX = 128, LINEAR_CLASSES = 8, SMALL_MAX = 3584, CLASS_COUNT = 27 };

#define SLAB_BYTES (SLAB_PAGES * PAGE_BYTES)

typedef struct Slab {
    struct Slab *next;
    struct Slab *previous;
    void *free;     /* Chained through their first words. */
    uint32_t fresh; /* The offset of the first block that was never handed out. */
    uint32_t live;
} Slab;

typedef struct {
    Slab *open[ARENA_COUNT][CLASS_COUNT]; /* The slabs that have room. */
    size_t used[ARENA_COUNT];
} Allocator;

MODULE_STATE(Allocator, allocator, STATE_MEMORY);

void memory_initialize(size_t limit)
{
    ledger_open(limit);
}

void memory_seal(void)
{
    CHECK(allocator->used[ARENA_SCRATCH] == 0);
    *allocator = (Allocator){0};
    spans_seal();
}

static unsigned class_for(size_t size)
{
    if (size <= LINEAR_MAX)
        return size ? (unsigned)(size - 1) / 16 : 0;
    unsigned power = 63 - (unsigned)__builtin_clzl(size - 1);
    return LINEAR_CLASSES + (power - 7) * 4 + (unsigned)((size - 1) >> (power - 2) & 3);
}

static size_t class_size(unsigned class)
{
    if (class < LINEAR_CLASSES)
        return (size_t)(class + 1) * 16;
    return (size_t)(5 + class % 4) << (5 + (class - LINEAR_CLASSES) / 4);
}

static size_t page_count(size_t size)
{
    return (size - 1) / PAGE_BYTES + 1;
}

size_t memory_block_size(size_t size)
{
    return size <= SMALL_MAX ? class_size(class_for(size)) : align_up(size, PAGE_BYTES);
}

size_t memory_used(Arena arena)
{
    return allocator->used[arena];
}

static bool slab_is_full(const Slab *slab, size_t block_size)
{
    return !slab->free && slab->fresh + block_size > SLAB_BYTES;
}

static void slab_link(Slab **list, Slab *slab)
{
    slab->previous = NULL;
    slab->next = *list;
    if (*list)
        (*list)->previous = slab;
    *list = slab;
}

static void slab_unlink(Slab **list, Slab *slab)
{
    *(slab->previous ? &slab->previous->next : list) = slab->next;
    if (slab->next)
        slab->next->previous = slab->previous;
}

static void *allocate_small(Arena arena, size_t size, bool fallible, bool zeroes)
{
    unsigned class = class_for(size);
    size_t block_size = class_size(class);
    Slab **list = &allocator->open[arena][class];
    Slab *slab = *list;
    if (!slab) {
        slab = span_allocate(arena, SLAB_PAGES, fallible);
        if (!slab)
            return NULL;
        slab->fresh = sizeof(Slab);
        slab_link(list, slab);
    }

    void *block = slab->free;
    if (block) {
        slab->free = *(void **)block;
        if (zeroes)
            memset(block, 0, block_size);
    } else {
        block = (uint8_t *)slab + slab->fresh;
        slab->fresh += block_size;
    }
    slab->live++;
    if (slab_is_full(slab, block_size))
        slab_unlink(list, slab);
    return block;
}

static void free_small(Arena arena, void *block, size_t size)
{
    unsigned class = class_for(size);
    Slab **list = &allocator->open[arena][class];
    Slab *slab = (Slab *)align_down((uintptr_t)block, SLAB_BYTES);
    ASSERT(((uintptr_t)block - (uintptr_t)(slab + 1)) % class_size(class) == 0 && slab->live);
    if (slab_is_full(slab, class_size(class)))
        slab_link(list, slab);
    *(void **)block = slab->free;
    slab->free = block;
    /* A class keeps its last slab, or one block that comes and goes would make and clear a slab each time. */
    if (--slab->live == 0 && (slab->next || slab->previous)) {
        slab_unlink(list, slab);
        span_free(arena, slab, SLAB_PAGES);
    }
}

static void *allocate(Arena arena, size_t size, bool fallible, bool zeroes)
{
    CHECK(!core_runs_task());
    BORROW_VM_LOCK();
    if (ledger_injected_failure()) {
        if (!fallible)
            ledger_exhausted();
        return NULL;
    }
    void *block = size <= SMALL_MAX ? allocate_small(arena, size, fallible, zeroes)
                                    : span_allocate(arena, page_count(size), fallible);
    if (block)
        allocator->used[arena] += memory_block_size(size);
    return block;
}

void *memory_allocate(Arena arena, size_t size)
{
    return allocate(arena, size, false, true);
}

void *memory_allocate_dirty(Arena arena, size_t size)
{
    return allocate(arena, size, false, false);
}

void *memory_try_allocate(Arena arena, size_t size)
{
    return allocate(arena, size, true, true);
}

void memory_free(Arena arena, void *block, size_t size)
{
    BORROW_VM_LOCK();
    if (!block || spans_are_sealed_at(arena, block))
        return;
    allocator->used[arena] -= memory_block_size(size);
    if (size <= SMALL_MAX)
        free_small(arena, block, size);
    else
        span_free(arena, block, page_count(size));
}

void *memory_resize(Arena arena, void *block, size_t old_size, size_t new_size)
{
    if (block && memory_block_size(old_size) == memory_block_size(new_size)) {
        if (new_size > old_size)
            memset((uint8_t *)block + old_size, 0, new_size - old_size);
        return block;
    }
    void *moved = memory_allocate(arena, new_size);
    if (block)
        memcpy(moved, block, MIN(old_size, new_size));
    memory_free(arena, block, old_size);
    return moved;
}
