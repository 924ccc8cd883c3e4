/* A page of a private mapping can differ from its file, or from zeros, only once the kernel has made it this process's
 * own, and that takes a page fault. So the pages that are our own are listed, each with what it held at the mark, and a
 * rewind copies those back. Only if the process has had a fault since the last look is the kernel's page map read for
 * more. A function that is warm has none, so its rewind makes one system call. */
#include "worker/image/reset.h"

#include "worker/host/host.h"
#include "worker/jit/code.h"
#include "worker/memory/spans.h"

#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum {
    MOST_RANGES = 256,
    /* Of the pages that are listed after the mark: all of them, and those that need a copy. */
    MOST_ADDED_PAGES = 4096,
    MOST_ADDED_COPIES = 1024,
    /* Listing a page anew costs about as much as comparing it this many times. */
    COMPARISONS_PER_LISTING = 64,
    COMPARISONS_PER_SURVEY = 16384,
};

/* What each arena has mapped ahead at the mark, so that an ordinary call maps nothing. */
#define ARENA_ROOM (256 * KIB)

typedef enum __attribute__((packed)) { RANGE_ANONYMOUS, RANGE_FILE, RANGE_FOREIGN } RangeKind;

/* Adjacent mappings of one kind. A foreign one is shared or read-only, and no part of the state. */
typedef struct {
    uintptr_t start;
    uintptr_t end;
    RangeKind kind;
    bool was_remapped;
    bool gap_is_used; /* Something has been mapped between it and the next. */
} Range;

typedef struct {
    uintptr_t address;
    uint8_t *original; /* NULL for zeros. */
    bool is_pinned;    /* It was our own at the mark, so the kernel cannot give its contents back. */
} Page;

typedef struct {
    Range ranges[MOST_RANGES];
    size_t range_count;
    bool layout_has_changed;
    Page *pages; /* By address. */
    size_t page_count;
    size_t page_capacity;
    size_t copies_left;
    uint64_t faults;    /* Before the latest survey. */
    size_t comparisons; /* Of pages that are not pinned and had not changed, since such pages were last let go. */
} Mark;

PROCESS_STATE static Mark *mark;

extern uint8_t vm_statics_start[];
extern uint8_t vm_statics_end[];

_Alignas(64) static const uint8_t zeros[PAGE_BYTES];

static uint64_t fault_count(void)
{
    struct rusage usage;
    CHECK(getrusage(RUSAGE_SELF, &usage) == 0);
    return (uint64_t)(usage.ru_minflt + usage.ru_majflt);
}

static void give_back(uintptr_t start, uintptr_t end)
{
    CHECK(start == end || madvise((void *)start, end - start, MADV_DONTNEED) == 0);
}

/* ---- The layout ---- */

static void add_range(uintptr_t start, uintptr_t end, RangeKind kind)
{
    Range *last = mark->range_count - 1 < MOST_RANGES ? &mark->ranges[mark->range_count - 1] : NULL;
    if (last && last->end == start && last->kind == kind)
        last->end = end;
    else if (mark->range_count++ < MOST_RANGES)
        mark->ranges[mark->range_count - 1] = (Range){.start = start, .end = end, .kind = kind};
}

static void add_if_the_vms(const HostMapping *mapping)
{
    if (mapping->start < VM_BASE || mapping->start > CODE_WRITE_BASE)
        return;
    RangeKind kind = mapping->is_anonymous ? RANGE_ANONYMOUS : RANGE_FILE;
    add_range(mapping->start, mapping->end, mapping->is_private_data ? kind : RANGE_FOREIGN);
}

static void note_layout_change(uintptr_t address, size_t size)
{
    mark->layout_has_changed = true;
    for (Range *range = mark->ranges; range + 1 < mark->ranges + mark->range_count; range++) {
        range->was_remapped |= address < range->end && address + size > range->start;
        range->gap_is_used |= address < range[1].start && address + size > range->end;
    }
}

/* The kernel could otherwise fill a huge page's worth in the background, without a fault. */
static void forbid_huge_pages(const Range *range)
{
    (void)madvise((void *)range->start, range->end - range->start, MADV_NOHUGEPAGE);
}

static bool map_anew(Range *range)
{
    size_t size = range->end - range->start;
    if (range->kind != RANGE_ANONYMOUS || munmap((void *)range->start, size) != 0 || !pages_map(range->start, size))
        return false;
    forbid_huge_pages(range);
    range->was_remapped = false;
    return true;
}

static bool restore_layout(void)
{
    Range *last = mark->ranges + mark->range_count - 1;
    for (Range *range = mark->ranges; range < last; range++) {
        if (range->gap_is_used && range->end < range[1].start &&
            munmap((void *)range->end, range[1].start - range->end) != 0)
            return false;
        range->gap_is_used = false;
    }
    for (Range *range = mark->ranges; range < last; range++) {
        if (range->was_remapped && !map_anew(range))
            return false;
    }
    mark->layout_has_changed = false;
    return true;
}

/* ---- The list of pages ---- */

static Page *find_page(uintptr_t address, size_t count)
{
    Page *first = mark->pages;
    for (size_t left = count; left > 1; left -= left / 2)
        first += first[left / 2].address <= address ? left / 2 : 0;
    return count && first->address == address ? first : NULL;
}

static int by_address(const void *left, const void *right)
{
    uintptr_t first = ((const Page *)left)->address;
    uintptr_t second = ((const Page *)right)->address;
    return (first > second) - (first < second);
}

/* Has the kernel show what the file holds, and leaves the page as it was. */
static uint8_t *copy_from_file(uintptr_t address)
{
    uint8_t *original = mark->copies_left ? malloc(PAGE_BYTES) : NULL;
    if (!original)
        return NULL;
    mark->copies_left--;
    uint8_t present[PAGE_BYTES];
    memcpy(present, (void *)address, PAGE_BYTES);
    give_back(address, address + PAGE_BYTES);
    memcpy(original, (void *)address, PAGE_BYTES);
    memcpy((void *)address, present, PAGE_BYTES);
    return original;
}

typedef struct {
    const Range *range;
    size_t listed_before;
    bool discards; /* A page that the list has no room for. */
    uintptr_t run_start;
    uintptr_t run_end;
} Survey;

static void list_or_discard(uintptr_t address, void *context)
{
    Survey *survey = context;
    if (find_page(address, survey->listed_before))
        return;
    if (mark->page_count < mark->page_capacity) {
        uint8_t *original = survey->range->kind == RANGE_FILE ? copy_from_file(address) : NULL;
        if (original || survey->range->kind == RANGE_ANONYMOUS) {
            mark->pages[mark->page_count++] = (Page){.address = address, .original = original};
            return;
        }
    }
    if (!survey->discards)
        return;
    if (address != survey->run_end) {
        give_back(survey->run_start, survey->run_end);
        survey->run_start = address;
    }
    survey->run_end = address + PAGE_BYTES;
}

static bool visit_own_pages(void (*visit)(uintptr_t address, void *context), Survey *survey)
{
    for (survey->range = mark->ranges; survey->range < mark->ranges + mark->range_count; survey->range++) {
        const Range *range = survey->range;
        if (range->kind != RANGE_FOREIGN && !host_visit_own_pages(range->start, range->end, visit, survey))
            return false;
    }
    return true;
}

static bool take_survey(bool discards)
{
    Survey survey = {.listed_before = mark->page_count, .discards = discards};
    bool is_complete = visit_own_pages(list_or_discard, &survey);
    give_back(survey.run_start, survey.run_end);
    if (mark->page_count > survey.listed_before)
        qsort(mark->pages, mark->page_count, sizeof(Page), by_address);
    return is_complete;
}

/* Returns whether it had changed. A call changes few lines of an image's page, and only those are written. */
static bool restore_page(const Page *page)
{
    typedef uint64_t Pair __attribute__((vector_size(16), aligned(8)));
    enum { PAIRS_PER_LINE = 4 };
    Pair *now = (Pair *)page->address;
    const Pair *then = (const Pair *)(page->original ? page->original : zeros);
    if (memcmp((void *)now, (const void *)then, PAGE_BYTES) == 0)
        return false;
    if (!page->original) {
        memset(now, 0, PAGE_BYTES);
        return true;
    }
    for (const Pair *end = now + PAGE_BYTES / sizeof *now; now < end; now += PAIRS_PER_LINE, then += PAIRS_PER_LINE) {
        Pair difference = (now[0] ^ then[0]) | (now[1] ^ then[1]) | (now[2] ^ then[2]) | (now[3] ^ then[3]);
        if (difference[0] | difference[1])
            memcpy(now, then, PAIRS_PER_LINE * sizeof *now);
    }
    return true;
}

/* A page that a call writes and then puts right, as with a lock, looks like one that it never touched. So pages that
 * seem unused are let go only once comparing them has cost what it would to list them again. */
static void restore_pages(void)
{
    bool lets_go = mark->comparisons > COMPARISONS_PER_SURVEY + COMPARISONS_PER_LISTING * mark->page_count;
    size_t kept = 0;
    for (const Page *page = mark->pages; page < mark->pages + mark->page_count; page++) {
        bool is_unused = !restore_page(page) && !page->is_pinned;
        mark->comparisons += is_unused;
        if (!is_unused || !lets_go) {
            mark->pages[kept++] = *page;
            continue;
        }
        give_back(page->address, page->address + PAGE_BYTES);
        mark->copies_left += page->original != NULL;
        free(page->original);
    }
    mark->page_count = kept;
    if (lets_go)
        mark->comparisons = 0;
}

/* ---- Marking and rewinding ---- */

static void list_as_pinned(uintptr_t address, void *context)
{
    if (mark->page_count == mark->page_capacity) {
        mark->page_capacity = 2 * mark->page_capacity + MOST_ADDED_PAGES;
        mark->pages = checked_resize(mark->pages, mark->page_capacity * sizeof(Page));
    }
    mark->pages[mark->page_count++] = (Page){.address = address, .is_pinned = true};
}

/* It must not reclaim, which would change the layout that has been read. */
static bool pay_for_copies(void)
{
    size_t available = ledger_available() / PAGE_BYTES;
    if (mark->page_count > available / 2)
        return false;
    mark->copies_left = MIN(MOST_ADDED_COPIES, (available - mark->page_count) / 32);
    return ledger_try_charge(ACCOUNT_IMAGE, (mark->page_count + mark->copies_left) * PAGE_BYTES);
}

const char *reset_mark(void)
{
    /* In a build that left the C variables out, a call's class could live on in a cache. */
    static int probe;
    CHECK((uint8_t *)&probe >= vm_statics_start && (uint8_t *)&probe < vm_statics_end);
    ASAN_UNPOISON_MEMORY_REGION(vm_statics_start, (size_t)(vm_statics_end - vm_statics_start));
    heap_keep_to_one_core();
    if (code_has_unsealed())
        code_seal();
    for (Arena arena = 0; arena < ARENA_COUNT; arena++)
        spans_map_ahead(arena, ARENA_ROOM);

    mark = checked_allocate(sizeof *mark);
    add_range((uintptr_t)vm_statics_start, (uintptr_t)vm_statics_end, RANGE_FILE);
    if (!host_visit_mappings(add_if_the_vms))
        return "the worker cannot read /proc/self/maps";
    if (mark->range_count > MOST_RANGES)
        return "the function's memory is in too many pieces";
    for (const Range *range = mark->ranges; range < mark->ranges + mark->range_count; range++) {
        if (range->kind == RANGE_ANONYMOUS)
            forbid_huge_pages(range);
    }
    pages_observe(note_layout_change);
    if (!visit_own_pages(list_as_pinned, &(Survey){0}))
        return "the worker cannot read /proc/self/pagemap";
    if (!pay_for_copies())
        return "the memory limit leaves no room for a copy of the function's state";
    mark->page_capacity = mark->page_count + MOST_ADDED_PAGES;
    mark->pages = checked_resize(mark->pages, mark->page_capacity * sizeof(Page));
    for (Page *page = mark->pages; page < mark->pages + mark->page_count; page++) {
        if (memcmp((void *)page->address, zeros, PAGE_BYTES) != 0)
            page->original = memcpy(checked_resize(NULL, PAGE_BYTES), (void *)page->address, PAGE_BYTES);
    }
    return NULL;
}

const char *reset_to_mark(void)
{
    code_discard_unsealed();
    if (mark->layout_has_changed && !restore_layout())
        return "the kernel would not restore the worker's mappings";
    /* Counted first, so that no fault can slip in behind the survey; those that it makes itself cost one more. */
    uint64_t faults = fault_count();
    if (faults != mark->faults && !take_survey(true))
        return "the worker cannot read /proc/self/pagemap";
    mark->faults = faults;
    restore_pages();
    return NULL;
}

void reset_survey(void)
{
    take_survey(false);
}

static bool was_mapped(uintptr_t address)
{
    for (const Range *range = mark->ranges; range < mark->ranges + mark->range_count; range++) {
        if (address < range->end)
            return address >= range->start && !range->was_remapped;
    }
    return false;
}

bool reset_differs(const void *address, size_t size)
{
    for (uintptr_t at = (uintptr_t)address, end = at + size; at < end;) {
        size_t offset = at % PAGE_BYTES;
        size_t count = MIN(end - at, PAGE_BYTES - offset);
        const Page *page = find_page(at - offset, mark->page_count);
        if (page ? memcmp((void *)at, (page->original ? page->original : zeros) + offset, count) != 0 : !was_mapped(at))
            return true;
        at += count;
    }
    return false;
}

static void release_up_to(uintptr_t address, void *context)
{
    Survey *survey = context;
    give_back(survey->run_end, address);
    survey->run_end = address + PAGE_BYTES;
}

void reset_release_shared_pages(void)
{
    for (const Range *range = mark->ranges; range < mark->ranges + mark->range_count; range++) {
        Survey survey = {.run_end = range->start};
        if (range->kind == RANGE_FILE && host_visit_own_pages(range->start, range->end, release_up_to, &survey))
            give_back(survey.run_end, range->end);
    }
}
