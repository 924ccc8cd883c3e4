/* worker/jit/backend/emitter.h: the parts of the back end, for one another.
 *
 * Registers are allocated by a linear scan that writes the machine code as it goes. A value stays in its register
 * until that is needed for one that is wanted sooner; it is then stored in its slot, once on each path, and its
 * interval is thereby split. A merge takes over the registers of its most frequent predecessor, a loop header
 * chooses by the uses inside the loop, and moves on the other edges make them agree. Calls keep no register. */
#ifndef CORDON_WORKER_JIT_BACKEND_EMITTER_H
#define CORDON_WORKER_JIT_BACKEND_EMITTER_H

#include "worker/jit/backend/liveness.h"
#include "worker/jit/ir/facts.h"
#include "worker/jit/x86_64/convention.h"

/* Where a value is now. */
typedef struct {
    Register reg;
    Register hint;
    bool in_slot;
    uint32_t slot;      /* 1 + the index of the one slot that it ever uses. */
    uint32_t held;      /* 1 + its index in Emitter.held while it is live. */
    uint32_t last_use;  /* In the current block. */
    float lacking_slot; /* At a merge: the frequency of the edges on which it is not in its slot; or in no register. */
    float lacking_register;
} Place;

/* Where a value is at the border of a block. */
typedef struct {
    Node *value;
    Register reg;
    bool in_slot;
} Holding;

typedef struct {
    Holding *values;
    uint32_t count;
} Holdings;

typedef struct {
    Holdings entry; /* Kept for blocks with several predecessors. */
    Holdings exit;
    Fragment *label;
    Fragment *tail; /* What is written last: the moves of a jump, or the end of a return. */
    Chain chain;
} BlockCode;

typedef struct {
    CodeSite site;
    Fragment *fragment; /* site.offset is from its start. */
    Fragment *catch_block;
} PendingSite;

typedef struct {
    Graph *graph;
    Assembler assembler;
    Liveness liveness;
    Place *places;     /* By node id. */
    BlockCode *blocks; /* By block id. */
    Chain slow_paths;

    Block *block;
    Node *node;
    Node *occupants[REGISTER_COUNT];
    RegisterSet occupied;
    RegisterSet pinned; /* In use by the current node. */
    Register result;
    Node **held;
    uint32_t held_count;
    uint32_t *slot_ends; /* The last position at which each slot is spoken for. */
    uint32_t slot_count;

    /* An object that needs no card mark until the next safepoint: it is new, or has just had one. */
    const Node *marked_object;
    const Node *new_object;    /* Made since the last safepoint, so no snapshot has it. */
    const Node *scratch_array; /* The array whose address is still in SCRATCH. */
    uint32_t most_argument_slots;
    bool checks_stack;

    PendingSite *sites;
    uint32_t site_count;
    uint8_t *debug;
    uint32_t debug_size;
    uint32_t debug_capacity;
    uint32_t last_objects;
    uint32_t last_objects_size;
    Fragment *last_trap;
    CodeSite last_trap_site;
} Emitter;

static inline Place *place_of(const Emitter *emitter, const Node *value)
{
    return &emitter->places[value->id];
}

static inline const Lifetime *lifetime_of(const Emitter *emitter, const Node *value)
{
    return &emitter->liveness.values[value->id];
}

static inline RegisterSet registers_for(Kind kind)
{
    return kind_is_floating(kind) ? VECTOR_REGISTERS : GENERAL_REGISTERS;
}

static inline unsigned width_of(Kind kind)
{
    return kind_is_wide(kind) ? WIDE : 0;
}

/* ---- registers.c. All but `define` come before a node's first branch, since they may write moves. ---- */

/* Each of these keeps its register for the rest of the current node. */
Register use_register(Emitter *emitter, Node *value);
/* A register or memory. */
Operand use_operand(Emitter *emitter, Node *value);
Register take_temporary(Emitter *emitter, RegisterSet among);
void take_fixed(Emitter *emitter, Register reg);
/* The register for the current node's value. It may be one of `reusable` whose value dies at this node. */
Register define(Emitter *emitter, RegisterSet reusable);

#define ANY_OPERAND (~(RegisterSet)0)

bool dies_here(const Emitter *emitter, const Node *value);
/* Whether `value` is a constant that fits an instruction's 32-bit immediate. */
bool is_immediate(const Node *value);

Operand slot_of(Emitter *emitter, const Node *value);
/* Where a value that is no constant can be read now. */
Operand location_of(Emitter *emitter, const Node *value);
/* Before a call: stores the values in `clobbered` that outlive it. After its arguments are moved: forgets them. */
void save_registers(Emitter *emitter, RegisterSet clobbered);
void forget_registers(Emitter *emitter, RegisterSet clobbered);

/* Starts to track a value, in a register, its slot, or both. */
void hold(Emitter *emitter, Node *value, Register reg, bool in_slot);
void release(Emitter *emitter, Node *value);
void release_dead(Emitter *emitter, uint32_t position);
/* A register of `free` for the value, by its hints. */
Register choose_register(const Emitter *emitter, const Node *value, RegisterSet free);

void begin_node(Emitter *emitter, Node *node);
void finish_node(Emitter *emitter);

/* ---- borders.c ---- */

/* Sets up the registers for the start of `block`, whose forward predecessors have been written. */
void enter_block(Emitter *emitter, Block *block);
void leave_block(Emitter *emitter);
/* Writes the moves for the edge out of a block that ends with a jump, once all blocks have been written. */
void write_edge_moves(Emitter *emitter, const Block *from);

/* ---- x86_64/moves.c ---- */

typedef struct {
    Operand to;
    Operand from;
    const Node *constant; /* Instead of `from`. */
} Move;

/* The move of a value, from wherever it is now. */
Move move_of(Emitter *emitter, Operand to, const Node *value);
/* Makes the moves as if at once. May destroy both scratch registers and the flags. */
void write_moves(Emitter *emitter, Move *moves, size_t count);
void load_constant(Emitter *emitter, Register reg, const Node *constant);
/* A floating-point constant, or a reference other than null, as memory. */
Operand constant_operand(Emitter *emitter, const Node *constant);

/* ---- sites.c ---- */

/* Records a site for the current node, `ahead` bytes past the code written so far. */
PendingSite *record_site(Emitter *emitter, CodeSite site, uint32_t ahead);
/* Fills in a site's scope and objects from the current node and places. */
void describe_site(Emitter *emitter, CodeSite *site);
/* Gives the code its sites and debug information, once it is linked. */
void finish_sites(Emitter *emitter);

/* ---- x86_64/emit_*.c ---- */

void emit_arithmetic(Emitter *emitter, Node *node);
void emit_floating(Emitter *emitter, Node *node);
void emit_conversion(Emitter *emitter, Node *node);
void emit_access(Emitter *emitter, Node *node);
void emit_atomic(Emitter *emitter, Node *node);
void emit_object_operation(Emitter *emitter, Node *node);
void emit_control(Emitter *emitter, Node *node);
void emit_vector_loop(Emitter *emitter, Node *node);
void emit_select(Emitter *emitter, Node *node);
/* Sets the flags, and returns the code that says that the test holds. */
ConditionCode emit_test(Emitter *emitter, Test test);

/* Once the size of the frame is known. */
void emit_prologue(Emitter *emitter, Chain *chain);
void emit_epilogue(Emitter *emitter);

/* Stores a value in a word of the Transfer. */
void emit_to_transfer(Emitter *emitter, const Node *value, uint32_t place);
/* Stops for the driver, with the registers saved. */
void emit_request(Emitter *emitter, CodeSite site);
/* Leaves the hot code, which goes on at `resume`, to write the slow path `label`; and comes back. */
Chain *begin_slow_path(Emitter *emitter, Fragment *label, Fragment *resume);
void end_slow_path(Emitter *emitter, Chain *hot, Fragment *resume);
/* A slow path that is only a request. */
void emit_slow_request(Emitter *emitter, Fragment *label, CodeSite site);

#endif
