#include "worker/memory/spans.h"

#include <string.h>
#include <sys/mman.h>

enum {
    GRANULE_PAGES = 16,
    ALL_PAGES = (1 << GRANULE_PAGES) - 1,
    /* Each run of mapped granules is one of the kernel's mappings, of which a process may have 65,530. */
    RUNS_MAX = 32768,
};

#define GRANULE_BYTES (GRANULE_PAGES * PAGE_BYTES)
#define IDLE_MAX (8 * MIB)
#define HUGE_SPAN_BYTES (4 * MIB)

/* The masks have a bit for each page. */
typedef struct {
    uint16_t used;
    uint16_t dirty; /* May hold something other than zeros. */
    bool mapped;
} Granule;

typedef struct {
    size_t table_size;
    size_t sealed; /* So many granules are an image's, and have no entry in the table. */
    size_t idle;   /* Granules that are mapped and empty. */
    /* No granule below first_fit[n] has room for n + 1 pages. */
    size_t first_fit[GRANULE_PAGES];
} SpanArena;

typedef struct {
    SpanArena arenas[ARENA_COUNT];
    size_t runs;
} Spans;

MODULE_STATE(Spans, spans, STATE_SPANS);

/* Each arena begins with its table of granules. */
static const struct {
    uintptr_t base;
    size_t size;
} extents[ARENA_COUNT] = {
    [ARENA_METADATA] = {METADATA_BASE, METADATA_LIMIT},
    [ARENA_STACKS] = {STACKS_BASE, NATIVE_BASE - STACKS_BASE},
    [ARENA_NATIVE] = {NATIVE_BASE, SCRATCH_BASE - NATIVE_BASE},
    [ARENA_SCRATCH] = {SCRATCH_BASE, COLLECTOR_BASE - SCRATCH_BASE},
};

static Granule *table_of(Arena arena)
{
    return (Granule *)extents[arena].base;
}

static size_t table_length(Arena arena)
{
    return spans->arenas[arena].table_size / sizeof(Granule);
}

static size_t table_extent(Arena arena)
{
    return align_up(extents[arena].size / GRANULE_BYTES * sizeof(Granule), GRANULE_BYTES);
}

static size_t granule_limit(Arena arena)
{
    return (extents[arena].size - table_extent(arena)) / GRANULE_BYTES;
}

static uintptr_t granule_address(Arena arena, size_t index)
{
    return extents[arena].base + table_extent(arena) + index * GRANULE_BYTES;
}

static Granule granule_at(Arena arena, size_t index)
{
    return index < table_length(arena) ? table_of(arena)[index] : (Granule){0};
}

static size_t mapped_neighbors(Arena arena, size_t first, size_t end)
{
    return (size_t)(first > 0 && granule_at(arena, first - 1).mapped) + granule_at(arena, end).mapped;
}

static bool is_idle(Granule granule)
{
    return granule.mapped && !granule.used;
}

static void unmap_idle(Arena arena, size_t first, size_t end)
{
    for (size_t index = first; index < end; index++) {
        size_t start = index;
        while (index < end && is_idle(granule_at(arena, index)))
            index++;
        size_t runs = spans->runs + mapped_neighbors(arena, start, index) - 1;
        if (index == start || (runs > spans->runs && runs > RUNS_MAX))
            continue;
        spans->runs = runs;
        spans->arenas[arena].idle -= index - start;
        memset(table_of(arena) + start, 0, (index - start) * sizeof(Granule));
        pages_unmap(granule_address(arena, start), (index - start) * GRANULE_BYTES);
        ledger_refund((Account)arena, (index - start) * GRANULE_BYTES);
    }
}

void spans_trim(void)
{
    for (Arena arena = 0; arena < ARENA_COUNT; arena++) {
        if (spans->arenas[arena].idle)
            unmap_idle(arena, 0, table_length(arena));
    }
}

size_t spans_idle_size(Arena arena)
{
    return spans->arenas[arena].idle * GRANULE_BYTES;
}

static size_t unmapped_size(Arena arena, size_t first, size_t end)
{
    size_t size = 0;
    for (size_t index = first; index < end; index++)
        size += granule_at(arena, index).mapped ? 0 : GRANULE_BYTES;
    return size;
}

static bool map_granules(Arena arena, size_t first, size_t end, bool fallible)
{
    size_t missing = unmapped_size(arena, first, end);
    if (!missing)
        return true;
    size_t table_size = end * sizeof(Granule);
    size_t table_growth = end > table_length(arena) ? table_size - spans->arenas[arena].table_size + PAGE_BYTES : 0;
    if (missing + table_growth > ledger_available()) {
        /* Trim now, so that the charges below cannot unmap granules that were counted as present. */
        spans_trim();
        missing = unmapped_size(arena, first, end);
        if (!ledger_make_available(missing + table_growth) && fallible)
            return false;
    }
    ledger_grow_table((Account)arena, extents[arena].base, &spans->arenas[arena].table_size, table_size);
    ledger_charge((Account)arena, missing);

    Granule *table = table_of(arena);
    for (size_t index = first; index < end; index++) {
        size_t start = index;
        while (index < end && !table[index].mapped)
            index++;
        size_t size = (index - start) * GRANULE_BYTES;
        if (!size)
            continue;
        if (!pages_map(granule_address(arena, start), size)) {
            ledger_refund((Account)arena, missing);
            return false;
        }
        if (size >= HUGE_SPAN_BYTES)
            (void)madvise((void *)granule_address(arena, start), size, MADV_HUGEPAGE);
        missing -= size;
        spans->runs += 1 - mapped_neighbors(arena, start, index);
        spans->arenas[arena].idle += index - start;
        for (size_t mapped = start; mapped < index; mapped++)
            table[mapped].mapped = true;
    }
    return true;
}

/* The first page of a granule at which `count` pages are free, or -1. */
static int find_pages(unsigned used, size_t count)
{
    unsigned starts = ~used & ALL_PAGES;
    for (size_t length = 1; length < count && starts; length++)
        starts &= starts >> 1;
    if (count == SLAB_PAGES)
        starts &= 0x1111;
    return starts ? __builtin_ctz(starts) : -1;
}

/* First fit by address, which keeps an arena compact. Returns a page number. */
static size_t find_span(Arena arena, size_t count)
{
    size_t piece = MIN(count, GRANULE_PAGES);
    size_t *first_fit = &spans->arenas[arena].first_fit[piece - 1];
    int page;
    while ((page = find_pages(granule_at(arena, *first_fit).used, piece)) < 0)
        ++*first_fit;

    size_t first = *first_fit;
    size_t granules = align_up(count, GRANULE_PAGES) / GRANULE_PAGES;
    for (size_t index = first + 1; index < first + granules && index < table_length(arena); index++) {
        if (table_of(arena)[index].used)
            first = index + 1;
    }
    return first * GRANULE_PAGES + (size_t)page;
}

/* The pages of granule `index` that lie in [first, end). */
static unsigned page_mask(size_t index, size_t first, size_t end)
{
    size_t base = index * GRANULE_PAGES;
    return (1U << MIN(end - base, GRANULE_PAGES)) - (1U << (MAX(first, base) - base));
}

static void *take_span(Arena arena, size_t count, bool fallible)
{
    if (count > MIN(extents[arena].size, ledger_budget()) / PAGE_BYTES)
        return NULL;
    size_t first = find_span(arena, count);
    size_t end = align_up(first + count, GRANULE_PAGES) / GRANULE_PAGES;
    if (end > granule_limit(arena) || !map_granules(arena, first / GRANULE_PAGES, end, fallible))
        return NULL;

    for (size_t index = first / GRANULE_PAGES; index < end; index++) {
        Granule *granule = &table_of(arena)[index];
        unsigned pages = page_mask(index, first, first + count);
        uint8_t *address = (uint8_t *)granule_address(arena, index);
        for (unsigned dirty = granule->dirty & pages; dirty; dirty &= dirty - 1)
            memset(address + (size_t)__builtin_ctz(dirty) * PAGE_BYTES, 0, PAGE_BYTES);
        spans->arenas[arena].idle -= !granule->used;
        granule->used |= pages;
        granule->dirty |= pages;
    }
    return (void *)(granule_address(arena, 0) + first * PAGE_BYTES);
}

void *span_allocate(Arena arena, size_t count, bool fallible)
{
    void *span = take_span(arena, count, fallible);
    if (!span && !fallible)
        ledger_exhausted();
    return span;
}

void spans_map_ahead(Arena arena, size_t size)
{
    enum { PLENTY = 16 };
    size_t first = find_span(arena, size / PAGE_BYTES) / GRANULE_PAGES;
    if (ledger_available() > PLENTY * size && first + size / GRANULE_BYTES <= granule_limit(arena))
        map_granules(arena, first, first + size / GRANULE_BYTES, true);
}

void span_free(Arena arena, void *span, size_t count)
{
    SpanArena *state = &spans->arenas[arena];
    size_t first = ((uintptr_t)span - granule_address(arena, 0)) / PAGE_BYTES;
    size_t first_granule = first / GRANULE_PAGES;
    size_t end = align_up(first + count, GRANULE_PAGES) / GRANULE_PAGES;
    for (size_t index = first_granule; index < end; index++) {
        Granule *granule = &table_of(arena)[index];
        unsigned pages = page_mask(index, first, first + count);
        CHECK((granule->used & pages) == pages);
        granule->used &= ~pages;
        state->idle += !granule->used;
    }
    for (size_t index = 0; index < GRANULE_PAGES; index++)
        state->first_fit[index] = MIN(state->first_fit[index], first_granule);
    if (spans_idle_size(arena) > IDLE_MAX)
        unmap_idle(arena, first_granule, end);
}

void spans_visit(Arena arena, RangeVisitor visit, void *context)
{
    size_t sealed = spans->arenas[arena].sealed;
    if (sealed)
        visit(granule_address(arena, 0), sealed * GRANULE_BYTES, context);
    for (size_t index = sealed; index < table_length(arena); index++) {
        size_t start = index;
        while (granule_at(arena, index).used)
            index++;
        if (index > start)
            visit(granule_address(arena, start), (index - start) * GRANULE_BYTES, context);
    }
}

void spans_seal(void)
{
    for (Arena arena = 0; arena < ARENA_COUNT; arena++) {
        SpanArena *state = &spans->arenas[arena];
        size_t sealed = state->sealed;
        for (size_t index = sealed; arena != ARENA_SCRATCH && index < table_length(arena); index++)
            sealed = table_of(arena)[index].used ? index + 1 : sealed;
        *state = (SpanArena){.sealed = sealed};
        for (size_t index = 0; index < GRANULE_PAGES; index++)
            state->first_fit[index] = sealed;
    }
    spans->runs = 0;
}

void spans_abandon(Arena arena)
{
    spans->arenas[arena].table_size = 0;
}

bool spans_are_sealed_at(Arena arena, const void *address)
{
    return (uintptr_t)address < granule_address(arena, spans->arenas[arena].sealed);
}
