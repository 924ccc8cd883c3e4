#include "worker/gc/candidates.h"

#include "worker/gc/goal.h"

#include <stdlib.h>

enum {
    CHUNK_CARDS = 31,
    /* HotSpot's G1MixedGCLiveThresholdPercent and G1HeapWastePercent. */
    MOST_LIVE_PERCENT = 85,
    WASTE_PERCENT = 5,
};

typedef struct {
    uint32_t previous; /* An index in the table, or zero. */
    uint32_t cards[CHUNK_CARDS];
} Chunk;

/* regions->order has the best first: from `condemned` to `next` those of this pause, then to `count` the rest. */
typedef struct {
    uint32_t condemned;
    uint32_t next;
    uint32_t count;
    _Atomic uint32_t chunks_used;
} Candidates;

MODULE_STATE(Candidates, candidates, STATE_CANDIDATES);

static Chunk *chunk_at(uint32_t index)
{
    return (Chunk *)spaces->spare + index;
}

static size_t chunk_capacity(void)
{
    return spaces->spare_size / sizeof(Chunk);
}

void candidates_initialize(void)
{
    *candidates = (Candidates){0};
}

void candidates_clear(void)
{
    for (size_t place = candidates->condemned; place < candidates->count; place++)
        regions->roles[regions->order[place]] = ROLE_NONE;
    if (candidates->chunks_used)
        table_clear(spaces->spare, MIN(candidates->chunks_used + 1, chunk_capacity()) * sizeof(Chunk));
    *candidates = (Candidates){0};
}

bool candidates_exist(void)
{
    return candidates->condemned < candidates->count;
}

size_t candidates_words(void)
{
    return (candidates->count - candidates->next) * region_words();
}

static size_t garbage_in(size_t index)
{
    const Region *region = &regions->all[index];
    size_t own = region_extent(index).end - region->first;
    return own > region->live ? own - region->live : 0;
}

static int by_live_words(const void *left, const void *right)
{
    uint32_t first = regions->all[*(const uint32_t *)left].live;
    uint32_t second = regions->all[*(const uint32_t *)right].live;
    return (first > second) - (first < second);
}

void candidates_choose(void)
{
    uint32_t count = 0;
    for (uint32_t index = 0; index < regions->count; index++) {
        const Region *region = &regions->all[index];
        /* The last region could grow, and be copied to. */
        bool is_whole = extent_words(region_extent(index)) == region_words();
        if (is_whole && !region->humongous && garbage_in(index) * 100 > region_words() * (100 - MOST_LIVE_PERCENT))
            regions->order[count++] = index;
    }
    qsort(regions->order, count, sizeof *regions->order, by_live_words);
    size_t tolerated = (space_used(OLD_SPACE) >> WORD_SHIFT) / 100 * WASTE_PERCENT;
    for (size_t wasted = 0; count && (wasted += garbage_in(regions->order[count - 1])) < tolerated;)
        count--;
    *candidates = (Candidates){.count = count};
    for (size_t place = 0; place < count; place++) {
        Region *region = &regions->all[regions->order[place]];
        region->last_chunk = region->card_count = region->last_card = 0;
        regions->roles[regions->order[place]] = ROLE_CANDIDATE;
    }
}

static bool add_card(Region *region, uint32_t card)
{
    if (region->card_count % CHUNK_CARDS == 0) {
        uint32_t chunk = atomic_fetch_add(&candidates->chunks_used, 1) + 1;
        if (chunk >= chunk_capacity())
            return false;
        chunk_at(chunk)->previous = region->last_chunk;
        region->last_chunk = chunk;
    }
    chunk_at(region->last_chunk)->cards[region->card_count++ % CHUNK_CARDS] = card;
    region->last_card = card;
    return true;
}

void candidates_remember(const Ref *slot, Ref target)
{
    Ref word = word_of(slot);
    size_t index = region_index(target);
    Region *region = &regions->all[index];
    if (is_young(word) || (region_index(word) == index && word >= region->first) ||
        region->last_card == word >> BLOCK_SHIFT)
        return;
    spin_lock(&region->lock);
    if (!add_card(region, word >> BLOCK_SHIFT))
        regions->roles[index] = ROLE_NONE;
    spin_unlock(&region->lock);
}

static void dirty_remembered_cards(const Region *region)
{
    size_t count = (region->card_count - 1) % CHUNK_CARDS + 1;
    for (uint32_t chunk = region->last_chunk; chunk; chunk = chunk_at(chunk)->previous, count = CHUNK_CARDS) {
        for (size_t index = 0; index < count; index++)
            CARDS[chunk_at(chunk)->cards[index]] = CARD_DIRTY;
    }
}

size_t candidates_condemn(size_t budget, size_t room)
{
    size_t work = 0;
    for (size_t live = 0; candidates->next < candidates->count; candidates->next++) {
        size_t index = regions->order[candidates->next];
        const Region *region = &regions->all[index];
        if (regions->roles[index] != ROLE_CANDIDATE)
            continue;
        size_t more = goal_work(region->live + 1, region->card_count);
        if ((live += region->live) > room || (work && work + more > budget))
            break;
        work += more;
        regions->roles[index] = ROLE_CONDEMNED;
        dirty_remembered_cards(region);
    }
    /* With no room to copy even the best, none of them will ever go. */
    if (!work)
        candidates_clear();
    return work;
}

void candidates_free_condemned(void)
{
    for (; candidates->condemned < candidates->next; candidates->condemned++) {
        size_t index = regions->order[candidates->condemned];
        if (regions->roles[index] == ROLE_CONDEMNED)
            regions_free_evacuated(index);
    }
    if (!candidates_exist())
        candidates_clear();
}
