#include "worker/gc/free_lists.h"

/* Each length below EXACT_WORDS has a list, and then each eighth of a doubling. */
enum {
    LEAST_WORDS = 4,
    EXACT_SHIFT = 6,
    EXACT_WORDS = 1 << EXACT_SHIFT,
    STEP_SHIFT = 3,
    LIST_COUNT = 192,
    LONG_WORDS = SPACE_STEP >> WORD_SHIFT,
};

typedef struct {
    Ref heads[LIST_COUNT];
    uint64_t occupied[LIST_COUNT / 64];
} FreeLists;

MODULE_STATE(FreeLists, lists, STATE_FREE_LISTS);

static Ref *link_of(Ref gap)
{
    return &OBJECT_FIELD(Ref, gap, OBJECT_FIELDS_OFFSET);
}

static Extent extent_of(Ref gap)
{
    return (Extent){gap, gap + object_header(gap)->mark};
}

static size_t list_for(size_t words)
{
    if (words < EXACT_WORDS)
        return words;
    size_t power = floor_log2(words);
    return EXACT_WORDS + ((power - EXACT_SHIFT - 1) << STEP_SHIFT) + (words >> (power - STEP_SHIFT));
}

void free_lists_clear(void)
{
    *lists = (FreeLists){0};
}

void free_lists_add(Extent gap)
{
    if (extent_words(gap) < LEAST_WORDS)
        return;
    size_t list = list_for(extent_words(gap));
    *link_of(gap.start) = lists->heads[list];
    lists->heads[list] = gap.start;
    lists->occupied[list / 64] |= (uint64_t)1 << list % 64;
    OLD_SPACE->unused += extent_words(gap);
}

static Extent unlink_gap(size_t list, Ref *link)
{
    Extent gap = extent_of(*link);
    *link = *link_of(gap.start);
    __builtin_prefetch(object_address(*link), 1);
    if (!lists->heads[list])
        lists->occupied[list / 64] &= ~((uint64_t)1 << list % 64);
    OLD_SPACE->unused -= extent_words(gap);
    return gap;
}

Extent free_lists_take(size_t least)
{
    if (least > FREE_LISTS_MOST_WORDS)
        return (Extent){0};
    size_t list = list_for(least);
    list += !lists->heads[list] || extent_words(extent_of(lists->heads[list])) < least;
    for (; list < LIST_COUNT; list = (list | 63) + 1) {
        uint64_t bits = lists->occupied[list / 64] >> list % 64;
        if (bits) {
            list += (size_t)__builtin_ctzl(bits);
            return unlink_gap(list, &lists->heads[list]);
        }
    }
    return (Extent){0};
}

static bool give_up_last_gap(void)
{
    for (size_t list = list_for(LONG_WORDS); list < LIST_COUNT; list++) {
        for (Ref *link = &lists->heads[list]; *link; link = link_of(*link)) {
            if (extent_of(*link).end == OLD_SPACE->top) {
                space_lower_top(OLD_SPACE, unlink_gap(list, link).start);
                return true;
            }
        }
    }
    return false;
}

void free_lists_trim(size_t kept)
{
    while (give_up_last_gap())
        continue;
    size_t resident = OLD_SPACE->unused;
    for (size_t list = LIST_COUNT - 1; list >= list_for(LONG_WORDS); list--) {
        for (Ref gap = lists->heads[list]; gap && resident > kept; gap = *link_of(gap)) {
            gap_release_pages(extent_of(gap));
            resident -= extent_words(extent_of(gap));
        }
    }
}
