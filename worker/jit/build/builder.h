/* worker/jit/build/builder.h: the parts of the graph builder, for one another.
 *
 * The builder interprets bytecode over SSA values, block by block in reverse postorder, and inlines by recursion. It
 * compiles only what the interpreter has linked and seen: anything else becomes a trap. Its position is graph->block,
 * the current activation's `frame`, and `memory`; graph->block is NULL where control cannot be. A guard restarts the
 * current instruction, so an instruction makes all its guards before it has any effect or pushes anything. */
#ifndef CORDON_WORKER_JIT_BUILD_BUILDER_H
#define CORDON_WORKER_JIT_BUILD_BUILDER_H

#include "worker/jit/build/flow.h"
#include "worker/jit/ir/facts.h"
#include "worker/runtime/throw.h"

typedef struct HeldLock {
    const struct HeldLock *older;
    Node *object; /* NULL if the interpreter took it. */
} HeldLock;

typedef struct {
    Node **values; /* Locals, then operands. NULL where dead, and after a wide value. */
    const HeldLock *locks;
    uint32_t stack_count;
    uint32_t lock_count;
} AbstractFrame;

/* A variable whose value is known. Lists are shared between positions and never changed. */
typedef struct KnownVariable {
    const struct KnownVariable *next;
    Node *object;
    Node *index;  /* NULL for a field. */
    Field *field; /* NULL for an element. */
    Node *value;
    BasicType type;
    bool immutable;
} KnownVariable;

/* A position that has been put aside: an unfinished block and what holds at its end. */
typedef struct Path {
    struct Path *next;
    Block *block;
    AbstractFrame frame;
    const KnownVariable *memory;
} Path;

typedef struct Activation {
    struct Activation *caller;
    Method *method;
    const Flow *flow;
    FrameState *caller_state;
    AbstractFrame frame; /* A caller's is in the middle of its call. */
    FlowBlock *flow_block;
    uint32_t bci;
    uint32_t first_stack_count; /* At the start of the instruction. */
    FrameState *before;
    FrameState *lent; /* For the next instruction to use as its `before`. */
    Path **waiting;   /* By flow order: the paths into a block. */
    Path **headers;   /* By flow order: the header of a loop that has been opened. */
    Path **returns;   /* Where paths that have returned to the caller go. */
    uint32_t depth;   /* Not counting methods that had to be inlined. */
    uint32_t full_depth;
} Activation;

typedef struct {
    Graph *graph;
    Activation *activation;
    const KnownVariable *memory;
    bool prunes; /* Branches that were never taken become guards. */
    bool doomed; /* A guard of the current instruction always fails. */
} Builder;

/* ---- frames.c ---- */

AbstractFrame frame_new(Builder *builder, const Method *method);
AbstractFrame frame_copy(Builder *builder, const Activation *activation);

static inline Node **operand_stack(const Builder *builder)
{
    return builder->activation->frame.values + builder->activation->method->info->code.max_locals;
}

static inline void push(Builder *builder, Node *value)
{
    AbstractFrame *frame = &builder->activation->frame;
    operand_stack(builder)[frame->stack_count++] = value;
    if (kind_is_wide(value->kind))
        operand_stack(builder)[frame->stack_count++] = NULL;
}

static inline Node *pop(Builder *builder)
{
    AbstractFrame *frame = &builder->activation->frame;
    Node *value = operand_stack(builder)[--frame->stack_count];
    return value ? value : operand_stack(builder)[--frame->stack_count];
}

static inline Cell *current_cell(const Builder *builder)
{
    return builder->activation->method->script->code + builder->activation->bci;
}

/* The current frame as it is, at `bci`. */
FrameState *state_at(Builder *builder, uint32_t bci);
/* At the start of the current instruction. */
FrameState *state_before(Builder *builder);

void guard(Builder *builder, Test test, TrapReason reason);
void guard_non_null(Builder *builder, Node *reference);
void trap(Builder *builder, TrapReason reason, FrameState *state);
/* Ends the current block with `node`. */
void finish_block(Builder *builder, Node *node);
/* Adds a node that can stop before it has any effect. */
Node *add_restartable(Builder *builder, Node *node);

/* ---- paths.c ---- */

/* A path with the builder's memory. */
Path *path_new(Builder *builder, Block *block, AbstractFrame frame);
void end_with_jump(Builder *builder, Block *from, Block *to);
/* Fails the graph unless two frames that meet hold the same locks. */
void match_locks(Graph *graph, const AbstractFrame *first, const AbstractFrame *second);
/* Puts the position, if there is one, on `paths`. */
void suspend(Builder *builder, Path **paths);
void resume(Builder *builder, const Path *path);
/* Makes the position the meeting of `paths`. Locals outside `live`, if that is given, are dropped. */
void merge(Builder *builder, Path *paths, const uint64_t *live);
/* Goes on where the test holds, and puts the position where it does not on `otherwise`. Either may be impossible. */
void split(Builder *builder, Test test, float probability, Path **otherwise);
/* A copy of the position, in a new successor of the finished block `from`. */
Path *path_from(Builder *builder, Block *from, float frequency);

/* Takes the position to the block at `bci`. */
void jump_to(Builder *builder, uint32_t bci);
/* Takes `paths`, which have finished the current instruction, to the next. */
void continue_after(Builder *builder, Path *paths);
/* Builds the activation's method from the position, at the entry of its flow. */
void build_activation(Builder *builder, Activation *activation);

/* ---- loops.c ---- */

/* Takes the position into a new loop header for `flow_block`; and back to one. */
void open_loop(Builder *builder, const FlowBlock *flow_block);
void close_loop(Builder *builder, const Path *header);
/* With the position at a loop's header, after `round` rounds have been unrolled: whether to unroll another. */
bool loop_is_worth_unrolling(const Builder *builder, const FlowBlock *header, uint32_t round);

/* ---- instructions.c ---- */

void build_instruction(Builder *builder);
void build_return(Builder *builder);
void build_lock(Builder *builder, Node *object, FrameState *state);
void build_unlock(Builder *builder, AbstractFrame *frame);

/* ---- switches.c, exceptions.c ---- */

void build_switch(Builder *builder);
void build_throw(Builder *builder, Node *exception);
/* A check of the instruction's own: a guard, or once it has failed, a branch to a throw. `first` and `second` are the
 * numbers for its message, or NULL. Both return false if it cannot pass, and then the position is gone. */
bool build_check(Builder *builder, Test test, FailedCheck check, Node *first, Node *second);
MUST_CHECK bool build_null_check(Builder *builder, Node *reference);
/* Gives the call that was just added a catch block, if the profile has seen a handler need one. */
void build_catch_edge(Builder *builder);

/* ---- memory.c ---- */

/* Something may have written any variable. */
void forget_memory(Builder *builder);
void forget_elements(Builder *builder, BasicType type);
const KnownVariable *common_memory(Builder *builder, const KnownVariable *first, const KnownVariable *second);

Node *load_field(Builder *builder, Node *object, Field *field, bool ordered);
void store_field(Builder *builder, Node *object, Field *field, Node *value);
/* A field of a boot class that is loaded. */
Field *boot_field(const char *class_name, const char *name);
Node *array_length_of(Builder *builder, Node *array, BasicType type);
/* Checks nothing. */
void store_element(Builder *builder, Node *array, Node *index, BasicType type, Node *value);

void add_fence(Builder *builder, bool waits_for_stores);
void finish_volatile_store(Builder *builder);
void build_field_access(Builder *builder);
void build_element_load(Builder *builder, BasicType type);
void build_element_store(Builder *builder, BasicType type);

/* ---- classes.c ---- */

/* The loaded class that `name`, which may be NULL, means to `context`; or NULL. For saved code, only if it means that
 * in every run. */
Class *class_named(const Class *context, const Symbol *name);
/* Gives a reference the class that the field descriptor names in `context`, if that can be trusted and is loaded. */
Node *with_declared_class(Node *value, const Class *context, const char *descriptor);
Node *class_of(Builder *builder, Node *object);
void require_initialized(Builder *builder, Class *class);
/* The classes of a profile that `object` could have, most frequent first, with their shares. */
typedef struct {
    Class *classes[PROFILED_CLASSES];
    float shares[PROFILED_CLASSES];
    uint32_t count;
    bool complete; /* No other class was seen. */
} LikelyClasses;
LikelyClasses likely_classes(Builder *builder, const Node *object, const Site *site);

Node *new_object(Builder *builder, Class *class);
/* `class` is the id of an array class whose elements are of `type`. */
Node *new_array(Builder *builder, Node *class, BasicType type, Node *length);
/* Goes on where `object` is null or an instance. With a `site` it is a checkcast's build_check; else a guard. */
void check_cast(Builder *builder, Node *object, Class *class, const Site *site);
/* Pushes the answer on each path that it adds to `done`. */
void test_instance(Builder *builder, Node *object, Class *class, const Site *site, Path **done);
void check_array_store(Builder *builder, Node *array, Node *value);

void build_allocation(Builder *builder);
void build_type_test(Builder *builder);

/* ---- calls.c, inlining.c, intrinsics.c ---- */

/* A call whose arguments have been popped. Each path through it ends on `*done` with the result pushed. */
typedef struct {
    Method *target;
    Node **arguments;
    Path **done;
} Call;

void build_invoke(Builder *builder);
/* Calls the method whose id is `method`, which has the shape of call->target. */
void add_call(Builder *builder, const Call *call, Node *method);
/* Each returns false, having changed nothing, if the call is to be made some other way. */
bool try_inlining(Builder *builder, const Call *call);
bool try_intrinsic(Builder *builder, const Call *call);
/* Starts an activation whose arguments are in its frame: takes its lock, and builds it. */
void enter_activation(Builder *builder, Activation *activation);

#endif
