#include "worker/gc/spaces.h"

#include "worker/memory/ledger.h"

#include <string.h>
#include <sys/mman.h>

/* As a class id it is unmapped, and as a reference it lies beyond every space. */
enum { POISON_BYTE = 0xfb };

#define SMALL_PAGES_BYTES (4 * MIB)

static size_t table_size(size_t entry_size)
{
    return align_up((spaces->all[SPACE_COUNT - 1].limit >> BLOCK_SHIFT) * entry_size, PAGE_BYTES);
}

static void map_table(uintptr_t address, size_t size)
{
    size_t mapped = 0;
    ledger_grow_table(ACCOUNT_HEAP, address, &mapped, size);
}

void *spaces_add_table(size_t size)
{
    uintptr_t address = spaces->tables_end;
    map_table(address, size);
    spaces->tables_end += align_up(size, PAGE_BYTES);
    return (void *)address;
}

void spaces_initialize(CollectorKind collector, size_t old_max, size_t eden_max, size_t survivor_max)
{
    *spaces = (Spaces){.all[SPACE_IMAGE] = *IMAGE_SPACE, .collector = collector, .old_kind = designs[collector].old};
    const size_t sizes[SPACE_COUNT] = {0, old_max, survivor_max, eden_max, survivor_max};
    size_t offset = MAX(align_up(words_to_bytes(IMAGE_SPACE->top), HUGE_PAGE_BYTES), HEAP_NULL_GUARD);
    for (size_t index = SPACE_OLD; index < SPACE_COUNT; index++) {
        Ref start = (Ref)(offset >> WORD_SHIFT);
        Ref limit = start + (Ref)(align_up(sizes[index], SPACE_STEP) >> WORD_SHIFT);
        spaces->all[index] = (Space){start, start, start, start, limit, start, 0};
        offset += align_up(sizes[index], HUGE_PAGE_BYTES);
    }
    CHECK(offset <= HEAP_LIMIT / 256 * POISON_BYTE);
    spaces->young_start = spaces->all[SPACE_LOW_SURVIVOR].start;

    size_t starts_size = align_up((spaces->young_start >> BLOCK_SHIFT) * sizeof(Ref), PAGE_BYTES);
    size_t marks_size = table_size(sizeof(uint64_t));
    size_t spare_size = table_size(sizeof(Ref));
    if (has_regions()) {
        size_t snapshot_size = (spaces->young_start >> 3) + (spaces->young_start >> SNAPSHOT_SUMMARY_SHIFT);
        spare_size = MAX(spare_size, align_up(snapshot_size, PAGE_BYTES) + PAGE_BYTES);
    }
    size_t stack_size = align_up(old_max / 256, PAGE_BYTES);
    map_table(CARDS_BASE, table_size(1));
    size_t in_image = starts_size_below(IMAGE_SPACE->top);
    spaces->tables_end = COLLECTOR_BASE + in_image;
    spaces_add_table(starts_size - in_image + marks_size + spare_size + stack_size);
    uint8_t *tables = (uint8_t *)COLLECTOR_BASE;
    spaces->starts = (Ref *)tables;
    spaces->checked = spaces->marks = (uint64_t *)(tables + starts_size);
    spaces->spare = tables + starts_size + marks_size;
    spaces->spare_size = spare_size;
    spaces->mark_stack = (uint64_t *)(spaces->spare + spare_size);
    spaces->mark_stack_length = stack_size / sizeof(uint64_t);
}

void table_clear(void *start, size_t size)
{
    CHECK(madvise(start, align_up(size, PAGE_BYTES), MADV_DONTNEED) == 0);
}

void spaces_clear_marks(void)
{
    table_clear(spaces->marks,
                (size_t)((uint8_t *)(spaces->mark_stack + spaces->mark_stack_length) - (uint8_t *)spaces->marks));
}

void marks_clear(Extent extent)
{
    for (Ref word = extent.start; word < extent.end; word = (word | (BLOCK_WORDS - 1)) + 1) {
        size_t count = MIN(extent.end - word, BLOCK_WORDS);
        spaces->marks[word >> BLOCK_SHIFT] &= ~(UINT64_MAX >> (BLOCK_WORDS - count) << word % BLOCK_WORDS);
    }
}

size_t marks_count(Extent extent)
{
    size_t count = 0;
    for (size_t word = extent.start; word < extent.end; word += BLOCK_WORDS)
        count += count_bits(spaces->marks[word >> BLOCK_SHIFT]);
    return count;
}

void gap_release_pages(Extent gap)
{
    uintptr_t start = align_up((uintptr_t)object_address(gap.start + 2), PAGE_BYTES);
    uintptr_t end = align_down((uintptr_t)object_address(gap.end), PAGE_BYTES);
    if (start < end)
        table_clear((void *)start, end - start);
}

void spaces_poison(Extent dead)
{
    if (spaces->poison)
        memset(object_address(dead.start + 1), POISON_BYTE, words_to_bytes(extent_words(dead) - 1));
}

size_t spaces_used(void)
{
    return space_used(OLD_SPACE) + space_used(EDEN_SPACE) + space_used(survivor_space());
}

size_t spaces_size(void)
{
    size_t size = 0;
    for (size_t index = SPACE_OLD; index < SPACE_COUNT; index++)
        size += space_size(&spaces->all[index]);
    return size;
}

/* The ledger has been charged, and is refunded on failure. */
static bool map_more(Space *space, size_t size)
{
    uint8_t *address = object_address(space->end);
    if (!pages_map((uintptr_t)address, size)) {
        ledger_refund(ACCOUNT_HEAP, size);
        return false;
    }
    /* A short run touches little, and one huge page can cost it more than all of its small ones. */
    size_t small = MIN(size, SMALL_PAGES_BYTES - MIN(space_size(space), SMALL_PAGES_BYTES));
    if (size > small)
        (void)madvise(address + small, size - small, MADV_HUGEPAGE);
    space->end += (Ref)(size >> WORD_SHIFT);
    return true;
}

static void unmap_words(Ref from, Ref to)
{
    if (from >= to)
        return;
    pages_unmap((uintptr_t)object_address(from), words_to_bytes(to - from));
    ledger_refund(ACCOUNT_HEAP, words_to_bytes(to - from));
}

bool space_resize(Space *space, size_t size)
{
    size = MAX(size, words_to_bytes(space->top - space->start));
    size = MIN(align_up(size, SPACE_STEP), space_max_size(space));
    if (size > space_size(space)) {
        size_t more = size - space_size(space);
        return ledger_try_charge(ACCOUNT_HEAP, more) && map_more(space, more);
    }
    Ref end = space->start + (Ref)(size >> WORD_SHIFT);
    unmap_words(end, space->end);
    space->end = end;
    space->dirty_end = MIN(space->dirty_end, end);
    return true;
}

Ref space_take_dirty(Space *space, size_t words, size_t *dirty_words)
{
    ASSERT(words <= space->end - space->top);
    Ref first = space->top;
    space->top += (Ref)words;
    *dirty_words = first < space->dirty_end ? MIN(space->top, space->dirty_end) - first : 0;
    return first;
}

Ref space_take(Space *space, size_t words)
{
    size_t dirty_words;
    Ref first = space_take_dirty(space, words, &dirty_words);
    memset(object_address(first), 0, words_to_bytes(dirty_words));
    return first;
}

void space_lower_top(Space *space, Ref top)
{
    if (spaces->poison && top < space->top)
        memset(object_address(top), POISON_BYTE, words_to_bytes(space->top - top));
    space->dirty_end = MAX(space->dirty_end, space->top);
    space->top = top;
}

void space_release_below(Space *space, Ref object)
{
    Ref first = (Ref)align_down(object, SPACE_STEP >> WORD_SHIFT);
    if (first <= space->start)
        return;
    unmap_words(space->start, first);
    space->start = first;
}

/* Spaces lie as close together as huge pages allow, which is how a released start is found again. */
static Ref original_start(const Space *space)
{
    return (Ref)align_up(space[-1].limit, HUGE_PAGE_BYTES >> WORD_SHIFT);
}

void space_empty(Space *space)
{
    Ref start = original_start(space);
    if (space->start != start) {
        unmap_words(space->start, space->end);
        *space = (Space){start, start, start, start, space->limit, start, 0};
        return;
    }
    Ref top = space->top;
    space_lower_top(space, space->first);
    bool move_on = spaces->poison && top - start < (space->end - start) / 2;
    space->first = space->top = move_on ? top : start;
}

bool old_space_try_reach(size_t end)
{
    Space *old = OLD_SPACE;
    if (end <= old->end)
        return true;
    if (end > old->limit)
        return false;
    size_t size = words_to_bytes(end - old->start);
    size_t generous = align_up(size, size > HUGE_PAGE_BYTES / 2 ? HUGE_PAGE_BYTES : 4 * SPACE_STEP);
    bool plenty = ledger_available() > generous - space_size(old) + 4 * HUGE_PAGE_BYTES;
    return space_resize(old, plenty ? generous : size);
}

void old_space_reach(size_t end)
{
    if (old_space_try_reach(end))
        return;
    if (end > OLD_SPACE->limit)
        ledger_exhausted();
    size_t more = align_up(words_to_bytes(end - OLD_SPACE->end), SPACE_STEP);
    ledger_charge(ACCOUNT_HEAP, more);
    if (!map_more(OLD_SPACE, more))
        ledger_exhausted();
}
