/* worker/jit/build/intrinsics.c: finding the intrinsic or kernel for a method. */
#include "worker/jit/build/intrinsics.h"

#include "worker/jit/leaves.h"
#include "worker/runtime/native.h"

/* Method.intrinsic is UNKNOWN, NONE, or FIRST_FOUND plus a table's number times ROWS and a row's. */
enum { UNKNOWN, NONE, FIRST_FOUND, ROWS = 1024 };

static const Intrinsic *const tables[] = {number_intrinsics, object_intrinsics, array_intrinsics, unsafe_intrinsics};

static bool matches(const Method *method, const char *owner, const char *name, const char *descriptor)
{
    if (strcmp(method->owner->name->text, owner) != 0)
        return false;
    size_t length = strlen(name);
    return strncmp(method_name(method), name, name[length - 1] == '*' ? length - 1 : length + 1) == 0 &&
           strncmp(method_descriptor(method), descriptor, strlen(descriptor)) == 0;
}

static uint16_t search(const Method *method)
{
    if (!method->owner->trusted || method->owner->hidden)
        return NONE;
    for (size_t table = 0; table < COUNT_OF(tables); table++) {
        for (const Intrinsic *row = tables[table]; row->owner; row++) {
            if (matches(method, row->owner, row->name, row->descriptor))
                return (uint16_t)(FIRST_FOUND + table * ROWS + (size_t)(row - tables[table]));
        }
    }
    for (const LeafFunction *row = leaf_functions + FIRST_KERNEL; row->owner; row++) {
        if (matches(method, row->owner, row->name, row->descriptor))
            return (uint16_t)(FIRST_FOUND + COUNT_OF(tables) * ROWS + (size_t)(row - leaf_functions));
    }
    return NONE;
}

Node *add_leaf_call(Builder *builder, Node *call, uint32_t leaf, bool writes)
{
    call->value = leaf;
    call->flags = writes ? 0 : NODE_READS_ONLY;
    if (writes)
        forget_memory(builder);
    return node_insert(builder->graph, call);
}

static bool call_kernel(Builder *builder, const Call *call, uint32_t leaf)
{
    Graph *graph = builder->graph;
    Kind kind = kind_of_type(call->target->result_type);
    bool may_decline = kind != KIND_LONG && !kind_is_floating(kind);
    if (may_decline && was_misjudged(builder))
        return false;
    Node *result =
        node_new(graph, IR_CALL_LEAF, may_decline ? KIND_LONG : kind, call->target->argument_count, call->arguments);
    add_leaf_call(builder, result, leaf, leaf_functions[leaf].effect == KERNEL_WRITES);
    if (may_decline) {
        /* Nothing else that a kernel returns is so far below zero. */
        guard(builder, (Test){IF_AT_LEAST, result, constant_long(graph, INT32_MIN)}, TRAP_GUESS);
        result = add_unary(graph, IR_CONVERT, KIND_INT, result);
    }
    if (kind != KIND_VOID)
        push(builder, kind == KIND_REF ? node_insert(graph, NODE(graph, IR_AS_REFERENCE, KIND_REF, result)) : result);
    return true;
}

bool try_intrinsic(Builder *builder, const Call *call)
{
    Method *target = call->target;
    if (target->intrinsic == UNKNOWN)
        target->intrinsic = search(target);
    if (target->intrinsic == NONE || !native_is_allowed(target))
        return false;
    uint32_t table = (uint32_t)(target->intrinsic - FIRST_FOUND) / ROWS;
    uint32_t row = (uint32_t)(target->intrinsic - FIRST_FOUND) % ROWS;
    state_before(builder);
    if (table < COUNT_OF(tables) ? !tables[table][row].build(builder, call, &tables[table][row])
                                 : !call_kernel(builder, call, row))
        return false;
    suspend(builder, call->done);
    return true;
}
