/* worker/jit/build/build.c: the two kinds of entry to a compiled method. */
#include "worker/jit/build/build.h"

#include "worker/classfile/descriptor.h"
#include "worker/jit/build/builder.h"
#include "worker/jit/debug_info.h"
#include "worker/jit/stubs.h"

/* After this many rounds of traps, a method's branches are compiled whether or not they have been taken. */
enum { MAX_PRUNING_COMPILATIONS = 6 };

static Node *add_parameter(Graph *graph, Kind kind, size_t offset)
{
    Node *parameter = node_insert(graph, node_new(graph, IR_PARAMETER, kind, 0, NULL));
    parameter->value = (int64_t)offset;
    return parameter;
}

static void receive_arguments(Graph *graph, Activation *activation)
{
    Method *method = activation->method;
    const char *descriptor = method_descriptor(method) + 1;
    ArgumentPlaces places = {0};
    Node **slot = activation->frame.values;
    for (uint32_t i = 0; i < method->argument_count; i++) {
        Kind kind = kind_of_type(method->argument_types[i]);
        Node *argument = add_parameter(graph, kind, argument_place(&places, kind_is_floating(kind)) * sizeof(uint64_t));
        if (i == 0 && !(method->access & ACC_STATIC)) {
            argument->flags = NODE_NON_NULL;
            argument->bound = class_is_interface(method->owner) ? NULL : method->owner;
        } else {
            with_declared_class(argument, method->owner, descriptor);
            descriptor = descriptor_skip(descriptor);
        }
        *slot = argument;
        slot += type_slots(method->argument_types[i]);
    }
}

/* The driver lays the locals out as 32-bit words, the last first. */
static void receive_locals(Builder *builder, Activation *activation)
{
    Graph *graph = builder->graph;
    const Flow *flow = activation->flow;
    uint32_t count = activation->method->info->code.max_locals;
    if (count * sizeof(uint32_t) > sizeof((Transfer *)NULL)->overflow) {
        graph_fail(graph, "too many locals");
        return;
    }
    FOR_EACH_MEMBER(local, flow_live(flow, flow->order[0]->start), flow->local_words) {
        Kind kind = flow_local_kind(&graph->pool, flow, activation->method, flow->order[0], (uint32_t)local);
        size_t word = count - 1 - local - kind_is_wide(kind);
        activation->frame.values[local] =
            add_parameter(graph, kind, offsetof(Transfer, overflow) + word * sizeof(uint32_t));
    }
    for (; activation->frame.lock_count < graph->code->loop_locks; activation->frame.lock_count++) {
        HeldLock *lock = POOL_NEW(&graph->pool, HeldLock, 1);
        lock->older = activation->frame.locks;
        activation->frame.locks = lock;
    }
}

void enter_activation(Builder *builder, Activation *activation)
{
    Method *method = activation->method;
    builder->activation = activation;
    if (method->access & ACC_SYNCHRONIZED) {
        Node *object =
            method->access & ACC_STATIC ? constant_mirror(builder->graph, method->owner) : activation->frame.values[0];
        build_lock(builder, object, state_at(builder, BCI_ENTERING));
    }
    build_activation(builder, activation);
}

void graph_build(Graph *graph)
{
    Method *method = graph->code->method;
    int32_t loop_bci = graph->code->loop_bci;
    Activation activation = {.method = method};
    Builder builder = {.graph = graph, .activation = &activation};
    builder.prunes = !graph->code->is_general && method->script->compilations < MAX_PRUNING_COMPILATIONS;
    assume_loaded(graph, method->owner);
    activation.flow = flow_analyze(&graph->pool, method, loop_bci == NO_LOOP ? 0 : (uint32_t)loop_bci);
    if (!activation.flow) {
        graph_fail(graph, "subroutines, or too many branches or operands");
        return;
    }
    activation.frame = frame_new(&builder, method);
    if (loop_bci == NO_LOOP) {
        receive_arguments(graph, &activation);
        enter_activation(&builder, &activation);
    } else {
        receive_locals(&builder, &activation);
        build_activation(&builder, &activation);
    }
}
