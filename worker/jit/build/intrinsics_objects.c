/* worker/jit/build/intrinsics_objects.c: methods of Object, Class, Thread and references. */
#include "worker/jit/build/intrinsics.h"
#include "worker/jit/leaves.h"
#include "worker/runtime/backtrace.h"
#include "worker/runtime/carriers.h"

Node *class_of_mirror(Builder *builder, Node *mirror)
{
    Graph *graph = builder->graph;
    if (mirror->operation == IR_MIRROR)
        return mirror->inputs[0];
    if (node_is_constant(mirror) && mirror->bound == core_class(CORE_CLASS))
        return constant_class(graph, mirror_class(constant_object(graph, mirror)));
    return load_field(builder, mirror, boot_field("java/lang/Class", "vmclass"), false);
}

static Class *as_constant_class(const Node *id)
{
    return node_is_constant(id) && id->value ? class_at((ClassId)id->value) : NULL;
}

/* Object's constructor does nothing but register the objects that have finalizers. */
static bool build_constructor(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    Graph *graph = builder->graph;
    Node *finalizable =
        add_metadata(graph, class_of(builder, call->arguments[0]), offsetof(Class, finalizable), TYPE_BYTE);
    Test plain = {IF_EQUAL, finalizable, constant_int(graph, 0)};
    const Script *script = call->target->script;
    if (test_decide(graph, &plain) == SOMETIMES && script && !(script->code[0].notes & NOTE_MISJUDGED)) {
        guard(builder, plain, TRAP_CLASS);
        return true;
    }
    Path *registers = NULL;
    split(builder, plain, 0.99F, &registers);
    suspend(builder, call->done);
    merge(builder, registers, NULL);
    if (graph->block)
        add_call(builder, call, constant_method(graph, call->target));
    return true;
}

static Node *mirror_of(Builder *builder, Node *class)
{
    Node *mirror = NODE(builder->graph, IR_MIRROR, KIND_REF, class);
    mirror->flags = NODE_NON_NULL;
    mirror->bound = core_class(CORE_CLASS);
    return graph_add(builder->graph, mirror);
}

static bool build_get_class(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    push(builder, mirror_of(builder, class_of(builder, call->arguments[0])));
    return true;
}

static bool build_superclass(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    Graph *graph = builder->graph;
    Node *zero = constant_int(graph, 0);
    Node *class = class_of_mirror(builder, call->arguments[0]);
    Node *access = add_metadata(graph, class, offsetof(Class, access), TYPE_CHAR);
    Node *super = add_metadata(graph, class, offsetof(Class, super), TYPE_INT);
    Path *none = NULL;
    split(builder, (Test){IF_EQUAL, add_with_constant(graph, IR_AND, access, ACC_INTERFACE), zero}, 0.9F, &none);
    split(builder, (Test){IF_NOT_EQUAL, super, zero}, 0.7F, &none);
    if (graph->block)
        push(builder, mirror_of(builder, super));
    suspend(builder, call->done);
    merge(builder, none, NULL);
    if (graph->block)
        push(builder, constant_null(graph));
    return true;
}

/* Known if the caller-sensitive method that asks has been inlined. */
static bool build_caller_class(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    const Activation *caller = builder->activation->caller;
    while (caller && method_relays_calls(caller->method))
        caller = caller->caller;
    if (caller)
        push(builder, constant_mirror(builder->graph, caller->method->owner));
    return caller;
}

static bool build_identity_hash(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    Graph *graph = builder->graph;
    Node *object = call->arguments[0];
    Node *zero = constant_int(graph, 0);
    Path *results = NULL;
    Path *null = NULL;
    split(builder, test_non_null(graph, object), 0.99F, &null);
    if (graph->block) {
        Node *mark = raw_load(builder, object, constant_long(graph, offsetof(ObjectHeader, mark)), TYPE_INT);
        Node *hash = add_with_constant(graph, IR_SHIFT_UNSIGNED, mark, MARK_HASH_SHIFT);
        Path *unassigned = NULL;
        split(builder, (Test){IF_NOT_EQUAL, hash, zero}, 0.995F, &unassigned);
        push(builder, hash);
        suspend(builder, &results);
        merge(builder, unassigned, NULL);
        push(builder, add_leaf_call(builder, NODE(graph, IR_CALL_LEAF, KIND_INT, object), LEAF_IDENTITY_HASH, false));
        suspend(builder, &results);
    }
    merge(builder, null, NULL);
    if (graph->block)
        push(builder, zero);
    suspend(builder, &results);
    merge(builder, results, NULL);
    return true;
}

static Test test_subtype_of_id(Graph *graph, Node *class, Node *super)
{
    if (as_constant_class(super))
        return test_subtype(graph, class, as_constant_class(super));
    return (Test){IF_NOT_EQUAL, add_binary(graph, IR_IS_SUBTYPE, class, super), constant_int(graph, 0)};
}

static void push_truth(Builder *builder, Test test)
{
    Graph *graph = builder->graph;
    push(builder, add_select(graph, test, constant_int(graph, 1), constant_int(graph, 0)));
}

static bool build_is_instance(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    Graph *graph = builder->graph;
    Node *class = class_of_mirror(builder, call->arguments[0]);
    Node *object = call->arguments[1];
    if (as_constant_class(class)) {
        test_instance(builder, object, as_constant_class(class), NULL, call->done);
        return true;
    }
    Path *null = NULL;
    split(builder, test_non_null(graph, object), 0.9F, &null);
    if (graph->block)
        push_truth(builder, test_subtype_of_id(graph, class_of(builder, object), class));
    suspend(builder, call->done);
    merge(builder, null, NULL);
    if (graph->block)
        push(builder, constant_int(graph, 0));
    return true;
}

static bool build_cast(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    Class *class = as_constant_class(class_of_mirror(builder, call->arguments[0]));
    if (!class || current_cell(builder)->notes & NOTE_THREW)
        return false;
    check_cast(builder, call->arguments[1], class, NULL);
    push(builder, call->arguments[1]);
    return true;
}

static bool build_is_assignable(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    guard_non_null(builder, call->arguments[1]);
    Node *super = class_of_mirror(builder, call->arguments[0]);
    push_truth(builder, test_subtype_of_id(builder->graph, class_of_mirror(builder, call->arguments[1]), super));
    return true;
}

/* `detail` is the offset of a flag in Class. */
static bool build_class_flag(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    push(builder, add_metadata(builder->graph, class_of_mirror(builder, call->arguments[0]), (size_t)intrinsic->detail,
                               TYPE_BYTE));
    return true;
}

static bool build_current_thread(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    Node *thread = node_insert(builder->graph, node_new(builder->graph, IR_CURRENT_THREAD, KIND_REF, 0, NULL));
    thread->flags = NODE_NON_NULL;
    thread->bound = core_class(CORE_THREAD);
    push(builder, thread);
    return true;
}

static bool build_keep_alive(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    if (!node_is_constant(call->arguments[0]))
        node_insert(builder->graph, NODE(builder->graph, IR_KEEP_ALIVE, KIND_VOID, call->arguments[0]));
    return true;
}

static bool build_refers_to(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    Node *referent = load_field(builder, call->arguments[0], boot_field("java/lang/ref/Reference", "referent"), true);
    referent->flags |= NODE_PEEKS;
    push_truth(builder, (Test){IF_EQUAL, referent, call->arguments[1]});
    return true;
}

static bool build_spin_wait(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    if (carriers_are_several())
        add_leaf_call(builder, node_new(builder->graph, IR_CALL_LEAF, KIND_VOID, 0, NULL), LEAF_SPIN, true);
    return carriers_are_several();
}

static bool build_is_constant(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    push(builder, constant_int(builder->graph, node_is_constant(call->arguments[0])));
    return true;
}

static bool build_first_argument(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    push(builder, call->arguments[0]);
    return true;
}

const Intrinsic object_intrinsics[] = {
    {"java/lang/Object", "<init>", "()", build_constructor, 0},
    {"java/lang/Object", "getClass", "()", build_get_class, 0},
    {"java/lang/Object", "hashCode", "()", build_identity_hash, 0},
    {"java/lang/System", "identityHashCode", "(", build_identity_hash, 0},
    {"java/lang/Class", "isInstance", "(", build_is_instance, 0},
    {"java/lang/Class", "cast", "(", build_cast, 0},
    {"java/lang/Class", "isAssignableFrom", "(", build_is_assignable, 0},
    {"java/lang/Class", "getSuperclass", "()", build_superclass, 0},
    {"jdk/internal/reflect/Reflection", "getCallerClass", "()", build_caller_class, 0},
    {"java/lang/Class", "isHidden", "()", build_class_flag, offsetof(Class, hidden)},
    {"java/lang/Thread", "currentThread", "()", build_current_thread, 0},
    {"java/lang/Thread", "currentCarrierThread", "()", build_current_thread, 0},
    {"java/lang/Thread", "onSpinWait", "()", build_spin_wait, 0},
    {"java/lang/Thread", "ensureMaterializedForStackWalk", "(", build_keep_alive, 0},
    {"java/lang/ref/Reference", "reachabilityFence", "(", build_keep_alive, 0},
    {"java/lang/ref/Reference", "refersTo0", "(", build_refers_to, 0},
    {"java/lang/ref/PhantomReference", "refersTo0", "(", build_refers_to, 0},
    {"java/lang/invoke/MethodHandleImpl", "isCompileConstant", "(", build_is_constant, 0},
    {"java/lang/invoke/MethodHandleImpl", "profileBoolean", "(", build_first_argument, 0},
    {0},
};
