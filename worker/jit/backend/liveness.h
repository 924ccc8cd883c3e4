/* worker/jit/backend/liveness.h: where each value is needed, along the order of blocks. */
#ifndef CORDON_WORKER_JIT_BACKEND_LIVENESS_H
#define CORDON_WORKER_JIT_BACKEND_LIVENESS_H

#include "worker/jit/ir/graph.h"

typedef struct {
    uint32_t position; /* Nodes are two apart. The odd position after a call is where its frame state is read. */
    /* From its definition, or a phi's first predecessor, to the last place where it is live. */
    uint32_t start;
    uint32_t end;
    uint32_t shared; /* 1 + its number among the values that outlive their block; else zero. */
    /* The positions at which an instruction on a warm path wants it, rising. */
    uint32_t *uses;
    uint32_t use_count;
    Node *phi; /* One that it flows into. */
} Lifetime;

typedef struct {
    uint64_t *live_in;  /* Without its own phis. */
    uint64_t *live_out; /* With what the successor's phis take from it. */
    uint32_t start;
    uint32_t end;
    bool is_cold; /* Rare within its loop. */
} BlockLifetime;

typedef struct {
    Lifetime *values;      /* By node id. */
    BlockLifetime *blocks; /* By block id. */
    Node **shared;
    uint32_t shared_count;
    uint32_t words;
    float *frequency_at; /* By position / 2. */
} Liveness;

static inline bool node_needs_place(const Node *value)
{
    return !node_is_constant(value) && !(value->flags & NODE_VIRTUAL);
}

/* For a clean, ordered graph. May fail it. */
void liveness_analyze(Liveness *liveness, Graph *graph);

#endif
