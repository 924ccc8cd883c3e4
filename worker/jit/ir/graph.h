/* worker/jit/ir/graph.h: the compiler's SSA form.
 *
 * Nodes sit in blocks, in the order in which they run; only constants float. A node has no list of its uses: a pass
 * that replaces one leaves a forwarding pointer, and graph_clean follows them all at once. No edge is critical, and a
 * loop header's first predecessor is its one preheader. Whatever can fail or stop carries a FrameState, from which
 * the interpreter can take over. All memory comes from the graph's pool. */
#ifndef CORDON_WORKER_JIT_IR_GRAPH_H
#define CORDON_WORKER_JIT_IR_GRAPH_H

#include "worker/jit/code.h"

typedef enum __attribute__((packed)) { KIND_VOID, KIND_INT, KIND_LONG, KIND_FLOAT, KIND_DOUBLE, KIND_REF } Kind;

enum {
    /* Equal inputs give an equal result, so it is numbered, and dropped if unused. */
    IS_VALUE = 1 << 0,
    /* A value that is safe to compute anywhere. */
    IS_PURE = 1 << 1 | IS_VALUE,
    COMMUTES = 1 << 2,
    /* Dropped if unused, but not numbered. */
    IS_REMOVABLE = 1 << 3,
    /* The collector can run in it. */
    IS_SAFEPOINT = 1 << 4,
    /* It destroys every register. */
    IS_CALL = 1 << 5,
    ENDS_BLOCK = 1 << 6,
};

/* Inputs, and what else a node holds, are given beside each. Classes and methods are ints: their metadata ids. */
/* clang-format off */
#define IR_OPERATIONS(X) \
    X(CONSTANT,        IS_PURE)            /* value: bits, sign-extended; for a reference, 1 + its embedded object */ \
    X(PARAMETER,       IS_REMOVABLE)       /* value: a byte offset in the Transfer, or in its image in registers */ \
    X(PHI,             IS_REMOVABLE)       /* one for each predecessor */ \
    X(CAUGHT,          0)                  /* the exception, first in a catch block */ \
    X(ADD,             IS_PURE | COMMUTES) \
    X(SUBTRACT,        IS_PURE) \
    X(MULTIPLY,        IS_PURE | COMMUTES) \
    X(DIVIDE,          IS_VALUE)           /* an integer divisor has been checked for zero */ \
    X(REMAINDER,       IS_VALUE)           /* integers only */ \
    X(DIVIDE_UNSIGNED, IS_VALUE) \
    X(REMAINDER_UNSIGNED, IS_VALUE) \
    X(MULTIPLY_HIGH,   IS_PURE | COMMUTES) \
    X(MULTIPLY_HIGH_UNSIGNED, IS_PURE | COMMUTES) \
    X(COMPRESS_BITS,   IS_PURE)            /* value, mask */ \
    X(EXPAND_BITS,     IS_PURE) \
    X(AND,             IS_PURE | COMMUTES) \
    X(OR,              IS_PURE | COMMUTES) \
    X(XOR,             IS_PURE | COMMUTES) \
    X(SHIFT_LEFT,      IS_PURE)            /* the distance is an int, of which only the low bits count */ \
    X(SHIFT_RIGHT,     IS_PURE) \
    X(SHIFT_UNSIGNED,  IS_PURE) \
    X(ROTATE_RIGHT,    IS_PURE)            /* by a constant */ \
    X(MINIMUM,         IS_PURE | COMMUTES) /* as Math.min */ \
    X(MAXIMUM,         IS_PURE | COMMUTES) \
    X(NEGATE,          IS_PURE) \
    X(ABSOLUTE,        IS_PURE) \
    X(SQUARE_ROOT,     IS_PURE) \
    X(ROUND,           IS_PURE)            /* value: a RoundingMode */ \
    X(MULTIPLY_ADD,    IS_PURE)            /* a * b + c, fused */ \
    X(COUNT_ONES,      IS_PURE) \
    X(LEADING_ZEROS,   IS_PURE) \
    X(TRAILING_ZEROS,  IS_PURE) \
    X(REVERSE_BYTES,   IS_PURE) \
    X(CONVERT,         IS_PURE)            /* as Java casts between int, long, float and double */ \
    X(ZERO_EXTEND,     IS_PURE) \
    X(NARROW,          IS_PURE)            /* type: byte, char or short */ \
    X(REINTERPRET,     IS_PURE) \
    X(COMPARE,         IS_PURE)            /* -1, 0 or 1; value: the result when unordered */ \
    X(SELECT,          IS_PURE)            /* left, right, if true, if false; condition */ \
    X(AS_REFERENCE,    IS_REMOVABLE)       /* an int that a leaf has just returned */ \
    X(CLASS_OF,        IS_VALUE)           /* an object that is not null */ \
    X(ARRAY_LENGTH,    IS_VALUE)           /* type: the elements', if known */ \
    X(METADATA,        IS_VALUE)           /* an id; value: the offset of a word that never changes; type */ \
    X(MIRROR,          IS_VALUE)           /* a class */ \
    X(IS_SUBTYPE,      IS_VALUE)           /* class, supertype */ \
    X(FIND_METHOD,     IS_VALUE | IS_SAFEPOINT) /* class; method: an interface's. Traps if it is not implemented */ \
    X(CLASS_IS_OPEN,   IS_REMOVABLE)       /* class: class_is_open_to, as 0 or 1 */ \
    X(CURRENT_THREAD,  IS_REMOVABLE) \
    X(NEWEST_LOCK,     IS_REMOVABLE)       /* the object on top of the lock stack */ \
    X(LOAD_FIELD,      IS_REMOVABLE)       /* object; field, type */ \
    X(LOAD_ELEMENT,    IS_REMOVABLE)       /* array, index, both checked; type */ \
    X(LOAD_RAW,        IS_REMOVABLE)       /* object or null, long offset or address; type */ \
    X(STORE_FIELD,     0)                  /* as the loads, with the value last */ \
    X(STORE_ELEMENT,   0) \
    X(STORE_RAW,       0) \
    X(VECTOR_LOOP,     0)                  /* see vector.h */ \
    X(COMPARE_EXCHANGE, 0)                 /* as STORE_RAW, and what it expects; gives the old value, like the next two */ \
    X(EXCHANGE,        0) \
    X(EXCHANGE_ADD,    0) \
    X(FENCE,           0)                  /* later loads see what other threads have done; value: and follow stores */ \
    X(KEEP_ALIVE,      0) \
    X(CACHED_BOX,      IS_PURE)            /* as BOX, but gives the cache itself where that would allocate */ \
    X(BOX,             IS_REMOVABLE | IS_SAFEPOINT) /* int or long, cache from BOX_CACHE_LOW up; field: the value's */ \
    X(NEW_OBJECT,      IS_REMOVABLE | IS_SAFEPOINT) /* class */ \
    X(NEW_EXCEPTION,   IS_REMOVABLE | IS_SAFEPOINT) /* two ints; value: their FailedCheck */ \
    X(NEW_ARRAY,       IS_SAFEPOINT)       /* length, array class; type: the elements' */ \
    X(NEW_NESTED_ARRAY, IS_SAFEPOINT)      /* lengths; class */ \
    X(LOCK,            IS_SAFEPOINT)       /* object */ \
    X(UNLOCK,          0)                  /* pops the lock stack; locked: the object if known, which is no use of it */ \
    X(POLL,            IS_SAFEPOINT)       /* at a loop's start; in the quick tier it also counts */ \
    X(GUARD,           0)                  /* left, right; traps for `reason` unless `condition` holds */ \
    X(CALL,            IS_SAFEPOINT | IS_CALL) /* method, arguments; type: the result's */ \
    X(CALL_LEAF,       IS_CALL)            /* arguments; value: the Leaf; type: if set, it writes only such elements */ \
    X(JUMP,            ENDS_BLOCK) \
    X(BRANCH,          ENDS_BLOCK)         /* left, right; condition; to the first successor if it holds */ \
    X(SWITCH,          ENDS_BLOCK)         /* a checked index; table */ \
    X(CATCHING,        ENDS_BLOCK)         /* after a call; to the second successor if that throws */ \
    X(RETURN,          ENDS_BLOCK) \
    X(THROW,           ENDS_BLOCK | IS_SAFEPOINT) \
    X(TRAP,            ENDS_BLOCK)         /* reason */
/* clang-format on */

#define IR_AS_ENUM(name, traits) IR_##name,
typedef enum __attribute__((packed)) { IR_OPERATIONS(IR_AS_ENUM) IR_OPERATION_COUNT } Operation;
#undef IR_AS_ENUM

extern const uint8_t operation_traits[IR_OPERATION_COUNT];

/* The set of outcomes for which a comparison holds. */
typedef enum __attribute__((packed)) {
    IF_LESS = 1 << 0,
    IF_EQUAL = 1 << 1,
    IF_GREATER = 1 << 2,
    IF_UNORDERED = 1 << 3, /* Floating point only. */
    IF_UNSIGNED = 1 << 4,  /* Not an outcome: how integers are ordered. */
    IF_NOT_EQUAL = IF_LESS | IF_GREATER,
    IF_AT_MOST = IF_LESS | IF_EQUAL,
    IF_AT_LEAST = IF_GREATER | IF_EQUAL,
    IF_ORDERED = IF_LESS | IF_EQUAL | IF_GREATER,
    IF_BELOW = IF_LESS | IF_UNSIGNED,
} Condition;

typedef enum { ROUND_NEAREST, ROUND_DOWN, ROUND_UP } RoundingMode;

enum {
    NODE_NON_NULL = 1 << 0,
    NODE_EXACT = 1 << 1,       /* Its class is `bound` itself. */
    NODE_IMMUTABLE = 1 << 2,   /* A load whose variable no later store changes. */
    NODE_ORDERED = 1 << 3,     /* A load that other threads' stores must reach: it is a FENCE too. */
    NODE_MAY_FAULT = 1 << 4,   /* A null guard that an access may stand in for; or that access. */
    NODE_VIRTUAL = 1 << 5,     /* An allocation that was removed; only frame states and snapshots mention it. */
    NODE_READS_ONLY = 1 << 6,  /* A leaf call that writes nothing in the heap. */
    NODE_HEAP_BASED = 1 << 7,  /* A raw access whose object is not null. */
    NODE_NO_OVERFLOW = 1 << 8, /* A division that is not the smallest number by -1. */
    NODE_PEEKS = 1 << 15,      /* A load of a referent that is only compared, and so need not keep it alive. */
};

typedef struct Node Node;
typedef struct Block Block;
typedef struct Loop Loop;

/* One activation, as the interpreter would hold it. */
typedef struct FrameState {
    struct FrameState *parent;
    Method *method;
    uint32_t mark;
    uint32_t encoded; /* The back end's: the offset of its last record. */
    uint32_t encoded_size;
    uint32_t elided_locks; /* Only these locks' objects are uses. */
    uint16_t bci;
    uint16_t local_count;
    uint16_t stack_count;
    uint16_t lock_count;
    Node *values[]; /* Locals, operands, locks. NULL where dead, and after a wide value. */
} FrameState;

typedef struct {
    Node *value;
    uint32_t offset;
    BasicType type;
} SnapshotField;

/* The fields that a removed allocation would have at some node. */
typedef struct Snapshot {
    struct Snapshot *next;
    Node *allocation;
    uint32_t count;
    SnapshotField fields[];
} Snapshot;

typedef struct {
    uint32_t count;
    uint16_t successors[];
} JumpTable;

struct Node {
    Operation operation;
    Kind kind;
    Condition condition;
    BasicType type;
    TrapReason reason;
    uint8_t stable_dimensions; /* Of a constant array from a @Stable field. */
    uint16_t flags;
    uint32_t id;
    uint32_t mark;
    uint32_t input_count;
    Node **inputs;
    union {
        int64_t value;
        Class *class;
        Field *field;
        Method *method;
        JumpTable *table;
        Node *locked;
        const struct VectorLoop *vector;
    };
    /* A reference is null or an instance of this. NULL for Object. It must hold wherever the node is moved to. */
    Class *bound;
    struct Fact *facts;
    FrameState *state;
    Snapshot *snapshots;
    Block *block;
    Node *previous;
    Node *next;
    Node *replacement;
    Node *next_in_bucket;
};

struct Block {
    uint32_t id;
    uint32_t mark;
    Node *first; /* Phis come first. */
    Node *last;
    Block **predecessors;
    Block **successors;
    uint32_t predecessor_count;
    uint32_t successor_count;
    Block *dominator;
    Block *far_dominator; /* A skew-binary skip pointer, which makes block_dominates logarithmic. */
    uint32_t dominator_depth;
    float frequency; /* Runs for each entry to the method. */
    /* Of a loop header: the preheader's jump, which keeps a frame state for as long as guards may move there. */
    Node *entry;
    Loop *loop; /* The innermost, after graph_order. */
    Block *next;
};

struct Loop {
    Block *header;
    Block *last; /* Its blocks are those from `header` to here. */
    Loop *parent;
    Loop *next; /* Inner loops come before outer ones. */
    Block *ready;
    bool has_inner;
};

/* An embedded object, with all that passes may know of it. */
typedef struct {
    EmbeddedObject record;
    Ref object; /* Not while the graph is detached. */
    Class *class;
    uint32_t detail;   /* Its code_shape_detail. */
    uint32_t stand_by; /* While it is detached: a weak global, if the record had none. */
} KnownObject;

typedef struct {
    Pool pool;
    CompiledMethod *code;
    const char *failure;
    size_t memory_limit;
    Block *entry; /* Blocks are chained so that only backward edges go to an earlier one. */
    Block *last_block;
    Loop *loops;
    uint32_t node_count;
    uint32_t block_count;
    uint32_t mark;
    /* Where new nodes go: before `cursor`, or at the end of `block` if that is NULL. */
    Block *block;
    Node *cursor;
    Node **buckets;
    uint32_t bucket_mask;
    uint32_t numbered_count;
    KnownObject *objects;
    Assumption *assumptions;
    uint32_t object_count;
    uint32_t assumption_count;
    bool is_detached;      /* See constants_detach. */
    bool expands_division; /* Division by a constant becomes multiplication: best done once signs are known. */
    bool irregular_locks;  /* Some UNLOCK's object is not the one that its LOCK names. */
} Graph;

#define FOR_EACH_BLOCK(variable, graph) for (Block *variable = (graph)->entry; variable; variable = variable->next)
#define FOR_EACH_BLOCK_IN(variable, in_loop) \
    for (Block *variable = (in_loop)->header; variable != (in_loop)->last->next; variable = variable->next)
/* The node may be removed meanwhile. */
#define FOR_EACH_NODE(variable, in_block)                                                              \
    for (Node *variable = (in_block)->first, *following_ = variable ? variable->next : NULL; variable; \
         variable = following_, following_ = variable ? variable->next : NULL)

/* Appends to an array in a pool, doubling it whenever its count is a power of two. Gives the new element. */
#define POOL_APPEND(pool, array, count) ((array) = pool_grow(pool, array, count, sizeof *(array)), &(array)[(count)++])
void *pool_grow(Pool *pool, void *array, size_t count, size_t element_size);

void graph_open(Graph *graph, CompiledMethod *code);
/* Records the first reason. Passes then stop as soon as they can. */
void graph_fail(Graph *graph, const char *reason);
/* Also fails the graph if it has outgrown its memory. */
bool graph_has_failed(Graph *graph);
/* Whether the memory limit has room for a large block in a graph's pool. */
MUST_CHECK bool graph_may_take(size_t size);

/* Whether the code must be atomic and ordered for other cores. If not, it is marked as unfit for them. */
bool graph_needs_atomics(Graph *graph);

static inline uint32_t graph_new_mark(Graph *graph)
{
    return ++graph->mark;
}

static inline void graph_move_to(Graph *graph, Block *block, Node *cursor)
{
    graph->block = block;
    graph->cursor = cursor;
}

Block *block_new(Graph *graph, Block *dominator, float frequency);
void block_link(Graph *graph, Block *from, Block *to);
/* Also drops the edge's inputs from phis. */
void block_unlink(Block *from, Block *to);
void block_set_dominator(Block *block, Block *dominator);
bool block_dominates(const Block *upper, const Block *lower);
Block *block_common_dominator(Block *first, Block *second);
uint32_t block_predecessor_index(const Block *block, const Block *predecessor);

static inline bool block_is_loop_header(const Block *block)
{
    return block->loop && block->loop->header == block;
}

static inline bool loop_contains(const Loop *loop, const Block *block)
{
    return block && block->id >= loop->header->id && block->id <= loop->last->id;
}

/* A node in no block. */
Node *node_new(Graph *graph, Operation operation, Kind kind, uint32_t input_count, Node *const *inputs);
#define NODE(graph, operation, kind, ...) \
    node_new(graph, operation, kind, COUNT_OF(((Node *[]){__VA_ARGS__})), (Node *[]){__VA_ARGS__})

/* Puts it at the graph's cursor as it is. See graph_add. */
Node *node_insert(Graph *graph, Node *node);
void node_remove(Node *node);
void node_replace(Node *node, Node *replacement);
/* An empty phi, first in `block`. */
Node *phi_new(Graph *graph, Block *block, Kind kind);
void phi_append(Graph *graph, Node *phi, Node *input);

static inline bool node_has(const Node *node, unsigned traits)
{
    return (operation_traits[node->operation] & traits) == traits;
}

static inline bool node_is_constant(const Node *node)
{
    return node->operation == IR_CONSTANT;
}

static inline bool node_is_allocation(const Node *node)
{
    return node->operation >= IR_NEW_OBJECT && node->operation <= IR_NEW_NESTED_ARRAY;
}

static inline bool node_equals(const Node *node, int64_t value)
{
    return node->operation == IR_CONSTANT && node->value == value;
}

static inline Node *node_resolved(Node *node)
{
    while (node && node->replacement)
        node = node->replacement;
    return node;
}

static inline bool kind_is_floating(Kind kind)
{
    return kind == KIND_FLOAT || kind == KIND_DOUBLE;
}

static inline bool kind_is_wide(Kind kind)
{
    return kind == KIND_LONG || kind == KIND_DOUBLE;
}

Kind kind_of_type(BasicType type);

static inline Condition condition_negated(Condition condition, Kind operands)
{
    return condition ^ (kind_is_floating(operands) ? IF_ORDERED | IF_UNORDERED : IF_ORDERED);
}

/* The same condition with its operands exchanged. */
static inline Condition condition_mirrored(Condition condition)
{
    return (condition & ~IF_NOT_EQUAL) | (condition & IF_LESS ? IF_GREATER : 0) |
           (condition & IF_GREATER ? IF_LESS : 0);
}

typedef void (*UseVisitor)(Node **use, void *context);

/* Visits what deoptimizing at `node` would read, removed allocations included. States that carry `mark` are skipped,
 * and the others get it. */
static ALWAYS_INLINE void node_visit_state_uses(Node *node, uint32_t mark, UseVisitor visit, void *context)
{
    for (FrameState *state = node->state; state && state->mark != mark; state = state->parent) {
        state->mark = mark;
        uint32_t count = (uint32_t)state->local_count + state->stack_count;
        for (uint32_t i = 0; i < count; i++) {
            if (state->values[i])
                visit(&state->values[i], context);
        }
        for (uint32_t locks = state->elided_locks; locks; locks &= locks - 1)
            visit(&state->values[count + (uint32_t)__builtin_ctz(locks)], context);
    }
    for (Snapshot *snapshot = node->snapshots; snapshot; snapshot = snapshot->next) {
        for (uint32_t i = 0; i < snapshot->count; i++)
            visit(&snapshot->fields[i].value, context);
    }
}

/* Follows replacements, and removes redundant phis and unused nodes. */
void graph_clean(Graph *graph);
/* Finds the loops and dominators anew, and chains and numbers the blocks so that each loop's are together. */
void graph_order(Graph *graph);

/* Returns NULL, or which of the rules at the top of this file an ordered, clean graph breaks. */
const char *graph_check(Graph *graph);
/* Calls `write` with one line at a time. */
void graph_print(Graph *graph, void (*write)(const char *line, void *context), void *context);

#endif
