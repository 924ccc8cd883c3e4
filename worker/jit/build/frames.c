/* worker/jit/build/frames.c: abstract frames, their frame states, and the guards and traps that use those. */
#include "worker/jit/build/builder.h"
#include "worker/jit/debug_info.h"

/* For an appendix, or a result that paths carry to their meeting. */
enum { SPARE_SLOTS = 2 };

static size_t slot_count(const Method *method)
{
    return (size_t)method->info->code.max_locals + method->info->code.max_stack + SPARE_SLOTS;
}

AbstractFrame frame_new(Builder *builder, const Method *method)
{
    return (AbstractFrame){.values = POOL_NEW(&builder->graph->pool, Node *, slot_count(method))};
}

AbstractFrame frame_copy(Builder *builder, const Activation *activation)
{
    AbstractFrame copy = activation->frame;
    copy.values = frame_new(builder, activation->method).values;
    /* Popped operands too, which state_before may still want. */
    memcpy(copy.values, activation->frame.values, slot_count(activation->method) * sizeof *copy.values);
    return copy;
}

static FrameState *capture(Builder *builder, uint32_t bci, uint32_t stack_count)
{
    const Activation *activation = builder->activation;
    const AbstractFrame *frame = &activation->frame;
    const Method *method = activation->method;
    uint32_t locals = bci == BCI_ENTERING ? method->argument_slots : method->info->code.max_locals;
    FrameState *state = pool_allocate(&builder->graph->pool,
                                      sizeof *state + (locals + stack_count + frame->lock_count) * sizeof(Node *));
    *state = (FrameState){.parent = activation->caller_state,
                          .method = activation->method,
                          .bci = (uint16_t)bci,
                          .local_count = (uint16_t)locals,
                          .stack_count = (uint16_t)stack_count,
                          .lock_count = (uint16_t)frame->lock_count};
    for (uint32_t i = 0; i < locals; i++)
        state->values[i] =
            bci == BCI_ENTERING || bitset_has(flow_live(activation->flow, bci), i) ? frame->values[i] : NULL;
    memcpy(state->values + locals, operand_stack(builder), stack_count * sizeof(Node *));
    Node **lock_value = state->values + locals + stack_count + frame->lock_count;
    for (const HeldLock *lock = frame->locks; lock; lock = lock->older)
        *--lock_value = lock->object;
    return state;
}

FrameState *state_at(Builder *builder, uint32_t bci)
{
    return capture(builder, bci, builder->activation->frame.stack_count);
}

FrameState *state_before(Builder *builder)
{
    Activation *activation = builder->activation;
    if (!activation->before)
        activation->before = capture(builder, activation->bci, activation->first_stack_count);
    return activation->before;
}

static Node *add_checked_guard(Builder *builder, Test test, TrapReason reason)
{
    Truth truth = test_decide(builder->graph, &test);
    builder->doomed |= truth == NEVER;
    return truth == ALWAYS ? NULL : add_guard(builder->graph, test, reason, state_before(builder));
}

void guard(Builder *builder, Test test, TrapReason reason)
{
    add_checked_guard(builder, test, reason);
}

void guard_non_null(Builder *builder, Node *reference)
{
    Node *check = add_checked_guard(builder, test_non_null(builder->graph, reference), TRAP_EXCEPTION);
    /* A fault costs a signal, which is too dear where the instruction is known to throw. */
    if (check && !(current_cell(builder)->notes & NOTE_THREW))
        check->flags |= NODE_MAY_FAULT;
}

void finish_block(Builder *builder, Node *node)
{
    node_insert(builder->graph, node);
    builder->graph->block = NULL;
}

void trap(Builder *builder, TrapReason reason, FrameState *state)
{
    Node *node = node_new(builder->graph, IR_TRAP, KIND_VOID, 0, NULL);
    node->reason = reason;
    node->state = state;
    finish_block(builder, node);
}

Node *add_restartable(Builder *builder, Node *node)
{
    node->state = state_before(builder);
    return graph_add(builder->graph, node);
}
