#include "worker/gc/regions.h"

#include "worker/gc/walk.h"

/* HotSpot's default aims at this many, of 1 to 32 MB. A heap too small for FEWEST_REGIONS of 1 MB gets smaller ones. */
enum { USUAL_REGIONS = 2048, FEWEST_REGIONS = 32 };

void regions_initialize(size_t size, size_t max_heap)
{
    size_t least = MIN(MIB, (size_t)1 << floor_log2(MAX(max_heap / FEWEST_REGIONS, 2 * SPACE_STEP)));
    size = size ? MIN(MAX(size, least), MAX(max_heap / 8, least)) : MAX(max_heap / USUAL_REGIONS, least);
    *regions = (Regions){.shift = floor_log2(MIN(size, 32 * MIB) - 1) + 1 - WORD_SHIFT};
    size_t most = region_index(OLD_SPACE->limit) + 1;
    regions->all = spaces_add_table(most * (sizeof(Region) + sizeof(uint32_t) + sizeof(RegionRole)));
    regions->order = (uint32_t *)(regions->all + most);
    regions->roles = (RegionRole *)(regions->order + most);
}

static Extent own_extent(size_t index)
{
    return (Extent){regions->all[index].first, region_extent(index).end};
}

static void count_new_regions(void)
{
    for (size_t index = regions->count; region_extent(index).start < OLD_SPACE->top; index++) {
        regions->all[index] = (Region){.first = region_extent(index).start, .live = UINT32_MAX};
        regions->roles[index] = ROLE_NONE;
        regions->count++;
    }
}

static void note_object(Ref object, size_t words)
{
    Ref end = object + (Ref)words;
    bool is_humongous = words >= regions_humongous_words();
    if (is_humongous)
        regions->all[region_index(object)].humongous = object;
    for (size_t index = region_index(object); index <= region_index(end - 1); index++) {
        Extent extent = region_extent(index);
        size_t middle = extent.start + region_words() / 2;
        regions->all[index].is_humongous |= is_humongous && object <= middle && middle < end;
        if (object < extent.start)
            regions->all[index].first = MIN(end, extent.end);
    }
}

/* An object that crosses a border or is humongous covers the start or the middle of a region. */
void regions_reset(void)
{
    regions->count = regions->lowest_free = 0;
    count_new_regions();
    for (size_t word = OLD_SPACE->start; word < OLD_SPACE->top;) {
        Ref object = spaces->starts[word >> BLOCK_SHIFT];
        note_object(object, object_end(object) - object);
        word = OLD_SPACE->start + align_up(object_end(object) - OLD_SPACE->start, regions_humongous_words());
    }
}

static void claim(size_t index)
{
    Region *region = &regions->all[index];
    if (region->is_free)
        OLD_SPACE->unused -= extent_words(own_extent(index));
    region->is_free = region->is_released = false;
    region->live = UINT32_MAX;
}

static void set_free(size_t index, Ref first)
{
    Region *region = &regions->all[index];
    claim(index);
    *region = (Region){.first = first, .live = UINT32_MAX, .is_free = true};
    regions->roles[index] = ROLE_NONE;
    regions->lowest_free = MIN(regions->lowest_free, (uint32_t)index);
    gap_make(own_extent(index));
    OLD_SPACE->unused += extent_words(own_extent(index));
}

/* The last region is about to get longer, if it is short. */
static void claim_last(void)
{
    if (region_index(OLD_SPACE->top) < regions->count)
        claim(regions->count - 1);
}

static Extent take_new(size_t least, bool may_map)
{
    Space *old = OLD_SPACE;
    for (;;) {
        size_t border = region_extent(region_index(old->top)).start + region_words();
        if (border > old->end && !(may_map && old_space_try_reach(border)))
            return (Extent){0};
        claim_last();
        Extent taken = {old->top, (Ref)border};
        old->top = taken.end;
        count_new_regions();
        if (extent_words(taken) >= least)
            return taken;
        gap_make(taken);
    }
}

Extent regions_take(size_t least, bool may_map)
{
    while (regions->lowest_free < regions->count && !regions->all[regions->lowest_free].is_free)
        regions->lowest_free++;
    for (size_t index = regions->lowest_free; index < regions->count; index++) {
        if (regions->all[index].is_free && extent_words(own_extent(index)) >= least) {
            claim(index);
            return own_extent(index);
        }
    }
    return least <= region_words() ? take_new(least, may_map) : (Extent){0};
}

Ref regions_take_run(size_t words)
{
    Ref object = 0;
    for (size_t index = regions->lowest_free; index < regions->count; index++) {
        Extent own = own_extent(index);
        if (!regions->all[index].is_free || !extent_words(own))
            object = 0;
        else if (!object || own.start != region_extent(index).start)
            object = own.start;
        if (!object || own.end - object < words)
            continue;
        for (size_t part = region_index(object); part <= index; part++)
            claim(part);
        if (region_index(object) < index && object + words < own.end)
            set_free(index, object + (Ref)words);
        else
            gap_make((Extent){object + (Ref)words, own.end});
        note_object(object, words);
        return object;
    }
    return 0;
}

Ref regions_take_top(size_t words)
{
    claim_last();
    Ref object = space_take(OLD_SPACE, words);
    count_new_regions();
    note_object(object, words);
    return object;
}

void regions_count_live(size_t index)
{
    Region *region = &regions->all[index];
    Extent extent = region_extent(index);
    bool has_live_head = region->first > extent.start && is_marked(extent.start);
    Extent current = spaces->current;
    if ((extent_words(current) && region_index(current.start) == index) ||
        (region->is_free && (has_live_head || region->first == extent.start)))
        return;
    size_t live = marks_count(extent) - (has_live_head ? region->first - extent.start : 0);
    if (region->humongous && !is_marked(region->humongous))
        region->humongous = 0;
    region->is_humongous &= is_marked(extent.start + (Ref)MIN(region_words() / 2, extent_words(extent) - 1));
    if (live || (has_live_head && region->first == extent.end))
        region->live = (uint32_t)live;
    else
        set_free(index, has_live_head ? region->first : extent.start);
}

void regions_scrub(Extent dead)
{
    size_t index = region_index(dead.start);
    if (regions->all[index].is_free)
        return;
    if (dead.start == region_extent(index).start)
        regions->all[index].first = dead.start;
    gap_make(dead);
}

void regions_begin_pause(Extent current)
{
    for (size_t index = 0; index < regions->count; index++) {
        Region *region = &regions->all[index];
        bool is_closed = region->is_free || regions->roles[index] == ROLE_CONDEMNED;
        region->scan_end = is_closed ? region->first : region_extent(index).end;
    }
    if (extent_words(current))
        regions->all[region_index(current.start)].scan_end = current.start;
}

Extent region_scanned_extent(size_t index)
{
    const Region *region = &regions->all[index];
    bool has_condemned_head = index > 0 && regions->roles[index - 1] == ROLE_CONDEMNED;
    return (Extent){has_condemned_head ? region->first : region_extent(index).start, region->scan_end};
}

void regions_free_evacuated(size_t index)
{
    set_free(index, regions->all[index].first);
    if (index + 1 == regions->count)
        return;
    Region *next = &regions->all[index + 1];
    Extent head = {region_extent(index + 1).start, next->first};
    if (!extent_words(head))
        return;
    if (next->is_free) {
        set_free(index + 1, head.start);
    } else {
        gap_make(head);
        next->first = head.start;
    }
}

void regions_trim(size_t kept)
{
    while (regions->count && regions->all[regions->count - 1].is_free) {
        size_t last = regions->count - 1;
        claim(last);
        regions->count -= regions->all[last].first == region_extent(last).start;
        space_lower_top(OLD_SPACE, regions->all[last].first);
    }
    regions->lowest_free = MIN(regions->lowest_free, regions->count);
    size_t passed = 0;
    for (size_t index = regions->lowest_free; index < regions->count; index++) {
        Region *region = &regions->all[index];
        if (!region->is_free || (passed += extent_words(own_extent(index))) <= kept || region->is_released)
            continue;
        gap_release_pages(own_extent(index));
        region->is_released = true;
    }
}

RegionCensus regions_census(void)
{
    RegionCensus census = {0};
    for (const Region *region = regions->all; region < regions->all + regions->count; region++) {
        census.humongous += region->is_humongous;
        census.old += !region->is_humongous && !region->is_free;
    }
    return census;
}
