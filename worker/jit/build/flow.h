/* worker/jit/build/flow.h: the control flow of a method's bytecode: its blocks, loops, live locals and frequencies. */
#ifndef CORDON_WORKER_JIT_BUILD_FLOW_H
#define CORDON_WORKER_JIT_BUILD_FLOW_H

#include "worker/interp/script.h"
#include "worker/jit/bitset.h"
#include "worker/jit/ir/graph.h"

typedef struct FlowBlock {
    uint32_t start;
    uint32_t last; /* The bci of its last instruction. */
    uint32_t end;
    uint32_t order; /* In reverse postorder, or UNORDERED if the entry does not reach it. */
    uint32_t mark;
    uint32_t normal_count; /* The successors after these are handlers. */
    uint32_t successor_count;
    uint32_t predecessor_count;
    struct FlowBlock **successors; /* Of a conditional branch: not taken, then taken. */
    struct FlowBlock **predecessors;
    /* Of a loop header: the orders of the loop's blocks, the locals that they store, and iterations for each entry. */
    uint64_t *members;
    uint64_t *stored;
    float trips;
    float frequency;
    /* The header of a loop around the entry. Going there would turn the loop nest inside out. */
    bool is_outside;
} FlowBlock;

#define UNORDERED UINT32_MAX

typedef struct {
    FlowBlock **block_at; /* By bci, for a block's first instruction. */
    FlowBlock **order;
    uint32_t count;
    uint32_t local_words;
    uint64_t *live;
    uint32_t warm_size; /* Bytes in the blocks that the profile has seen run. */
    bool irreducible;
} Flow;

/* The flow from `entry_bci`, or NULL for a method that has subroutines or is too large. */
Flow *flow_analyze(Pool *pool, const Method *method, uint32_t entry_bci);

/* The locals that some path from the instruction at `bci` reads before it writes them. */
static inline const uint64_t *flow_live(const Flow *flow, uint32_t bci)
{
    return flow->live + (size_t)bci * flow->local_words;
}

/* The kind of value in a local that is live at the start of `block`. */
Kind flow_local_kind(Pool *pool, const Flow *flow, const Method *method, FlowBlock *block, uint32_t local);

/* Whether an edge that does not go forward closes a proper loop. The builder leaves other such edges to the
 * interpreter, so its graphs are reducible. */
static inline bool flow_closes_loop(const FlowBlock *from, const FlowBlock *to)
{
    return to->members && bitset_has(to->members, from->order);
}

/* How likely the conditional branch is to be taken. Never quite 0 or 1. */
float branch_probability(const Branch *branch);

#endif
