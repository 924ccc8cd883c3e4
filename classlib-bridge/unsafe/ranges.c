/* A splay tree: it needs no recursion, and no order of addresses that a guest can bring about makes it slow. */
#include "classlib-bridge/unsafe/ranges.h"

#include "worker/memory/memory.h"

enum { LOWER, HIGHER, OVERLAPS };

static int side_of(const Range *node, uintptr_t start, uintptr_t end)
{
    if (end <= node->start)
        return LOWER;
    return start >= node->end ? HIGHER : OVERLAPS;
}

/* Brings to the root a range that overlaps [start, end), or else a neighbor. */
static Range *splay(Range *node, uintptr_t start, uintptr_t end)
{
    Range *trees[2] = {NULL, NULL};
    Range **tails[2] = {&trees[LOWER], &trees[HIGHER]};
    for (int side; (side = side_of(node, start, end)) != OVERLAPS && node->children[side];) {
        Range *child = node->children[side];
        if (side_of(child, start, end) == side && child->children[side]) {
            node->children[side] = child->children[!side];
            child->children[!side] = node;
            node = child;
        }
        *tails[!side] = node;
        tails[!side] = &node->children[side];
        node = node->children[side];
    }
    for (int side = LOWER; side <= HIGHER; side++) {
        *tails[side] = node->children[side];
        node->children[side] = trees[side];
    }
    return node;
}

const Range *ranges_find(RangeSet *set, uintptr_t start, uintptr_t end)
{
    if (!set->root)
        return NULL;
    set->root = splay(set->root, start, end);
    return side_of(set->root, start, end) == OVERLAPS ? set->root : NULL;
}

static void remove_root(RangeSet *set)
{
    Range *root = set->root;
    set->root = root->children[HIGHER];
    if (root->children[LOWER]) {
        set->root = splay(root->children[LOWER], root->start, root->end);
        set->root->children[HIGHER] = root->children[HIGHER];
    }
    memory_free(ARENA_NATIVE, root, sizeof(Range));
}

void ranges_add(RangeSet *set, uintptr_t start, uintptr_t end)
{
    for (const Range *found; (found = ranges_find(set, start, end)); remove_root(set)) {
        start = MIN(start, found->start);
        end = MAX(end, found->end);
    }
    Range *added = memory_allocate(ARENA_NATIVE, sizeof(Range));
    *added = (Range){.start = start, .end = end};
    if (set->root) {
        int side = side_of(set->root, start, end) == HIGHER;
        added->children[side] = set->root->children[side];
        added->children[!side] = set->root;
        set->root->children[side] = NULL;
    }
    set->root = added;
}

bool ranges_remove(RangeSet *set, uintptr_t start, uintptr_t end)
{
    bool removed = false;
    for (; ranges_find(set, start, end); removed = true)
        remove_root(set);
    return removed;
}
