/* worker/jit/build/exceptions.c: compiled paths to the handlers, and from the checks, that the profile has seen in use.
 * Any other exception leaves through IR_THROW or a call without a catch block, and the unwinder deals with it. */
#include "worker/jit/build/builder.h"

/* The profile does not count how often a check fails. */
#define PASSING_SHARE 0.98F

static const ExceptionHandler *handlers_end(const Activation *activation)
{
    const Code *code = &activation->method->info->code;
    return code->handlers + code->handler_count;
}

static bool is_compiled(const Activation *activation, const ExceptionHandler *handler)
{
    const FlowBlock *block = activation->flow->block_at[handler->handler];
    const Cell *code = activation->method->script->code;
    return handler_covers(handler, activation->bci) && code[activation->bci].notes & NOTE_THREW &&
           code[handler->handler].notes & NOTE_REACHED && block->order != UNORDERED &&
           block->order > activation->flow_block->order;
}

static bool any_handler_is_compiled(const Activation *activation)
{
    for (; activation; activation = activation->caller) {
        for (const ExceptionHandler *handler = activation->method->info->code.handlers;
             handler != handlers_end(activation); handler++) {
            if (is_compiled(activation, handler))
                return true;
        }
    }
    return false;
}

static void jump_to_handler(Builder *builder, Activation *catcher, const ExceptionHandler *handler, Node *exception)
{
    Activation *thrower = builder->activation;
    for (const Activation *left = thrower; left != catcher; left = left->caller) {
        AbstractFrame frame = left->frame;
        if (frame.lock_count)
            build_unlock(builder, &frame);
    }
    AbstractFrame kept = catcher->frame;
    builder->activation = catcher;
    catcher->frame = frame_copy(builder, catcher);
    catcher->frame.stack_count = 0;
    push(builder, exception);
    jump_to(builder, handler->handler);
    catcher->frame = kept;
    builder->activation = thrower;
}

/* Tries the handlers of one activation. Returns false where the search must be left to the unwinder. */
static bool try_handlers(Builder *builder, Activation *catcher, Node *exception, Path **uncompiled)
{
    const Method *method = catcher->method;
    for (const ExceptionHandler *handler = method->info->code.handlers; handler != handlers_end(catcher); handler++) {
        if (!handler_covers(handler, catcher->bci))
            continue;
        Path *not_caught = NULL;
        if (handler->catch_type) {
            Class *class = linked_class(method->owner, handler->catch_type);
            if (!class)
                return false;
            assume_resolved(builder->graph, method->owner, handler->catch_type);
            split(builder, test_subtype(builder->graph, class_of(builder, exception), class), 0.9F, &not_caught);
        }
        if (builder->graph->block && is_compiled(catcher, handler))
            jump_to_handler(builder, catcher, handler, exception);
        suspend(builder, uncompiled);
        merge(builder, not_caught, NULL);
        if (!builder->graph->block)
            return false;
    }
    return catcher->frame.lock_count == (method->access & ACC_SYNCHRONIZED ? 1 : 0);
}

void build_throw(Builder *builder, Node *exception)
{
    Activation *thrower = builder->activation;
    thrower->frame.stack_count = 0;
    Path *uncompiled = NULL;
    for (Activation *catcher = thrower; any_handler_is_compiled(catcher); catcher = catcher->caller) {
        if (!try_handlers(builder, catcher, exception, &uncompiled))
            break;
    }
    suspend(builder, &uncompiled);
    merge(builder, uncompiled, NULL);
    if (!builder->graph->block)
        return;
    Node *node = NODE(builder->graph, IR_THROW, KIND_VOID, exception);
    node->state = state_at(builder, thrower->bci);
    finish_block(builder, node);
}

void build_catch_edge(Builder *builder)
{
    Graph *graph = builder->graph;
    if (!any_handler_is_compiled(builder->activation))
        return;
    Block *from = graph->block;
    finish_block(builder, node_new(graph, IR_CATCHING, KIND_VOID, 0, NULL));
    Path *returned = path_from(builder, from, from->frequency * 0.95F);
    resume(builder, path_from(builder, from, from->frequency * 0.05F));
    Node *exception = node_insert(graph, node_new(graph, IR_CAUGHT, KIND_REF, 0, NULL));
    exception->flags = NODE_NON_NULL;
    exception->bound = core_class(CORE_THROWABLE);
    build_throw(builder, exception);
    resume(builder, returned);
}

static bool has_failed_before(const Builder *builder, FailedCheck check)
{
    uint8_t note = check == FAILED_NULL_CHECK ? NOTE_NULL_SEEN : NOTE_CHECK_FAILED;
    return current_cell(builder)->notes & note && failed_check_class(check) && !builder->doomed;
}

/* A handler that never looks at the exception leaves the node unused, so none is made. */
static Node *new_exception(Builder *builder, FailedCheck check, Node *first, Node *second)
{
    Graph *graph = builder->graph;
    Node *zero = constant_int(graph, 0);
    Node *exception = NODE(graph, IR_NEW_EXCEPTION, KIND_REF, first ? first : zero, second ? second : zero);
    exception->value = check;
    exception->flags = NODE_NON_NULL | NODE_EXACT;
    exception->bound = failed_check_class(check);
    return add_restartable(builder, exception);
}

bool build_check(Builder *builder, Test test, FailedCheck check, Node *first, Node *second)
{
    if (!has_failed_before(builder, check)) {
        guard(builder, test, TRAP_EXCEPTION);
        return true;
    }
    state_before(builder);
    Path *passed = NULL;
    Path *failed = NULL;
    split(builder, test, PASSING_SHARE, &failed);
    suspend(builder, &passed);
    merge(builder, failed, NULL);
    if (builder->graph->block)
        build_throw(builder, new_exception(builder, check, first, second));
    merge(builder, passed, NULL);
    return builder->graph->block;
}

bool build_null_check(Builder *builder, Node *reference)
{
    if (has_failed_before(builder, FAILED_NULL_CHECK))
        return build_check(builder, test_non_null(builder->graph, reference), FAILED_NULL_CHECK, NULL, NULL);
    guard_non_null(builder, reference);
    return true;
}
