/* worker/jit/build/calls.c: finding out what a call runs: from types, the class hierarchy, the profile, or constant
 * method handles. */
#include "worker/classfile/descriptor.h"
#include "worker/jit/build/builder.h"
#include "worker/jit/leaves.h"

/* A class gets a test of its own in a polymorphic call if it is at least this share of the receivers. */
#define WORTHWHILE_SHARE 0.12F
/* Calls that run less often than this, for each entry to the method, are not split by class. */
#define WORTHWHILE_FREQUENCY 0.02F

static void call_directly(Builder *builder, const Call *call, Method *target);
static void call_by_dispatch(Builder *builder, const Call *call, Class *required, const Site *site);

void add_call(Builder *builder, const Call *call, Node *method)
{
    Graph *graph = builder->graph;
    Method *target = call->target;
    Node *inputs[1 + UINT8_MAX] = {method};
    memcpy(inputs + 1, call->arguments, target->argument_count * sizeof *inputs);
    Node *node = node_new(graph, IR_CALL, kind_of_type(target->result_type), 1U + target->argument_count, inputs);
    node->method = target;
    node->type = target->result_type;
    node->state = state_at(builder, builder->activation->bci);
    node_insert(graph, with_declared_class(node, target->owner, descriptor_result(method_descriptor(target))));
    forget_memory(builder);
    build_catch_edge(builder);
    if (node->kind != KIND_VOID)
        push(builder, node);
    suspend(builder, call->done);
}

/* ---- Method handles ---- */

static Node *member_target(Builder *builder, Node *member)
{
    return load_field(builder, member, boot_field("java/lang/invoke/MemberName", "vmtarget"), false);
}

static void call_basic(Builder *builder, const Call *call)
{
    Node *form = load_field(builder, call->arguments[0], boot_field("java/lang/invoke/MethodHandle", "form"), false);
    /* A prepared form's entry is replaced only by one that does the same. */
    Field *entry = boot_field("java/lang/invoke/LambdaForm", "vmentry");
    Node *member = node_is_constant(form) && form->value
                       ? constant_in_object(builder->graph, form, entry->offset, TYPE_REFERENCE)
                       : load_field(builder, form, entry, false);
    Node *method = member_target(builder, member);
    if (node_is_constant(method))
        call_directly(builder, call, method_at((MethodId)method->value));
    else
        add_call(builder, call, method);
}

static void call_member(Builder *builder, const Call *call)
{
    Graph *graph = builder->graph;
    const Method *primitive = call->target;
    Node *method = member_target(builder, call->arguments[primitive->argument_count - 1]);
    if (primitive->kind != METHOD_LINK_TO_STATIC)
        guard_non_null(builder, call->arguments[0]);
    bool dispatches = primitive->kind == METHOD_LINK_TO_VIRTUAL || primitive->kind == METHOD_LINK_TO_INTERFACE;
    if (node_is_constant(method)) {
        Call resolved = {method_at((MethodId)method->value), call->arguments, call->done};
        if (dispatches)
            call_by_dispatch(builder, &resolved, NULL, NULL);
        else
            call_directly(builder, &resolved, resolved.target);
        return;
    }
    if (dispatches) {
        method = node_insert(graph, NODE(graph, IR_CALL_LEAF, KIND_INT, class_of(builder, call->arguments[0]), method));
        method->value = LEAF_SELECT_METHOD;
        method->flags = NODE_READS_ONLY;
        guard(builder, (Test){IF_NOT_EQUAL, method, constant_int(graph, 0)}, TRAP_EXCEPTION);
    }
    /* The target has the primitive's shape without the last argument. */
    Method *shape = POOL_NEW(&graph->pool, Method, 1);
    *shape = *primitive;
    shape->argument_count--;
    shape->argument_slots--;
    add_call(builder, &(Call){shape, call->arguments, call->done}, method);
}

/* ---- Dispatch ---- */

static void call_directly(Builder *builder, const Call *call, Method *target)
{
    Call direct = {target->kind == METHOD_FORWARD ? target->forward : target, call->arguments, call->done};
    if (!builder->graph->block)
        return;
    if (target->kind == METHOD_INVOKE_BASIC)
        call_basic(builder, &direct);
    else if (target->kind >= METHOD_LINK_TO_STATIC && target->kind <= METHOD_LINK_TO_INTERFACE)
        call_member(builder, &direct);
    else if (!try_intrinsic(builder, &direct) && !try_inlining(builder, &direct))
        add_call(builder, &direct, constant_method(builder->graph, direct.target));
}

/* What the call runs for an instance of exactly `class`, or NULL if it fails there. */
static Method *selected_for(Class *class, Method *target, const Class *required)
{
    if (!class_is_subtype(class, required ? required : target->owner))
        return NULL;
    Method *selected = class_select(class, target);
    return selected && selected->kind != METHOD_ABSTRACT && selected->kind != METHOD_ERROR ? selected : NULL;
}

/* The one method that the call can run, given the receiver's type and the classes loaded so far; or NULL. */
static Method *only_target(Builder *builder, const Call *call, const Class *required)
{
    Graph *graph = builder->graph;
    Method *target = call->target;
    if (target->vtable_index == NO_VTABLE_INDEX && (!class_is_interface(target->owner) || target->access & ACC_PRIVATE))
        return target;
    Class *exact = known_exact_class(graph, call->arguments[0]);
    if (exact)
        return selected_for(exact, target, required);
    Class *bound = known_class(graph, call->arguments[0]);
    Method *selected = bound ? selected_for(bound, target, required) : NULL;
    if (!selected && !class_is_interface(target->owner) && target->kind != METHOD_ABSTRACT)
        selected = target;
    if (!selected || selected->overridden)
        return NULL;
    if (!(selected->access & ACC_FINAL))
        assume_not_overridden(graph, selected);
    return selected;
}

static Node *look_up(Builder *builder, const Call *call, Class *required)
{
    Graph *graph = builder->graph;
    Node *class = class_of(builder, call->arguments[0]);
    /* The search proves only the interface that declares the method. */
    if (required)
        guard(builder, test_subtype(graph, class, required), TRAP_EXCEPTION);
    if (call->target->vtable_index != NO_VTABLE_INDEX)
        return add_metadata(graph, class, offsetof(Class, vtable) + call->target->vtable_index * sizeof(MethodId),
                            TYPE_INT);
    Node *search = NODE(graph, IR_FIND_METHOD, KIND_INT, class);
    search->method = call->target;
    assume_loaded(graph, call->target->owner);
    return add_restartable(builder, search);
}

/* The method that all the likely classes select, if there are several and they agree. */
static Method *common_target(const LikelyClasses *likely, const Call *call, const Class *required)
{
    Method *common = likely->count > 1 ? selected_for(likely->classes[0], call->target, required) : NULL;
    for (uint32_t i = 1; i < likely->count && common; i++) {
        if (selected_for(likely->classes[i], call->target, required) != common)
            common = NULL;
    }
    return common;
}

/* Calls `target` where the test holds, and goes on where it does not. */
static void call_if(Builder *builder, const Call *call, Test test, float probability, Method *target)
{
    Path *otherwise = NULL;
    if (probability >= 1)
        guard(builder, test, TRAP_CLASS);
    else
        split(builder, test, probability, &otherwise);
    if (builder->graph->block && !class_is_interface(target->owner))
        facts_learn_class(builder->graph, call->arguments[0], target->owner, false);
    call_directly(builder, call, target);
    merge(builder, otherwise, NULL);
}

/* The inline cache of the interpreter, compiled: a test and a direct call for each class that is worth one. */
static void call_likely_targets(Builder *builder, const Call *call, Class *required, const Site *site)
{
    Graph *graph = builder->graph;
    Node *receiver = call->arguments[0];
    LikelyClasses likely = likely_classes(builder, receiver, site);
    bool monomorphic = likely.complete && likely.count == 1;
    if (!monomorphic && graph->block->frequency < WORTHWHILE_FREQUENCY)
        return;
    Method *common = common_target(&likely, call, required);
    if (common) {
        Test same = {IF_EQUAL, look_up(builder, call, required), constant_method(graph, common)};
        call_if(builder, call, same, likely.complete ? 1 : 0.8F, common);
        return;
    }
    uint32_t most = graph->code->tier == TIER_QUICK ? 2 : PROFILED_CLASSES;
    float remaining = 1;
    for (uint32_t i = 0; i < MIN(likely.count, most) && graph->block; i++) {
        Method *target = selected_for(likely.classes[i], call->target, required);
        bool last = likely.complete && i + 1 == likely.count;
        if (!target || (!last && likely.shares[i] < WORTHWHILE_SHARE) || (!likely.complete && likely.shares[0] < 0.3F))
            return;
        Test same = {IF_EQUAL, class_of(builder, receiver), constant_class(graph, likely.classes[i])};
        call_if(builder, call, same, last ? 1 : MIN(likely.shares[i] / remaining, 0.999F), target);
        remaining -= likely.shares[i];
    }
}

static void call_by_dispatch(Builder *builder, const Call *call, Class *required, const Site *site)
{
    Method *only = only_target(builder, call, required);
    if (only) {
        call_directly(builder, call, only);
        return;
    }
    state_before(builder);
    if (!known_exact_class(builder->graph, call->arguments[0]))
        call_likely_targets(builder, call, required, site);
    if (builder->graph->block)
        add_call(builder, call, look_up(builder, call, required));
}

void build_invoke(Builder *builder)
{
    Graph *graph = builder->graph;
    const Activation *activation = builder->activation;
    const Script *script = activation->method->script;
    LinkedCall link;
    if (!script_linked_call(script, activation->bci, &link)) {
        trap(builder, TRAP_UNREACHED, state_before(builder));
        return;
    }
    Path *done = NULL;
    uint32_t count = link.target->argument_count;
    Call call = {link.target, POOL_NEW(&graph->pool, Node *, count + 1), &done};
    if (link.appendix)
        call.arguments[--count] = constant_in_global(graph, link.appendix);
    while (count)
        call.arguments[--count] = pop(builder);

    if (link.dispatch == DISPATCH_STATIC)
        require_initialized(builder, link.target->owner);
    else if (!build_null_check(builder, call.arguments[0]))
        return;
    if (link.required_interface && link.dispatch != DISPATCH_INTERFACE)
        guard(builder, test_subtype(graph, class_of(builder, call.arguments[0]), link.required_interface),
              TRAP_EXCEPTION);
    if (builder->doomed)
        trap(builder, TRAP_EXCEPTION, state_before(builder));
    else if (link.dispatch <= DISPATCH_DIRECT)
        call_directly(builder, &call, link.target);
    else
        call_by_dispatch(builder, &call, link.dispatch == DISPATCH_INTERFACE ? link.required_interface : NULL,
                         script_site(script, activation->bci));
    continue_after(builder, done);
}
