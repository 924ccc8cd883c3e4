/* worker/jit/build/intrinsics_unsafe.c: the JDK's internal Unsafe.
 * Threads on one carrier switch only at safepoints, so there an atomic update is a load and a store with no safepoint
 * between them, and a fence binds only the compiler. */
#include "worker/jit/build/intrinsics.h"
#include "worker/link/loader.h"

static Node *add_raw_access(Builder *builder, Node *access, BasicType type)
{
    access->type = type;
    access->flags = known_non_null(builder->graph, access->inputs[0]) ? NODE_HEAP_BASED : 0;
    return node_insert(builder->graph, access);
}

Node *raw_load(Builder *builder, Node *base, Node *offset, BasicType type)
{
    return add_raw_access(builder, NODE(builder->graph, IR_LOAD_RAW, kind_of_type(type), base, offset), type);
}

void raw_store(Builder *builder, Node *base, Node *offset, BasicType type, Node *value)
{
    Graph *graph = builder->graph;
    Node *store = add_raw_access(builder, NODE(graph, IR_STORE_RAW, KIND_VOID, base, offset, value), type);
    const Class *class = known_class(graph, base);
    if (class && class_is_array(class) && store->flags & NODE_HEAP_BASED) {
        forget_elements(builder, class->element_type);
    } else if (!node_equals(base, 0)) {
        /* The library sets final fields this way too. */
        builder->memory = NULL;
    }
}

/* The place that an object and offset name: a field if that is certain, which makes it an ordinary variable. */
typedef struct {
    Node *base;
    Node *offset;
    Field *field;
    BasicType type;
} Variable;

static Field *field_at(const Class *class, bool is_static, int64_t offset, BasicType type)
{
    for (; class; class = is_static ? NULL : class->super) {
        for (Field *field = class->fields; field != class->fields + class->field_count; field++) {
            if (field->offset == offset && !!(field->access & ACC_STATIC) == is_static)
                return field->type == type ? field : NULL;
        }
    }
    return NULL;
}

static Variable variable_of(const Builder *builder, const Call *call, BasicType type)
{
    const Graph *graph = builder->graph;
    Variable variable = {call->arguments[1], call->arguments[2], NULL, type};
    if (!node_is_constant(variable.offset) || !known_non_null(graph, variable.base))
        return variable;
    variable.field = field_at(known_class(graph, variable.base), false, variable.offset->value, type);
    if (!variable.field && node_is_constant(variable.base) && variable.base->bound == core_class(CORE_CLASS))
        variable.field =
            field_at(mirror_class(constant_object(graph, variable.base)), true, variable.offset->value, type);
    return variable;
}

static Node *read_variable(Builder *builder, const Variable *variable, bool ordered)
{
    if (variable->field)
        return load_field(builder, variable->base, variable->field, ordered);
    Node *load = raw_load(builder, variable->base, variable->offset, variable->type);
    if (variable->type == TYPE_REFERENCE)
        load->bound = known_element_class(builder->graph, variable->base);
    if (ordered) {
        load->flags |= NODE_ORDERED;
        forget_memory(builder);
    }
    if (variable->type != TYPE_BOOLEAN)
        return load;
    Graph *graph = builder->graph;
    return add_select(graph, (Test){IF_NOT_EQUAL, load, constant_int(graph, 0)}, constant_int(graph, 1),
                      constant_int(graph, 0));
}

static void write_variable(Builder *builder, const Variable *variable, Node *value)
{
    if (variable->field)
        store_field(builder, variable->base, variable->field, value);
    else
        raw_store(builder, variable->base, variable->offset, variable->type, value);
}

/* Forms that take a byte order, and those without a native of their own, stay in Java, where they end in these. */
static bool is_plain_access(const Method *method, uint32_t argument_count)
{
    return method->argument_count == argument_count &&
           (method->access & ACC_NATIVE || strstr(method_name(method), "Unaligned"));
}

static bool build_get(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    if (!is_plain_access(call->target, 3))
        return false;
    Variable variable = variable_of(builder, call, call->target->result_type);
    push(builder, read_variable(builder, &variable, strstr(method_name(call->target), "Volatile")));
    return true;
}

/* The library makes volatile stores of the weaker ones, which need no fence on this processor. */
static bool build_put(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    const char *name = method_name(call->target);
    if (!is_plain_access(call->target, 4) && !strstr(name, "Release") && !strstr(name, "Opaque"))
        return false;
    Variable variable = variable_of(builder, call, call->target->argument_types[3]);
    write_variable(builder, &variable, call->arguments[3]);
    if (strstr(name, "Volatile"))
        finish_volatile_store(builder);
    return true;
}

/* Returns the old value. */
static Node *add_atomic(Builder *builder, Node *update, BasicType type)
{
    add_raw_access(builder, update, type)->flags |= NODE_ORDERED;
    builder->memory = NULL;
    return update;
}

static bool build_compare_and_set(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    Graph *graph = builder->graph;
    if (!(call->target->access & ACC_NATIVE))
        return false;
    bool gives_old_value = call->target->result_type != TYPE_BOOLEAN;
    Variable variable = variable_of(builder, call, call->target->argument_types[3]);
    bool is_atomic = graph_needs_atomics(graph);
    Node *old = is_atomic ? add_atomic(builder,
                                       NODE(graph, IR_COMPARE_EXCHANGE, kind_of_type(variable.type), variable.base,
                                            variable.offset, call->arguments[4], call->arguments[3]),
                                       variable.type)
                          : read_variable(builder, &variable, true);
    Path *differs = NULL;
    split(builder, (Test){IF_EQUAL, old, call->arguments[3]}, 0.995F, &differs);
    if (graph->block && !is_atomic)
        write_variable(builder, &variable, call->arguments[4]);
    if (graph->block)
        push(builder, gives_old_value ? old : constant_int(graph, 1));
    suspend(builder, call->done);
    merge(builder, differs, NULL);
    if (graph->block)
        push(builder, gives_old_value ? old : constant_int(graph, 0));
    return true;
}

/* getAndSet, or with an operation in `detail`, getAndAdd. */
static bool build_update(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    Variable variable = variable_of(builder, call, call->target->result_type);
    Node *operand = call->arguments[3];
    if (graph_needs_atomics(builder->graph)) {
        BasicType type = variable.type;
        if (type != TYPE_INT && type != TYPE_LONG && type != TYPE_REFERENCE)
            return false;
        Operation operation = intrinsic->detail ? IR_EXCHANGE_ADD : IR_EXCHANGE;
        Node *update = NODE(builder->graph, operation, operand->kind, variable.base, variable.offset, operand);
        push(builder, add_atomic(builder, update, type));
        return true;
    }
    Node *old = read_variable(builder, &variable, true);
    write_variable(builder, &variable,
                   intrinsic->detail ? add_binary(builder->graph, (Operation)intrinsic->detail, old, operand)
                                     : operand);
    push(builder, old);
    return true;
}

enum { ORDERS_STORES, ORDERS_LOADS, ORDERS_ALL };

/* Stores are never reordered with each other. */
static bool build_fence(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    if (intrinsic->detail != ORDERS_STORES)
        add_fence(builder, intrinsic->detail == ORDERS_ALL && graph_needs_atomics(builder->graph));
    return true;
}

static bool build_allocate_instance(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    const Node *mirror = call->arguments[1];
    if (!node_is_constant(mirror) || mirror->bound != core_class(CORE_CLASS))
        return false;
    Class *class = mirror_class(constant_object(builder->graph, mirror));
    if (!class->file || class->access & (ACC_ABSTRACT | ACC_INTERFACE) || class->state != CLASS_INITIALIZED ||
        class->shape == SHAPE_MIRROR)
        return false;
    push(builder, new_object(builder, class));
    return true;
}

/* The class that a field is declared with, if that is loaded and no array. */
static Class *loaded_type_of(const Field *field)
{
    const Symbol *descriptor = field->info->descriptor;
    if (field->type != TYPE_REFERENCE)
        return primitive_array_class(field->type)->component;
    const Symbol *name = descriptor->text[0] == 'L' ? symbol_find(descriptor->text + 1, descriptor->length - 2U) : NULL;
    return class_named(field->owner, name);
}

/* FieldRules.provenType(Object base, long offset, int type), which spares sun.misc.Unsafe its check. */
static bool build_proven_type(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    Graph *graph = builder->graph;
    Node *const *arguments = call->arguments;
    if (!node_is_constant(arguments[1]) || !node_is_constant(arguments[2]) || !known_non_null(graph, arguments[0]))
        return false;
    const Field *field =
        field_at(known_class(graph, arguments[0]), false, arguments[1]->value, (BasicType)arguments[2]->value);
    bool is_plain = field && !field->owner->trusted && !field->owner->record && !field->owner->hidden;
    Class *type = is_plain ? loaded_type_of(field) : NULL;
    if (type)
        push(builder, constant_mirror(graph, type));
    return type;
}

#define UNSAFE "jdk/internal/misc/Unsafe"
#define VARIABLE "(Ljava/lang/Object;J"

const Intrinsic unsafe_intrinsics[] = {
    {UNSAFE, "getAndAdd*", VARIABLE, build_update, IR_ADD},
    {UNSAFE, "getAndSet*", VARIABLE, build_update, 0},
    {UNSAFE, "get*", VARIABLE, build_get, 0},
    {UNSAFE, "put*", VARIABLE, build_put, 0},
    {UNSAFE, "compareAnd*", VARIABLE, build_compare_and_set, 0},
    {UNSAFE, "fullFence", "()", build_fence, ORDERS_ALL},
    {UNSAFE, "loadFence", "()", build_fence, ORDERS_LOADS},
    {UNSAFE, "storeFence", "()", build_fence, ORDERS_STORES},
    {UNSAFE, "storeStoreFence", "()", build_fence, ORDERS_STORES},
    {UNSAFE, "allocateInstance", "(", build_allocate_instance, 0},
    {"jdk/internal/misc/FieldRules", "provenType", "(", build_proven_type, 0},
    {0},
};
